"""What dtree is compared with, each run as a process of its own: python peers.py JOB ARGUMENT...

A `fit` job reads its table first, and prints the seconds and the leaves of the fit alone, from a DataFrame.
"""

import os
import pickle
import sys
import time
from pathlib import Path

THREADS = os.cpu_count()


def read(path):
    import pandas as pd

    frame = pd.read_csv(path)
    text = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "if"]
    return frame.astype(dict.fromkeys(text, "category"))


def scikit_learn_tree(frame, depth=None):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    if frame.dtypes.iloc[-1].kind == "f":
        return DecisionTreeRegressor(min_samples_leaf=5, max_depth=depth, random_state=0)
    has_text = any(dtype == "category" for dtype in frame.dtypes.iloc[:-1])
    options = {"categorical_features": "from_dtype"} if has_text else {}
    return DecisionTreeClassifier(max_depth=depth, random_state=0, **options)


def train(path, output):
    frame = read(path)
    Path(output).write_bytes(pickle.dumps(scikit_learn_tree(frame).fit(frame.iloc[:, :-1], frame.iloc[:, -1])))


def predict(model, path, output):
    """Cells are kept as text, so that they come out as they went in."""
    import pandas as pd

    tree, frame = pickle.loads(Path(model).read_bytes()), pd.read_csv(path, dtype=str, keep_default_na=False)
    frame.assign(prediction=tree.predict(frame[tree.feature_names_in_].astype(float))).to_csv(output, index=False)


def duckdb_copy(path, output):
    import duckdb

    query = "COPY (SELECT *, 'c0' AS prediction FROM read_csv($path, all_varchar = true)) TO $output"
    duckdb.execute(query, {"path": path, "output": output})


def polars_copy(path, output):
    import polars

    polars.scan_csv(path, infer_schema=False).with_columns(prediction=polars.lit("c0")).sink_csv(output)


def fit(learner, path, depth):
    frame, depth = read(path), int(depth) or None
    run = globals()[f"{learner}_fit"](frame, depth)
    start = time.perf_counter()
    leaves = run()
    print(time.perf_counter() - start, leaves)


def dtree_fit(frame, depth):
    from dtree_cli import train
    from dtree_cli.api import training  # noqa: F401  (loaded before the clock starts, as the peers are)

    return lambda: train(frame, "y", algorithm="cart", prune="none", cv=0, max_depth=depth).tree.n_leaves


def sklearn_fit(frame, depth):
    tree = scikit_learn_tree(frame, depth)
    return lambda: tree.fit(frame.iloc[:, :-1], frame.y).get_n_leaves()


def ydf_fit(frame, depth):
    import ydf

    ydf.verbose(0)
    learner = ydf.CartLearner(
        label="y", max_depth=depth + 1 if depth else -1, min_examples=1, validation_ratio=0.0, num_threads=THREADS
    )
    plain = frame.astype({name: str for name, dtype in frame.dtypes.items() if dtype == "category"})
    return lambda: (learner.train(plain).num_nodes() + 1) // 2


def lightgbm_fit(frame, depth):
    import lightgbm

    options = {"objective": "binary", "max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 1}
    options |= {"num_threads": THREADS, "verbose": -1}
    features, target = frame.iloc[:, :-1], frame.y.cat.codes
    return lambda: lightgbm.train(options, lightgbm.Dataset(features, target), 1).dump_model()["tree_info"][0][
        "num_leaves"
    ]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
