"""The hot loops: plain Python that Cython compiles, and that also runs as it is."""

import importlib.util
import pkgutil
import sys

# Kernels reach each other through `cython.cimports`, which the interpreter resolves only for Cython's own modules.
sys.modules[f"cython.cimports.{__name__}"] = sys.modules[__name__]

SLOW_NOTICE = (
    "The kernels are interpreted, so this will be slow. With a C compiler installed, "
    "run in the dtree folder: pip install --force-reinstall --no-cache-dir ."
)


def compiled() -> bool:
    """Whether every kernel is loaded from machine code."""
    specs = (importlib.util.find_spec(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return all(spec is not None and not str(spec.origin).endswith(".py") for spec in specs)
