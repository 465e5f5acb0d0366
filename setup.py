"""Compile the kernels. Without a C compiler the install still succeeds, and the same files run interpreted."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Fused multiply-add would round a weighted sum differently from the interpreter and from SQL.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}

sources = sorted(path for path in Path("dtree_cli/kernels").glob("*.py") if path.stem != "__init__")
extensions = cythonize(
    [Extension(f"dtree_cli.kernels.{path.stem}", [path.as_posix()], extra_compile_args=FLAGS) for path in sources],
    build_dir="build/cython",
    compiler_directives=DIRECTIVES,
)
for extension in extensions:
    extension.optional = True  # cythonize drops this flag if it is given earlier

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
