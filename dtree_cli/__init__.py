"""Train, prune, explain and apply decision trees on CSV files."""
