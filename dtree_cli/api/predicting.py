"""Apply a model to new rows: all at once, or a block at a time as they arrive."""

import functools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtree_cli.analysis.doubts import Doubt, find_doubts
from dtree_cli.arrays import Bools, Ints
from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.conditions import Condition, all_of, describe, entry_condition, merged
from dtree_cli.model.model import Model
from dtree_cli.model.routing import Answers, answer
from dtree_cli.model.schema import UNSEEN
from dtree_cli.table.delimited import THREADS
from dtree_cli.table.load import Cell, Rows, Source, load_features
from dtree_cli.table.options import ReadOptions
from dtree_cli.table.stream import Block, Stream
from dtree_cli.text import counted

Result = TypeVar("Result")

NO_ANSWER = -1  # the key of rows without a prediction
_MOST_NAMED = 5  # unreadable cells


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: Rows
    answers: Answers
    unreadable: Doubt  # these rows have no prediction
    unseen: Doubt
    answered: Bools
    novel: Bools  # has a gap or a category that training did not see, which rules otherwise leave unsaid


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model, and the columns that are wanted beside `prediction`."""

    model: Model
    proba: bool = False
    leaf: bool = False
    rule: bool = False
    _conditions: dict[int, list[Condition]] = field(default_factory=lambda: {0: []})

    def __post_init__(self) -> None:
        if self.proba and self.model.tree.regression:
            raise UsageError("--proba needs a classification tree, and this one predicts a number. Leave it out.")

    def names(self, taken: list[str]) -> tuple[list[str], list[str]]:
        """The added columns' names, kept apart from those `taken`, and a notice if that changed any."""
        probas = [f"proba_{label}" for label in self.model.schema.classes if self.proba]
        wanted = ["prediction", *probas, *["leaf"] * self.leaf, *["rule"] * self.rule]
        present = {name.casefold() for name in taken}
        names, notices = [], []
        for name in wanted:
            free, number = name, 1
            while free.casefold() in present or (number > 1 and free in wanted):
                free = f"{name}_{(number := number + 1)}"
            names.append(free)
            if free != name:
                notices.append(f"The input already has a column '{name}', so the new one is '{free}'.")
        return names, notices[:1]

    def answer(self, rows: Rows) -> Predictions:
        tree, features = self.model.tree, rows.features
        answers = answer(self.model, features)
        answered, novel = np.ones(len(rows.table), bool), np.zeros(len(rows.table), bool)
        unseen: dict[int, Ints] = {}
        for index in tree.used_features:
            feature = self.model.schema.features[index]
            if feature.categories:
                unseen[index] = np.flatnonzero(features[index] == UNSEEN)
                novel[unseen[index]] = True
            if self.rule and not feature.has_gaps:
                novel |= np.isnan(features[index])
        unreadable = find_doubts(tree, features, rows.unreadable)
        answered[unreadable.rows] = False
        unseen = {index: found[answered[found]] for index, found in unseen.items()}
        return Predictions(rows, answers, unreadable, find_doubts(tree, features, unseen), answered, novel)

    def keys(self, predictions: Predictions) -> Ints:
        """Rows with the same key, in any block, get the same cells. A key below NO_ANSWER is one row's own."""
        answers = predictions.answers
        if answers.labels is not None and not (self.proba or self.leaf or self.rule):
            keys = answers.labels.astype(np.int64)
        else:
            own = NO_ANSWER - 1 - np.arange(len(answers.nodes))
            keys = np.where(self.model.tree.is_leaf[answers.nodes], 2 * answers.nodes + predictions.novel, own)
        return np.where(predictions.answered, keys, NO_ANSWER)

    def columns(self, predictions: Predictions, rows: Ints) -> list[NDArray[Any]]:
        """The added columns for some rows, whether or not those were `answered`."""
        answers = predictions.answers
        if answers.labels is None:
            columns: list[NDArray[Any]] = [answers.values[rows, 0]]
        else:
            columns = [np.array(self.model.schema.classes, object)[answers.labels[rows]]]
        if self.proba:
            columns += list(answers.values[rows].T)
        if self.leaf:
            columns.append(answers.nodes[rows])
        if self.rule:
            columns.append(self._rules(predictions, rows))
        return columns

    def _rules(self, predictions: Predictions, rows: Ints) -> NDArray[Any]:
        nodes = predictions.answers.nodes[rows].astype(np.int64)
        tested = np.maximum(self.model.tree.feature[nodes], 0)
        at_gap = np.isnan(predictions.rows.features[tested, rows])
        codes, cases = pd.factorize(4 * nodes + 2 * predictions.novel[rows] + at_gap)
        texts = [self._rule(case // 4, bool(case & 2), bool(case & 1)) for case in cases.tolist()]
        return np.array(texts, object)[codes]

    def _rule(self, node: int, novel: bool, at_gap: bool) -> str:
        """The conditions on the way to a node, and what stopped the row if that is no leaf."""
        schema, tree = self.model.schema, self.model.tree
        way, above = [], node
        while above not in self._conditions:
            way.append(above)
            above = int(tree.parent[above])
        for step in reversed(way):
            self._conditions[step] = merged([*self._conditions[above], entry_condition(schema, tree, step)])
            above = step
        parts = [self._describe(condition, novel) for condition in self._conditions[node]]
        if not tree.is_leaf[node]:
            parts.append(f"{schema.features[tree.feature[node]].name} is {'missing' if at_gap else 'unseen'}")
        return all_of(parts) or "always"

    @functools.cached_property
    def _describe(self) -> Callable[[Condition, bool], str]:
        schema = self.model.schema
        return functools.lru_cache(2**16)(lambda own, novel: describe(schema, own, all_gaps=novel, unseen=novel))


@dataclass
class Tally:
    """What went wrong, over all blocks. `strict` makes an unseen category an error."""

    strict: bool = False
    n_unseen: int = 0
    first_unseen: Cell | None = None
    n_unanswered: int = 0
    unreadable: list[str] = field(default_factory=list)

    def add(self, predictions: Predictions, model: Model) -> None:
        rows, unseen, unreadable = predictions.rows, predictions.unseen, predictions.unreadable
        if len(unseen.rows) and self.first_unseen is None:
            self.first_unseen = rows.cell(int(unseen.features[0]), int(unseen.rows[0]))
            if self.strict:
                raise DataError(f"Training never saw {self.first_unseen}. Without --strict, such a row gets an answer.")
        room = _MOST_NAMED - len(self.unreadable)
        for row, feature in zip(unreadable.rows[:room].tolist(), unreadable.features[:room].tolist(), strict=True):
            wanted = "date" if model.schema.features[feature].type == "date" else "plain number"
            self.unreadable.append(f"{rows.cell(feature, row)} is no {wanted}")
        self.n_unseen += len(unseen.rows)
        self.n_unanswered += len(unreadable.rows)

    @property
    def notices(self) -> list[str]:
        if not self.n_unseen:
            return []
        return [
            f"{counted(self.n_unseen, 'row')} met an unseen category and still got an answer: first "
            f"{self.first_unseen}; --strict makes that an error."
        ]

    @property
    def failure(self) -> str | None:
        if not self.n_unanswered:
            return None
        return (
            f"{counted(self.n_unanswered, 'row')} got no prediction: {'; '.join(self.unreadable)}"
            f"{' …' if self.n_unanswered > _MOST_NAMED else '.'} Correct the cells, or see --na and --date-format."
        )


def predict(
    model: Model,
    source: Source,
    reading: ReadOptions = ReadOptions(),
    *,
    proba: bool = False,
    leaf: bool = False,
    rule: bool = False,
    strict: bool = False,
) -> pd.DataFrame:
    """One row of answers for each row of `source`, with a DataFrame's own index.

    The columns are `prediction`, then any of `proba_<label>`, `leaf` and `rule`. A row whose path needs an unreadable
    cell has missing values in all of them. `attrs["notices"]` tells of those rows and of unseen categories; with
    `strict`, either is a DataError.
    """
    predictor, tally = Predictor(model, proba, leaf, rule), Tally(strict)
    rows = load_features(source, model.schema, reading, needed=model.tree.used_features, only_needed=True)
    predictions = predictor.answer(rows)
    tally.add(predictions, model)
    if strict and tally.failure:
        raise DataError(tally.failure)
    columns = predictor.columns(predictions, np.arange(len(predictions.answered)))
    frame = pd.DataFrame(dict(zip(predictor.names([])[0], columns, strict=True)))
    if leaf:
        frame["leaf"] = frame["leaf"].astype("Int64")
    if tally.failure:
        frame = frame[predictions.answered].reindex(frame.index)
    if isinstance(source, pd.DataFrame):
        frame.index = source.index
    frame.attrs["notices"] = [*rows.notices, *tally.notices, *filter(None, [tally.failure])]
    return frame


def predict_stream(
    predictor: Predictor, stream: Stream, tally: Tally, finish: Callable[[Predictions], Result]
) -> Iterator[Result]:
    """What `finish` makes of each block's predictions, in order. Blocks are worked on side by side."""

    def work(block: Block) -> tuple[Predictions, Result]:
        predictions = predictor.answer(block.encode())
        return predictions, finish(predictions)

    pending: deque[Future[tuple[Predictions, Result]]] = deque()

    def finished(leaving: int) -> Iterator[Result]:
        while len(pending) > leaving:
            predictions, result = pending.popleft().result()
            tally.add(predictions, predictor.model)
            yield result

    with ThreadPoolExecutor(THREADS) as pool:
        for block in stream:
            if block is not None:
                pending.append(pool.submit(work, block))
            yield from finished(leaving=0 if block is None else THREADS)
        yield from finished(leaving=0)
