import shlex
import shutil
from pathlib import Path

import pytest

from dtree_cli.limits import MAX_CONFIG_BYTES

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.fixture
def configured(dtree, write_csv):
    def run(command, text, *flags):
        Path("c.yaml").write_text(text)
        data = write_csv("007,no,y / 1,u,a / 2,null,b / 3,u,a / 4,v,b")
        return dtree(command, data, "--config", "c.yaml", "--format", "json", *flags)

    return run


@pytest.mark.parametrize("name", sorted(path.name for path in CONFIGS.iterdir()))
def test_the_examples_run_as_their_comments_say(dtree, samples, name):
    shutil.copytree(samples, "sample_data")
    shutil.copytree(CONFIGS, "configs")
    commands = [line[1:] for line in (CONFIGS / name).read_text().splitlines() if line.startswith("#   dtree")]
    assert commands
    for command in commands:
        outcome = dtree(*shlex.split(command)[1:])
        assert outcome.status == 0, outcome.err


def test_the_file_gives_the_model_that_the_flags_give(configured):
    text = "algorithm: cart\nprune: none\nmax_depth: 1\nignore: no\ncost: {b: 3}\none-se: no\nroot:\noutput: file.json"
    assert configured("train", text).status == 0
    flags = shlex.split("-a cart --prune none --max-depth 1 --ignore no --cost b=3 -o flags.json")
    assert configured("train", "# nothing", *flags).status == 0
    assert Path("file.json").read_bytes() == Path("flags.json").read_bytes()


def test_flags_win_over_sections_and_those_over_the_top_level(configured):
    text = "train:\n  target: no\ntarget: 007\n"
    assert configured("train", text).json["target"] == "no"
    assert configured("train", text, "-t", "y").json["target"] == "y"
    assert configured("columns", text).json["columns"][0]["role"] == "target"


def test_values_stay_text(configured):
    columns = configured("columns", "categorical: [007]\nna: null\nno-header: false").json["columns"]
    assert (columns[0]["type"], columns[1]["missing"]) == ("categorical", 1)


def test_only_train_writes_to_a_shared_output(configured, dtree):
    configured("train", "output: m.json\nmax-depth: 2")
    assert dtree("predict", "m.json", "data.csv", "--config", "c.yaml").out.startswith("007,no,y,prediction\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nmax-dept: 3", "line 2: there is no option 'max-dept'. Did you mean 'max-depth'?"),
        ("train:\n  proba: true", "train has no option 'proba'"),
        ("max-depth: deep", "c.yaml, line 1: bad value for --max-depth"),
        ("format: xml", "c.yaml, line 1: bad value for --format: 'xml' is not"),
        ("seed: 1\ndecimal: x", "'decimal' is set in c.yaml, line 2"),
        ("target: absent", "'target' is set in c.yaml, line 1"),
        ("export:\n  to: sql", "export takes no --config"),
        ("dialect: duckdb", "there is no option 'dialect'"),
        ("node: 1", "in the section"),
        ("algorithm: [id3, cart]", "plain word"),
        ("target: !!python/name:os.getcwd", "plain word"),
        ("oblique: maybe", "true or false"),
        ("seed: 1\nseed: 2", "twice"),
        ("date-format: %d/%m/%Y", "line 1"),
        ("- seed", "option: value"),
    ],
)
def test_a_bad_file_is_a_usage_error(configured, text, message):
    outcome = configured("train", text)
    assert outcome.status == 2
    assert message in outcome.err


def test_an_absent_file(dtree):
    assert "Cannot read absent.yaml" in dtree("columns", "-", "--config", "absent.yaml").err


def test_the_size_limit(configured):
    assert configured("columns", "#" * MAX_CONFIG_BYTES).status == 0
    outcome = configured("columns", "#" * (MAX_CONFIG_BYTES + 1))
    assert (outcome.status, "larger than the 1 MB" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        "predict m.json data.csv",
        "evaluate m.json data.csv",
        "explain m.json",
        "explain m.json --set x=1",
        "explain m.json data.csv --row 1",
        "prune m.json --path",
        "prune m.json --node 0",
        "prune m.json --validation data.csv",
        "plot pruning m.json",
        "report m.json",
        "report m.json data.csv",
    ],
)
def test_what_train_is_told_changes_no_later_command(dtree, write_csv, command):
    write_csv("x!w!y / " + " / ".join(f"{row}!{row % 5 + 1}!{'ab'[row // 10 % 2]}" for row in range(40)))
    dtree("train", "data.csv", "--delimiter", "!", "--ignore", "w", "-a", "cart", "--prune", "none", "-o", "m.json")
    Path("c.yaml").write_text(
        "delimiter: '!'\nweight: w\nmax-leaves: 2\nalpha: 0.5\nseed: 3\ncv: 2\nvalidation: absent.csv\noutput: m.json"
    )
    expected = dtree(*command.split(), *["--delimiter", "!"] * ("data.csv" in command))
    assert expected.status == 0, expected.err
    assert dtree(*command.split(), "--config", "c.yaml") == expected


@pytest.mark.parametrize("output_format", ["text", "json", "csv", "markdown", "jsonl"])
def test_a_shared_format_goes_to_the_commands_that_it_suits(dtree, write_csv, output_format):
    write_csv("x,y / 1,a / 2,b")
    Path("c.yaml").write_text(f"format: {output_format}\noutput: m.json")
    for command in ("train data.csv", "columns data.csv", "explain m.json", "predict m.json data.csv"):
        outcome = dtree(*command.split(), "--config", "c.yaml")
        is_json = output_format == ("jsonl" if "predict" in command else "json")
        assert (outcome.status, outcome.out.startswith("{")) == (0, is_json)


def test_a_section_reaches_its_command(configured, dtree):
    configured("train", "output: m.json\nalgorithm: cart\nprune: none")
    assert dtree("prune", "m.json", "--max-leaves", 9, "--format", "json").json["leaves"] > 1
    Path("c.yaml").write_text("prune:\n  max-leaves: 1\nplot:\n  output: gains.svg")
    assert dtree("prune", "m.json", "--config", "c.yaml", "--format", "json").json["leaves"] == 1
    assert "gains.svg" in dtree("plot", "gains", "data.csv", "--config", "c.yaml").out
