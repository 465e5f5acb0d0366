"""What the installed program promises beside its results: a quick start, completion, install lines and a manual."""

import doctest
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def imported_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_the_package_imports_nothing_until_it_is_used():
    modules = imported_by("-c", "import dtree_cli")
    assert {name for name in modules if name.startswith(("dtree_cli", "numpy", "typer"))} == {"dtree_cli"}


def test_help_imports_neither_numpy_nor_pandas():
    assert imported_by("-m", "dtree_cli", "--help") & {"typer", "numpy", "pandas"} == {"typer"}


def test_explaining_a_model_imports_no_pandas(dtree, samples):
    dtree("train", samples / "playtennis.csv")
    assert imported_by("-m", "dtree_cli", "explain", "playtennis.dtree.json") & {"numpy", "pandas"} == {"numpy"}


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_options_and_choices():
    script = """
        eval "$(dtree --show-completion bash)"
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _dtree_completion dtree; echo "${COMPREPLY[@]}"; }
        offer dtree gai
        offer dtree plot reg
        offer dtree train data.csv --max-d
        offer dtree train data.csv -a c
    """
    environment = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["gain-table", "regions", "--max-depth", "c45 cart"]


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [("matplotlib", "plot", "plot entropy"), ("pyarrow", "parquet", "train x.parquet")],
)
def test_a_command_without_its_extra_names_the_install_line(dtree, monkeypatch, module, extra, arguments):
    pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}).to_parquet("x.parquet")
    monkeypatch.setitem(sys.modules, module, None)
    outcome = dtree(*arguments.split())
    assert outcome.status == 1
    assert f'pip install ".[{extra}]"' in outcome.err


def test_the_estimators_without_their_extra_name_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[sklearn\]"'):
        runpy.run_path(str(ROOT / "dtree_cli/estimators.py"))


def test_the_command_reference_is_up_to_date():
    generated = runpy.run_path(str(ROOT / "docs/generate_commands.py"))["reference"]()
    assert (ROOT / "docs/commands.md").read_text("utf-8") == generated, "Run: python docs/generate_commands.py"


def test_the_python_examples_give_what_the_manual_shows(tmp_path, monkeypatch, samples):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(samples, "sample_data")
    text = (ROOT / "docs/python-api.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python-api.md", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert result.attempted
    assert not result.failed
