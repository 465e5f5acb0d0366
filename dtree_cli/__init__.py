"""Train, prune, explain and apply decision trees on CSV files and DataFrames.

>>> import dtree_cli as dtree
>>> model = dtree.train("sample_data/penguins.csv", "species", max_leaves=4)
>>> dtree.predict(model, "sample_data/penguins.csv", proba=True)
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dtree_cli.errors import DataError, DtreeError, UsageError
    from dtree_cli.model.model import Model
    from dtree_cli.public.functions import (
        evaluate,
        explain,
        gain_table,
        importances,
        load,
        predict,
        print_tree,
        prune,
        rules,
        save,
        to_dot,
        to_mermaid,
        to_python,
        to_sql,
        train,
    )

    __version__: str

__all__ = [
    "DataError",
    "DtreeError",
    "Model",
    "UsageError",
    "evaluate",
    "explain",
    "gain_table",
    "importances",
    "load",
    "predict",
    "print_tree",
    "prune",
    "rules",
    "save",
    "to_dot",
    "to_mermaid",
    "to_python",
    "to_sql",
    "train",
]

# Every command imports this package, and pandas is slow to import, so the names are fetched on first use.
# Type checkers must not see `__getattr__`, or they would accept any name.
if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("dtree-csv")
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "errors" if name.endswith("Error") else "public.functions"
        return getattr(importlib.import_module(f"{__name__}.{home}"), name)

    def __dir__():
        return [*__all__, "__version__"]
