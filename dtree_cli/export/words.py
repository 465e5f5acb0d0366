"""What every export says about its model."""

from dtree_cli.model.model import Model
from dtree_cli.text import counted

_ALGORITHMS = {"id3": "an ID3 tree", "c45": "a C4.5 tree", "cart": "a CART tree", "auto": "a decision tree"}


def title(model: Model) -> str:
    """One sentence, with users' text unescaped."""
    kind, leaves = _ALGORITHMS[model.settings.algorithm], counted(model.tree.n_leaves, "leaf", "leaves")
    return f"Predicts {model.schema.target} with {kind} of {leaves}. Exported by dtree."
