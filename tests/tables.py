"""Seeded tables, built directly as arrays, and a short way to train on them."""

import numpy as np

from dtree_cli.api.training import Job, run_training
from dtree_cli.learn.fitting import Fitter
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.recipes import resolve
from dtree_cli.learn.tally import HeldOut
from dtree_cli.model.schema import Feature, Schema
from dtree_cli.model.settings import Settings
from dtree_cli.table.dataset import Dataset


def dataset_of(features, target, *, levels=None, n_classes=0, **extras):
    """`levels` gives each feature's number of categories, 0 for a number."""
    features = np.array(features, float)
    columns = tuple(
        Feature(
            f"x{index}",
            "categorical" if count else "numeric",
            tuple(f"v{code}" for code in range(count)),
            has_gaps=bool(np.isnan(features[index]).any()),
        )
        for index, count in enumerate(levels or [0] * len(features))
    )
    schema = Schema(columns, "y", tuple(f"c{label}" for label in range(n_classes)))
    return Dataset(schema, features, np.array(target, float), **extras)


def random_dataset(seed, n_rows=60, *, n_classes=2, levels=(0, 0, 3, 5), gaps=0.0, distinct=8, weights=None):
    """The target depends on the first and last features, with noise. `distinct=None` leaves no ties."""
    rng = np.random.default_rng(seed)
    features = np.array(
        [
            rng.integers(0, count or distinct, n_rows) if count or distinct else rng.normal(size=n_rows)
            for count in levels
        ],
        float,
    )
    signal = features[0] / (features[0].std() or 1) + np.sin(2 * features[-1]) + rng.normal(size=n_rows)
    target = np.argsort(np.argsort(signal)) * n_classes // n_rows if n_classes else signal
    features[rng.random(features.shape) < gaps] = np.nan
    drawn = {None: None, "whole": rng.integers(1, 4, n_rows).astype(float), "real": rng.uniform(1, 3, n_rows)}
    drawn["exact"] = (drawn["real"] * 2**12).round() / 2**12  # uneven, yet added without rounding
    return dataset_of(features, target, levels=levels, n_classes=n_classes, weights=drawn[weights])


def fit(dataset, algorithm="cart", *, threads=1, costs=None, validation=None, **options):
    """Unpruned and without an estimate, unless the options say otherwise."""
    asked = Settings(algorithm=algorithm, **{"prune": "none", "cv": 0} | options)
    settings, _ = resolve(asked, dataset, validation is not None)
    objective = Objective.for_training(dataset, settings.balanced, costs or {})
    fitter = Fitter(settings, objective, validation and HeldOut.whole(validation))
    return run_training(Job(dataset, fitter, threads, ())).model


def splits_of(tree):
    return [tree.split(node) for node in range(tree.n_nodes)]
