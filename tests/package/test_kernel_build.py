"""In an editable install a compiled kernel hides edits to its source, and survives a failed rebuild."""

import importlib.util
import os
import re
from pathlib import Path

import pytest

from dtree_cli import kernels

FOLDER = Path(kernels.__file__).parent


def sources_of(folder, kernel):
    """The kernel's own files, and the declarations that it takes from others, however indirectly."""
    found, pending = set(), [folder / f"{kernel}.py", folder / f"{kernel}.pxd"]
    while pending:
        path = pending.pop()
        if path.exists() and path not in found:
            found.add(path)
            used = re.findall(r"^from (?:cython\.cimports\.)?dtree_cli\.kernels\.(\w+)", path.read_text("utf-8"), re.M)
            pending += [folder / f"{name}.pxd" for name in used]
    return found


def is_stale(binary, kernel):
    # setuptools may keep only whole seconds when it copies a binary into place
    return any(int(source.stat().st_mtime) > binary.stat().st_mtime for source in sources_of(binary.parent, kernel))


@pytest.mark.skipif(not FOLDER.is_relative_to(Path(__file__).parents[2] / "dtree_cli"), reason="not editable")
def test_no_compiled_kernel_is_older_than_its_sources():
    names = [path.stem for path in FOLDER.glob("[!_]*.py")]
    loaded = {name: Path(importlib.util.find_spec(f"dtree_cli.kernels.{name}").origin) for name in names}
    stale = [name for name, path in loaded.items() if path.suffix != ".py" and is_stale(path, name)]
    assert not stale, 'Rebuild the kernels with: pip install -v -e ".[test]"'


@pytest.mark.parametrize(
    ("edited", "stale"), [("a.py", True), ("a.pxd", True), ("c.pxd", True), ("b.py", False), ("d.pxd", False)]
)
def test_only_an_edit_that_needs_a_rebuild_counts(tmp_path, edited, stale):
    texts = {
        "a.py": "from cython.cimports.dtree_cli.kernels.b import B",
        "b.pxd": "from dtree_cli.kernels.c cimport C",
    }
    for name in ("a.py", "a.pxd", "b.py", "b.pxd", "c.pxd", "d.pxd", "a.so"):
        (tmp_path / name).write_text(texts.get(name, ""))
        os.utime(tmp_path / name, (0, 2000 if name == edited else 1000))
    assert is_stale(tmp_path / "a.so", "a") == stale
