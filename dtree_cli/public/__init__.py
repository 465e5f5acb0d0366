"""The functions that `import dtree_cli` offers: what the commands do, for a Python caller."""
