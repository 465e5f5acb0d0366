"""What every export says about its model."""

from dtree_cli.model.model import Model
from dtree_cli.text import counted


def title(model: Model) -> str:
    """One sentence, with users' text unescaped."""
    kind, leaves = model.kind, counted(model.tree.n_leaves, "leaf", "leaves")
    return f"Predicts {model.schema.target} with {kind} of {leaves}. Exported by dtree."
