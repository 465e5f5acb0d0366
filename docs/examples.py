"""Run the `console` examples of a page, and put in what they print: python docs/examples.py PAGE...

Each page starts in a folder that holds only the sample data and the configs. Standard error is not shown.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_BLOCK = re.compile(r"^```console\n.*?^```", re.MULTILINE | re.DOTALL)
_EXAMPLE = re.compile(r"^\$ (.*)\n(?:(?!\$ |```).*\n)*", re.MULTILINE)


def pages():
    return [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if _BLOCK.search(read(page))]


def read(page):
    return Path(page).read_text(encoding="utf-8")


def with_real_output(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "80", "NO_COLOR": "1"}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("sample_data", "configs"):
            shutil.copytree(ROOT / name, Path(folder, name))

        def run(example):
            command = ["bash", "-o", "pipefail", "-c", example[1]]
            result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
            if result.returncode:
                raise RuntimeError(f"{example[1]}\n{result.stderr}")
            lines = [line.rstrip() for line in result.stdout.splitlines()]
            return "".join(f"{line}\n" for line in (f"$ {example[1]}", *lines))

        return _BLOCK.sub(lambda block: _EXAMPLE.sub(run, block[0]), text)


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else pages():
        page.write_text(with_real_output(read(page)), encoding="utf-8")
