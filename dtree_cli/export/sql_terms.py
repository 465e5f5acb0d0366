"""A model's conditions and answers as SQL expressions over the row `t`."""

from datetime import timedelta
from functools import cache

from dtree_cli.errors import DataError
from dtree_cli.export.branches import Question, Terms
from dtree_cli.export.dialects import Dialect, joined
from dtree_cli.model.conditions import Condition, Interval, Levels, WeightedSum
from dtree_cli.model.model import CLASS_TIE, Model
from dtree_cli.model.schema import EPOCH, UNSEEN

_MOST_CLASSES_WITH_COSTS = 50  # the expression grows with their square
_SQLITE_BOOLEANS = {"true": "1", "false": "0"}
_MOST_TERMS = 200  # a sum must be added in order, so it cannot be regrouped to lessen its depth


class SqlTerms:
    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.model, self.schema, self.dialect = model, model.schema, dialect
        self.string, self.literal = cache(dialect.string), cache(dialect.literal)
        # Always qualified: no alias can then hide a column, and SQLite cannot take an absent one for a string.
        self.columns = {f: f"t.{dialect.identifier(self.schema.features[f].name)}" for f in model.tree.used_features}
        self._booleans = {f for f in self.columns if _may_be_boolean(self.schema.features[f].categories)}

    def prediction(self, node: int) -> str:
        if self.model.tree.regression:
            return self.literal(self.model.tree.values[node, 0])
        return self.string(self.schema.classes[self.model.labels[node]])

    def values(self, node: int) -> list[str]:
        return [self.literal(value) for value in self.model.tree.values[node].tolist()]

    def condition(self, condition: Condition) -> str:
        """True where a row passes. Elsewhere it is false or NULL."""
        if isinstance(condition, Levels):
            return self._levels(condition)
        if isinstance(condition, WeightedSum):
            operand, bound = self._sum(condition.terms), self.literal(condition.threshold)
            return self._comparison(operand, condition.above, bound, condition.missing, self.dialect.is_nan)
        return self._interval(condition)

    def question(self, question: Question) -> str:
        """The number that the table of branches compares, or NULL."""
        if isinstance(question, tuple):
            return self._without_nan(self._sum(question))
        feature, operand = self.schema.features[question], self._operand(question)
        if feature.type == "numeric":
            return self._without_nan(operand)
        if feature.type == "date":
            return self.dialect.seconds.format(operand)
        spelled = ((code, name) for code in range(len(feature.categories)) for name in self._spellings(question, code))
        codes = " ".join(f"WHEN {name} THEN {code}" for code, name in spelled)
        return f"CASE WHEN {self._text(question)} <> '' THEN CASE {operand} {codes} ELSE {UNSEEN:.0f} END END"

    def scores(self, probabilities: list[str]) -> list[str]:
        """What `model.decide` minimises, negated."""
        if (costs := self.model.costs) is None:
            return probabilities
        if len(costs) > _MOST_CLASSES_WITH_COSTS:
            raise DataError(
                f"This tree has costs for {len(costs):,} classes, and the limit for weighing them in SQL is "
                f"{_MOST_CLASSES_WITH_COSTS}. Use --to python."
            )
        products = [
            [f"{p} * {self.literal(cost)}" for p, cost in zip(probabilities, column, strict=True) if cost]
            for column in (costs / costs.max()).T.tolist()
        ]
        return [f"-({joined(terms, ' + ')})" if terms else self.literal(0.0) for terms in products]

    def winning_score(self, scores: list[str]) -> str:
        """The least score that ties with the best."""
        return f"{joined(scores, ', ', self.dialect.greatest)} - {self.literal(CLASS_TIE)}"

    def decision(self, scores: list[str], winning: str) -> list[str]:
        """The lines of a CASE that gives the first class whose score wins."""
        pairs = zip(scores, self.schema.classes, strict=True)
        return ["CASE", *(f"  WHEN {score} >= {winning} THEN {self.string(name)}" for score, name in pairs), "END"]

    def _text(self, feature: int) -> str:
        """Only for finding empty cells. Categories meet the column itself, which may then be of numbers or an enum."""
        return self.dialect.text.format(self.columns[feature])

    def _spellings(self, feature: int, code: int) -> list[str]:
        name = self.schema.features[feature].categories[code]
        if feature not in self._booleans:
            return [self.string(name)]
        stored = _SQLITE_BOOLEANS.get(name.lower()) if self.dialect.name == "sqlite" else None
        return [self.string(text) for text in (name.lower(), stored) if text]

    def _operand(self, feature: int) -> str:
        if feature in self._booleans:
            return f"lower({self._text(feature)})"
        templates = {"numeric": self.dialect.number, "date": self.dialect.moment, "categorical": "{}"}
        return templates[self.schema.features[feature].type].format(self.columns[feature])

    def _without_nan(self, number: str) -> str:
        # Adding a float first makes the types agree whatever the column's is.
        return f"NULLIF({number} + {self.literal(0.0)}, {self.dialect.nan})" if self.dialect.nan else number

    def _sum(self, terms: Terms) -> str:
        if len(terms) > _MOST_TERMS:
            raise DataError(
                f"A split adds up {len(terms):,} columns, and the limit in SQL is {_MOST_TERMS}. "
                "Train without --oblique, or use --to python."
            )
        return f"({' + '.join(f'{self.literal(factor)} * {self._operand(feature)}' for feature, factor in terms)})"

    def _levels(self, levels: Levels) -> str:
        column, text = self._operand(levels.feature), self._text(levels.feature)
        names = [name for code in sorted(levels.codes) for name in self._spellings(levels.feature, code)]
        known, gap = f"{text} <> ''", f"coalesce({text}, '') = ''"
        if not names:
            return known if levels.negated else gap
        if len(names) == 1:
            test = f"{column} {'<>' if levels.negated else '='} {names[0]}"
        else:
            test = f"{column} {'NOT IN' if levels.negated else 'IN'} ({', '.join(names)})"
        if levels.missing:
            return f"{test} OR {gap}"
        return f"{test} AND {known}" if levels.negated else test

    def _interval(self, interval: Interval) -> str:
        operand, dated = self._operand(interval.feature), self.schema.features[interval.feature].type == "date"
        is_nan = None if dated else self.dialect.is_nan
        threshold = interval.at_most if interval.above is None else interval.above
        if threshold is None:
            return f"NOT ({_gap(operand, is_nan)})" if interval.known else _gap(operand, is_nan)
        bound = self._moment(threshold) if dated else self.literal(threshold)
        return self._comparison(operand, interval.above is not None, bound, interval.missing, is_nan)

    @staticmethod
    def _comparison(operand: str, above: bool, bound: str, missing: bool, is_nan: str | None) -> str:
        if not above:
            return f"{operand} <= {bound} OR {_gap(operand, is_nan)}" if missing else f"{operand} <= {bound}"
        if missing:
            return f"{operand} > {bound} OR {operand} IS NULL"
        return f"{operand} > {bound} AND NOT {is_nan.format(operand)}" if is_nan else f"{operand} > {bound}"

    def _moment(self, seconds: float) -> str:
        """The last moment that the engine can tell apart which is not after `seconds`."""
        per_second = self.dialect.ticks_per_second
        ticks = round(seconds * per_second)
        ticks -= ticks / per_second > seconds
        moment = EPOCH + timedelta(microseconds=ticks * (10**6 // per_second))
        return self.dialect.moment_literal.format(moment.isoformat(sep=" ").removesuffix(" 00:00:00"))


def _may_be_boolean(categories: tuple[str, ...]) -> bool:
    """Whether a feature has TRUE or False among its categories, and lower case keeps them all apart."""
    lowered = {name.lower() for name in categories if name.isascii() and name not in _SQLITE_BOOLEANS.values()}
    return len(lowered) == len(categories) and not lowered.isdisjoint(_SQLITE_BOOLEANS)


def _gap(operand: str, is_nan: str | None) -> str:
    return f"{operand} IS NULL OR {is_nan.format(operand)}" if is_nan else f"{operand} IS NULL"


def indented(lines: list[str], levels: int = 1) -> list[str]:
    """Works on a list, because a line break inside a quoted name must stay as it is."""
    return ["  " * levels + line for line in lines]


def wrapped(before: str, lines: list[str], after: str) -> list[str]:
    """Add text to the start of the first line and the end of the last."""
    lines = [before + lines[0], *lines[1:]]
    return [*lines[:-1], lines[-1] + after]


def comma_separated(items: list[list[str]]) -> list[str]:
    """The lines of several expressions."""
    return [line for item in items[:-1] for line in wrapped("", item, ",")] + items[-1]
