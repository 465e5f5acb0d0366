"""Held-out score and size of the default tree, through the Python API, passing only the task.

    python benchmarks/accuracy.py FOLDER [--shuffle SEED] [--oblique] [--algorithm NAME]

FOLDER holds CSV files with the target last. A row's fold is its index mod 5, unless --shuffle deals the folds anew.
A `datasets.json` there gives each file's task, and a `peers.json` adds other learners' scores on the same folds.
"""

import argparse
import json
import logging
from pathlib import Path

import numpy as np
import pandas as pd

from dtree_cli import evaluate, train

N_FOLDS = 5


def cross_validate(frame, task, shuffle, options):
    """The means over the folds of the score, the leaves, the printed estimate and the log-loss."""
    folds = np.arange(len(frame)) % N_FOLDS
    if shuffle:
        folds = np.random.default_rng(shuffle).permutation(folds)
    results = []
    for fold in range(N_FOLDS):
        model = train(frame[folds != fold], task=task, **options)
        scores = evaluate(model, frame[folds == fold])
        score, log_loss = (scores.r2, np.nan) if task == "regression" else (scores.accuracy, scores.log_loss)
        results.append((score, model.tree.n_leaves, model.estimate.score, log_loss))
    return np.mean(results, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shuffle", type=int, default=0)
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--oblique", action="store_true", help="use it, on the all-numeric classification sets")
    parser.add_argument("--numeric", action="store_true", help="only the all-numeric classification sets")
    arguments = parser.parse_args()
    logging.getLogger("dtree_cli").setLevel(logging.ERROR)
    listed, peers = (arguments.folder / name for name in ("datasets.json", "peers.json"))
    tasks = {name: facts["task"] for name, facts in json.loads(listed.read_text()).items()} if listed.exists() else {}

    rows = []
    for path in sorted(arguments.folder.glob("*.csv")):
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        *numeric, numeric_target = (dtype.kind in "if" for dtype in frame.dtypes)
        task = tasks.get(path.stem, "regression" if numeric_target else "classification")
        if (arguments.oblique or arguments.numeric) and not (all(numeric) and task == "classification"):
            continue
        options = {"algorithm": arguments.algorithm, "oblique": arguments.oblique}
        rows.append((task, path.stem, *cross_validate(frame, task, arguments.shuffle, options)))
    table = pd.DataFrame(rows, columns=["task", "set", "score", "leaves", "estimate", "log-loss"])
    for task, part in table.groupby("task"):
        print(part.drop(columns="task").round(3).to_string(index=False))
        print(
            f"{task}: score {part.score.mean():.4f}, leaves {np.exp(np.log(part.leaves).mean()):.1f} (geometric mean), "
            f"printed estimate {part.estimate.mean():.4f}, log-loss {part['log-loss'].mean():.3f}"
        )
        if peers.exists() and not (arguments.shuffle or arguments.oblique or arguments.numeric):
            for name, peer in json.loads(peers.read_text())["summary"][task].items():
                print(f"  {name}: score {peer['mean_score']:.4f}, leaves {peer['geomean_leaves']:.1f}")
        print()


if __name__ == "__main__":
    main()
