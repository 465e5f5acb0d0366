"""dtree's speed beside its peers', in one run: python benchmarks/speed.py [GROUP...]

Run it on an idle machine. All groups together take about a quarter of an hour, nearly all of it in the peers.
"""

import os
import subprocess
import sys
from pathlib import Path

from data import FOLDER, table_path
from harness import DTREE, PEERS, PYTHON, compare, once, timed

UNPRUNED = "-a cart --prune none --cv 0"
PLAYTENNIS = Path(__file__).resolve().parent.parent / "sample_data" / "playtennis.csv"
IMPORT_PANDAS = f"{PYTHON} -c 'import pandas'"


def table(name):
    """Another process makes the table, since a child's peak memory would include this one's."""
    if not table_path(name).exists():
        subprocess.run([sys.executable, Path(__file__).with_name("data.py"), name], check=True)
    return table_path(name).resolve()


def train():
    """From a CSV file to a saved model."""
    tall, numbers, part = table("tall"), table("tall-regression"), table("200k")
    compare(
        "1,000,000 x 20, full depth", f"{DTREE} train {tall} {UNPRUNED}", scikit_learn=f"{PEERS} train {tall} m.pickle"
    )
    compare("  the same with defaults: pruned and scored", f"{DTREE} train {tall}")
    compare(
        "Regression, minimum leaf 5",
        f"{DTREE} train {numbers} {UNPRUNED} --min-leaf 5",
        scikit_learn=f"{PEERS} train {numbers} m.pickle",
    )
    weka = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    j48 = f"java -Xmx8g -cp {weka} weka.classifiers.trees.J48 -t {part} -no-cv -v -d j48.model"
    compare("C4.5 on 200,000 rows", f"{DTREE} train {part} -a c45 --cv 0", J48=j48)


def small():
    compare("playtennis.csv", f"{DTREE} train {PLAYTENNIS}", import_pandas=IMPORT_PANDAS)
    compare("--help", f"{DTREE} --help", import_pandas=IMPORT_PANDAS)
    compare("explain MODEL", f"{DTREE} explain playtennis.dtree.json", import_pandas=IMPORT_PANDAS)
    if "DTREE_REFERENCE_DATA" in os.environ:
        adult = Path(os.environ["DTREE_REFERENCE_DATA"]).resolve() / "real" / "adult.csv"
        compare("adult.csv with defaults", f"{DTREE} train {adult}", scikit_learn=f"{PEERS} train {adult} m.pickle")


def fit():
    """The fit alone, from a DataFrame, with sorting, binning and encoding included."""
    for name, depth, peers in (
        ("tall", 0, ("sklearn", "ydf")),
        ("tall-two-classes", 8, ("lightgbm",)),
        ("flights", 0, ("sklearn",)),
        ("flights", 8, ("lightgbm",)),
    ):
        commands = {learner: f"{PEERS} fit {learner} {table(name)} {depth}" for learner in ("dtree", *peers)}
        compare(f"{name}, depth {depth or 'unlimited'}", commands.pop("dtree"), timed_inside=True, **commands)


def predict():
    """Every column passes through. The trees have all 20 features and thousands of leaves."""
    tall, part = table("tall"), table("100k")
    once(f"{DTREE} train {part} {UNPRUNED} -o m.json && {PEERS} train {part} m.pickle")
    compare(
        "1,000,000 x 21 from a path",
        f"{DTREE} predict m.json {tall} > out.csv",
        pandas_and_scikit_learn=f"{PEERS} predict m.pickle {tall} out.csv",
        DuckDB_copy=f"{PEERS} duckdb_copy {tall} out.csv",
        polars_copy=f"{PEERS} polars_copy {tall} out.csv",
    )
    compare("  from a pipe", f"cat {tall} | {DTREE} predict m.json > out.csv")
    tenfold = f"(cat {tall}; for _ in 1 2 3 4 5 6 7 8 9; do tail -n +2 {tall}; done)"
    compare("  ten times the rows, from a pipe", f"{tenfold} | {DTREE} predict m.json > /dev/null")


def inspect():
    tall = table("tall")
    reading = f"{PYTHON} -c 'import pandas, sys; pandas.read_csv(sys.argv[1])' {tall}"
    compare("gain-table on 1,000,000 x 20", f"{DTREE} gain-table {tall}", reading_the_file=reading)
    once(f"{DTREE} train {tall} {UNPRUNED} -o full.json")
    for leaves in (10_000, 100_000):
        once(f"{DTREE} prune full.json --max-leaves {leaves} -o m.json")
        loading = f"{PYTHON} -c 'import dtree_cli.model.file as file; file.load_model(\"m.json\")'"
        row = " ".join(f"--set x{index}={index / 10 - 1}" for index in range(20))
        compare(f"Explaining a row, {leaves:,} leaves", f"{DTREE} explain m.json {row}", loading_the_model=loading)
        for command in (
            "prune m.json --alpha 0.0001",
            "prune m.json --method error-based",
            "prune m.json --max-leaves 100",
            f"prune m.json --max-leaves {leaves // 2}",
            "explain m.json",
            "explain m.json --rules",
            "export m.json --to python",
            "export m.json --to sql",
            "report m.json",
        ):
            print(f"  {command:40} {once(f'{DTREE} {command}')}", flush=True)


def shapes():
    """Each command once, on tables of other shapes."""
    commands = (
        "train {} -o m.json",
        "train {} -a c45 --cv 0",
        "predict m.json {}",
        "evaluate m.json {}",
        "gain-table {}",
    )
    print(
        f"{'seconds':18}{'MB':>5}", *(f"{name:>10}" for name in ("train", "c45", "predict", "evaluate", "gain-table"))
    )
    for name in ("tall", "wide", "all-text", "5000-categories", "100-classes", "gaps", "dates", "untidy-numbers"):
        times = (once(f"{DTREE} {command.format(table(name))}").seconds for command in commands)
        print(f"{name:18}{table(name).stat().st_size / 1e6:5.0f}", *(f"{each:10.2f}" for each in times), flush=True)


def scaling():
    """Ten times the rows at equal depth. The fit is timed without the start-up, which would flatter the ratio."""
    few, many = (timed(f"{PEERS} fit dtree {table(name)} 10", timed_inside=True) for name in ("100k", "tall"))
    print(f"Depth 10\n  100,000 rows   {few}\n  1,000,000 rows {many}")
    print(f"  {many.seconds / few.seconds:.1f} x the time, {many.megabytes / few.megabytes:.1f} x the memory")


GROUPS = {group.__name__: group for group in (train, small, fit, predict, inspect, shapes, scaling)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"No group {unknown.pop()}. Choose from: {', '.join(GROUPS)}")
    print(f"{os.cpu_count()} cores; tables in {FOLDER}")
    for name in sys.argv[1:] or GROUPS:
        print(f"\n== {name}")
        GROUPS[name]()
