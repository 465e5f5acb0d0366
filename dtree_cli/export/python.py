"""A model as a Python module that needs only the standard library. Users' text enters it only through `repr`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dtree_cli.export import python_parts as parts
from dtree_cli.export.branches import Question, Terms, branch_table
from dtree_cli.export.outline import Then, outline, suits_outline
from dtree_cli.export.words import title
from dtree_cli.model.conditions import Condition, Interval, Levels, WeightedSum
from dtree_cli.model.model import CLASS_TIE, Model
from dtree_cli.model.schema import Schema
from dtree_cli.model.tree import Kind
from dtree_cli.table import categories, cells, numbers
from dtree_cli.text import printable

_MOST_IF_LEAVES = 4000
_MOST_NUMBERS = 5_000_000  # compiling more takes gigabytes
_READERS = {"numeric": "_number", "date": "_date", "categorical": "_category"}


def to_python(model: Model) -> str:
    tree = model.tree
    outlined = suits_outline(tree, _MOST_IF_LEAVES)
    walked = tree.spreads or not outlined
    imports, reading = _reading(model, walked)
    sections = [
        "\n".join([parts.DOCSTRING, f"# {printable(title(model))}", "", *imports]),
        "\n".join(_constants(model)),
        parts.REGRESSION if tree.regression else parts.CLASSIFICATION.format(losses=_losses(model), tie=CLASS_TIE),
        "\n".join(_outlined(model)) if outlined else "def _answer(row):\n    return _walk(row)",
        *([parts.WALK, *_tables(model)] if walked else []),
        *reading,
    ]
    return "\n\n\n".join(section.strip() for section in sections) + "\n"


def _reading(model: Model, walked: bool) -> tuple[list[str], list[str]]:
    """The imports and the code that turn a row's cells into what the tree compares."""
    types = {model.schema.features[feature].type for feature in model.tree.used_features}
    if not types:
        return [], []
    imports = {"import math", *["from datetime import datetime, timezone"] * ("date" in types)}
    code = ["# The rest reads cells as dtree does.\n" + parts.CELLS.strip()]
    loans = [parts.borrowed(cells, "tidy")]
    if types != {"categorical"}:
        code.append(parts.MEASURES)
        loans.append(parts.borrowed(numbers, "is_missing_word"))
    if "categorical" in types:
        code += [parts.CODE] * walked
        loans.append(parts.borrowed(categories, "Vocabulary"))
    for more_imports, statements in loans:
        imports.update(more_imports)
        code += statements
    code += [parts.READERS[kind] for kind in _READERS if kind in types]
    code += [parts.WEIGHTED_SUM] * bool((model.tree.kind == Kind.OBLIQUE).any())
    return sorted(imports, key=lambda line: (line.startswith("from"), line)), code


def _constants(model: Model) -> Iterator[str]:
    schema = model.schema
    used = [schema.features[feature] for feature in model.tree.used_features]
    yield f"TARGET = {schema.target!r}"
    if schema.classes:
        yield f"CLASSES = {schema.classes!r}"
    yield _dictionary("FEATURES", ((feature.name, repr(feature.type)) for feature in used))
    if listed := [(feature.name, repr(feature.categories)) for feature in used if feature.type == "categorical"]:
        yield _dictionary("CATEGORIES", listed)
    if used:
        gaps = cells.Gaps(schema.reading.missing_words)
        yield f"MISSING_WORDS = {sorted(gaps.exact)!r}"
        yield f"MISSING_IN_ANY_CASE = {sorted(gaps.folded)!r}"
        yield f"MISSING_NUMBERS = [{', '.join(map(_float, gaps.numbers))}]"
    if model.costs is not None:
        yield "# By predicted class, then true class, scaled so that the greatest is 1."
        yield f"COSTS = {(model.costs / model.costs.max()).T.tolist()!r}"


def _losses(model: Model) -> str:
    if model.costs is None:
        return "[-p for p in probabilities]"
    return "[sum(p * cost for p, cost in zip(probabilities, costs)) for costs in COSTS]"


def _dictionary(name: str, items: Iterable[tuple[object, str]]) -> str:
    return "\n".join([f"{name} = {{", *(f"    {key!r}: {value}," for key, value in items), "}"])


def _values(model: Model, node: int) -> str:
    return repr(model.tree.values[node].tolist())


def _outlined(model: Model) -> Iterator[str]:
    """Every arm returns, so there is no `elif`, whose long chains the compiler would have to recurse over."""
    schema, tree = model.schema, model.tree
    yield "def _answer(row):"
    if tree.n_nodes == 1:
        yield f"    return {_values(model, 0)}"
        return
    for arm in outline(model):
        margin = "    " * (arm.level + 1)
        yield margin + (f"if {_condition(schema, arm.condition)}" if arm.condition else "else:")
        if arm.then == Then.SPREAD:
            yield f"{margin}    return _walk(row)"
        elif arm.then == Then.ANSWER:
            note = "" if tree.regression else f"  # {printable(schema.classes[model.labels[arm.node]])}"
            yield f"{margin}    return {_values(model, arm.node)}{note}"


def _condition(schema: Schema, condition: Condition) -> str:
    """The rest of an `if` line."""
    if isinstance(condition, Levels):
        return f"{_levels(schema, condition)}:"
    if isinstance(condition, WeightedSum):
        value = _question(schema, condition.terms)
        return f"{_comparison(value, condition.above, condition.threshold, condition.missing)}:"
    return _interval(schema, condition)


def _interval(schema: Schema, interval: Interval) -> str:
    feature, value = schema.features[interval.feature], _read(schema, interval.feature)
    threshold = interval.at_most if interval.above is None else interval.above
    if threshold is None:
        return f"{'not ' if interval.known else ''}math.isnan({value}):"
    note = f"  # {feature.show(threshold)}" if feature.type == "date" else ""
    return f"{_comparison(value, interval.above is not None, threshold, interval.missing)}:{note}"


def _comparison(value: str, above: bool, threshold: float, missing: bool) -> str:
    test = f"{value} {'>' if above else '<='} {threshold!r}"
    return f"{test} or math.isnan({value})" if missing else test


def _levels(schema: Schema, levels: Levels) -> str:
    value, known = _read(schema, levels.feature), schema.features[levels.feature].categories
    names = [repr(known[code]) for code in sorted(levels.codes)] + ["None"] * (levels.missing != levels.negated)
    if len(names) > 1:
        return f"{value} {'not in' if levels.negated else 'in'} {{{', '.join(names)}}}"
    unequal, equal = ("is not", "is") if names == ["None"] else ("!=", "==")
    return f"{value} {unequal if levels.negated else equal} {names[0]}"


def _read(schema: Schema, feature: int) -> str:
    return f"{_READERS[schema.features[feature].type]}(row, {schema.features[feature].name!r})"


def _question(schema: Schema, question: Question) -> str:
    if isinstance(question, tuple):
        return _sum(schema, question)
    feature = schema.features[question]
    return f"_code(row, {feature.name!r})" if feature.type == "categorical" else _read(schema, question)


def _sum(schema: Schema, terms: Terms) -> str:
    return f"_weighted_sum(row, { ({schema.features[feature].name: factor for feature, factor in terms})!r})"


def _tables(model: Model) -> list[str]:
    table = branch_table(model, "Python", _MOST_NUMBERS)
    by_node: dict[int, list[str]] = defaultdict(list)
    for b in table.branches:
        by_node[b.node].append(f"({b.child}, {_float(b.low)}, {_float(b.high)}, {b.gap_share!r})")
    questions = ((at, f"lambda row: {_question(model.schema, q)}") for at, q in enumerate(table.questions))
    return [
        _dictionary("_QUESTIONS", questions),
        "# node: its question, then each branch as (child, low, high, share of a row whose value is missing)\n"
        + _dictionary("_NODES", ((node, f"({table.asks[node]}, {', '.join(own)})") for node, own in by_node.items())),
        _dictionary("_LEAVES", ((leaf, _values(model, node)) for leaf, node in table.answers.items())),
    ]


def _float(value: float) -> str:
    return repr(value).replace("inf", "math.inf")
