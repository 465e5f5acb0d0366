"""The gain table of one node: each feature's best split, and which of them an algorithm takes."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dtree_cli.analysis.divisions import PER_BIT, TIE, Counter, Division, Groups, Unit
from dtree_cli.choices import Impurity
from dtree_cli.learn.problem import SMALL_JOB, Problem, Rows, SplitRules
from dtree_cli.learn.survey import Survey
from dtree_cli.learn.team import Team
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.schema import Feature, Schema
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import Split

Stop = Literal["pure", "light", "inseparable", "disallowed", "weak", "depth", "leaves", "negligible", "empty"]
Loss = Literal["disallowed", "below-average", "outscored"]

_ANY_WEIGHT = 1e-100


@dataclass(frozen=True)
class Entry:
    """One row of the table."""

    schema: Schema  # that `index` and the split refer to
    index: int
    division: Division | None  # None where the feature separates no rows
    left_out: str | None = None  # why training does not use the column

    @property
    def feature(self) -> Feature:
        return self.schema.features[self.index]


@dataclass(frozen=True)
class Bid:
    """How the algorithm itself scores a feature, in its own impurity."""

    feature: int
    score: float
    gain: float
    cost: float


@dataclass(frozen=True)
class Choice:
    split: Split | None
    stop: Stop | None = None  # why there is no split
    forced: bool = False  # by --root
    winner: Bid | None = None
    ties: tuple[int, ...] = ()  # the later features that score the same
    passed_over: tuple[tuple[Bid, Loss], ...] = ()  # the features that lead the table, and why each lost
    required_gain: float | None = None  # C4.5's average


@dataclass(frozen=True)
class GainTable:
    schema: Schema
    settings: Settings
    node: Groups
    binary: bool  # CART's splits; otherwise a branch per category, with gaps spread
    impurity: Impurity  # that chose the splits and orders the entries
    entries: tuple[Entry, ...]  # the best first
    level: tuple[int, ...]  # the features that share the top of the table, if several do
    choice: Choice
    where: tuple[str, ...] = ()
    stand_in: bool = False  # ID3 makes the choice, although the default training would make two-way splits

    @property
    def regression(self) -> bool:
        return self.impurity == "squared-error"

    def is_chosen(self, entry: Entry) -> bool:
        split = self.choice.split
        return not entry.left_out and split is not None and split.features == (entry.index,)

    def is_tied(self, entry: Entry) -> bool:
        """By the figures in the table. The algorithm's own scores can tie where those do not."""
        if entry.left_out:
            return False
        if entry.index in self.level:
            return True
        if not self.choice.winner or entry.index not in (tied := (self.choice.winner.feature, *self.choice.ties)):
            return False
        others = (own for own in self.entries if own.index in tied and own is not entry and not own.left_out)
        return any(math.isclose(self._figure(own), self._figure(entry), abs_tol=TIE) for own in others)

    def _figure(self, entry: Entry) -> float:
        if entry.division is None:
            return math.nan
        if self.settings.criterion == "gain-ratio":
            return entry.division.gain_ratio
        return entry.division.gain(self.impurity if self.regression else self.settings.impurity)


def plain_rules(settings: Settings, binary: bool) -> SplitRules:
    """The search as a textbook does it, with no limits, charges or corrections."""
    return SplitRules(entropy=not binary or settings.impurity == "entropy", spread=not binary, min_leaf=_ANY_WEIGHT)


def plain_problem(problem: Problem, settings: Settings, binary: bool) -> Problem:
    return replace(problem.with_rules(plain_rules(settings, binary)), min_step=np.zeros_like(problem.min_step))


def gain_table(
    problem: Problem, rows: Rows, settings: Settings, team: Team, *, binary: bool, unit: Unit = "bits"
) -> GainTable:
    # The algorithm goes first: a search that spreads gaps marks a feature with one known value as spent.
    survey = Survey(problem, rows, team)
    chosen = survey.search()
    split = None if chosen is None else survey.proposal(chosen, Thresholds(problem)).split
    counter = Counter(problem, rows, unit)
    impurity = settings.impurity if binary else "entropy"
    entries = best_splits(plain_problem(problem, settings, binary), rows, counter, team)

    scale = counter.node.impurity(impurity) or 1.0
    gains = [entry.division.gain(impurity) / scale if entry.division else -1.0 for entry in entries]
    top = max(gains, default=0.0)
    gains = [top if gain >= top - TIE else round(gain, 12) for gain in gains]
    level = tuple(index for index, gain in enumerate(gains) if gain == top > 0)
    ranked = tuple(sorted(entries, key=lambda entry: -gains[entry.index]))
    if split is None:
        choice = Choice(None, _why_no_split(survey, top >= 0))
    else:
        choice = _choice(split, survey, problem.rules, ranked, PER_BIT[unit] if problem.rules.entropy else 1.0)
    schema = problem.dataset.schema
    return GainTable(schema, settings, counter.node, binary, impurity, ranked, level if level[1:] else (), choice)


def best_splits(problem: Problem, rows: Rows, counter: Counter, team: Team) -> list[Entry]:
    survey, thresholds = Survey(problem, rows, team), Thresholds(problem)
    survey.search()

    def entry(index: int) -> Entry:
        if survey.scores[index] == -np.inf:
            return Entry(problem.dataset.schema, index, None)
        proposal = survey.proposal(index, thresholds)
        sums = counter.sums(proposal.branches, proposal.split.n_children)
        return Entry(problem.dataset.schema, index, counter.division(proposal.split, sums))

    return (team if rows.n_cells > SMALL_JOB else team.alone()).map(entry, range(len(problem.features)))


def _why_no_split(survey: Survey, separable: bool) -> Stop:
    if survey.pure:
        return "pure"
    if (survey.scores > -np.inf).any():
        return "weak"
    if not separable:
        return "inseparable"
    return "disallowed" if survey.can_split else "light"


def _choice(split: Split, survey: Survey, rules: SplitRules, ranked: tuple[Entry, ...], per_bit: float) -> Choice:
    def bid(feature: int) -> Bid:
        score = float(survey.scores[feature]) * (1 if rules.ratio else per_bit)
        if score == -np.inf:
            return Bid(feature, score, 0.0, 0.0)
        return Bid(feature, score, float(survey.gains[feature]) * per_bit, float(survey.costs[feature]) * per_bit)

    required = survey.required_gain() * per_bit if rules.j48 else None

    def loss(own: Bid) -> Loss:
        if own.score == -np.inf:
            return "disallowed"
        return "below-average" if required is not None and own.gain - own.cost < required else "outscored"

    near = np.flatnonzero(np.abs(survey.scores - survey.scores[split.feature]) <= survey.tolerance).tolist()
    ties = tuple(feature for feature in near if feature != split.feature and loss(bid(feature)) == "outscored")
    leaders = [ranked[0].index] if ranked[0].division else []
    if rules.ratio:
        leaders.append(max(ranked, key=lambda entry: entry.division.gain_ratio if entry.division else -1).index)
    beaten = [bid(feature) for feature in dict.fromkeys(leaders) if feature not in (split.feature, *ties)]
    return Choice(split, None, False, bid(split.feature), ties, tuple((own, loss(own)) for own in beaten), required)
