"""A model as one SELECT."""

import re
from dataclasses import replace
from itertools import chain, count

from dtree_cli.errors import DataError, UsageError
from dtree_cli.export import DialectName
from dtree_cli.export.dialects import DIALECTS, Dialect, comment
from dtree_cli.export.outline import Then, outline, suits_outline
from dtree_cli.export.sql_terms import SqlTerms, comma_separated, indented, wrapped
from dtree_cli.export.sql_walk import Answering, values_table, walk
from dtree_cli.export.words import title
from dtree_cli.model.model import Model

_TABLE_PART = r'"(?:[^"]|"")+"|[^.]+'
_MOST_LEAVES_FOR_JIT = 100
_TYPES = {"numeric": "number", "categorical": "text", "date": "date"}


def to_sql(
    model: Model, dialect: DialectName = "sqlite", table: str = "data", *, proba: bool = False, suffix: str = ""
) -> str:
    """A query for all the columns of `table`, then `prediction` and with `proba` a `proba_<label>` for each class.

    `suffix` ends the names of those new columns.
    """
    if proba and model.tree.regression:
        raise UsageError("--proba needs a classification tree, and this one predicts numbers. Leave it out.")
    engine = DIALECTS[dialect]
    added = _new_columns(model, proba, suffix)
    _check_names(model, engine, added)
    own_tables = "dtree_"
    while own_tables in table.lower():
        own_tables += "_"
    answering = _answering(SqlTerms(model, engine), own_tables, proba)
    expressions = [answering.prediction, *([probability] for probability in answering.probabilities)]
    columns = [wrapped("", lines, f" AS {engine.identifier(n)}") for lines, n in zip(expressions, added, strict=True)]
    lines = [
        *_header(model, engine),
        *(["WITH", *comma_separated(answering.tables)] if answering.tables else []),
        "SELECT",
        *indented(comma_separated([["t.*"], *columns])),
        f"FROM {_table_name(engine, table)} AS t",
        *answering.join,
    ]
    return "\n".join(lines) + "\n"


def free_suffix(model: Model, proba: bool) -> str:
    """A suffix, usually empty, that keeps the new columns apart from those that the model was trained on."""
    taken = {name.lower() for name in (model.schema.target, *(feature.name for feature in model.schema.features))}
    suffixes = chain([""], (f"_{number}" for number in count(2)))
    return next(s for s in suffixes if taken.isdisjoint(name.lower() for name in _new_columns(model, proba, s)))


def _new_columns(model: Model, proba: bool, suffix: str) -> list[str]:
    return [f"prediction{suffix}", *(f"proba_{label}{suffix}" for label in model.schema.classes if proba)]


def _answering(terms: SqlTerms, own_tables: str, proba: bool) -> Answering:
    tree = terms.model.tree
    if tree.n_nodes == 1:
        return Answering([terms.prediction(0)], terms.values(0) if proba else [], [], [])
    if not suits_outline(tree, terms.dialect.most_case_leaves) or (tree.spreads and proba):
        return walk(terms, own_tables, proba)
    if proba:
        return _leaf_lookup(terms, f"{own_tables}leaves")
    case, _ = _case(terms, by_number=False)
    if not tree.spreads:
        return Answering(case, [], [], [])
    weighted = walk(terms, own_tables, proba=False)
    reason = comment("A row that met a missing value above is shared among the branches, and their answers are mixed.")
    choices = comma_separated([case, [reason, *weighted.prediction]])
    return replace(weighted, prediction=["coalesce(", *indented(choices), ")"])


def _case(terms: SqlTerms, by_number: bool) -> tuple[list[str], list[int]]:
    """A CASE that gives the prediction, or else the number, of the node that answers; and all such nodes."""
    lines, answering, level = ["CASE"], [], 0
    for arm in outline(terms.model):
        lines += ["  " * inner + "END" for inner in range(level, arm.level, -1)]
        level = arm.level
        start = "  " * (level + 1) + (f"WHEN {terms.condition(arm.condition)} THEN" if arm.condition else "ELSE")
        if arm.then == Then.ANSWER:
            answering.append(arm.node)
            lines.append(f"{start} {arm.node if by_number else terms.prediction(arm.node)}")
        else:
            lines.append(f"{start} {'CASE' if arm.then == Then.CHOOSE else 'NULL'}")
    return lines + ["  " * inner + "END" for inner in range(level, -1, -1)], answering


def _leaf_lookup(terms: SqlTerms, name: str) -> Answering:
    """Find the leaf once, and join its answers on."""
    case, nodes = _case(terms, by_number=True)
    names = [f"p{label}" for label in range(len(terms.schema.classes))]
    rows = [[str(node), terms.prediction(node), *terms.values(node)] for node in nodes]
    leaves = values_table(name, ["node", "label", *names], rows)
    join = wrapped(f"LEFT JOIN {name} AS leaf ON leaf.node = ", case, "")
    return Answering(["leaf.label"], [f"leaf.{name}" for name in names], [leaves], join)


def _header(model: Model, engine: Dialect) -> list[str]:
    used = [model.schema.features[feature] for feature in model.tree.used_features]
    lines = [f"{title(model)} Dialect: {engine.title}."]
    if used:
        lines += [
            "The query expects clean, typed columns: NULL or empty text for a missing value, categories spelled as",
            "in training, and times in UTC. It reads:",
            *(f"  {feature.name} ({_TYPES[feature.type]})" for feature in used),
        ]
        if words := model.schema.reading.missing_words:
            lines.append(f"Training read these as missing, so they must be NULL too: {', '.join(words)}")
    if engine.name == "postgres" and (model.tree.spreads or model.tree.n_leaves > _MOST_LEAVES_FOR_JIT):
        lines.append("Compiling this query can take longer than running it. To skip that, first run: SET jit = off")
    return [comment(line) for line in lines]


def _table_name(engine: Dialect, table: str) -> str:
    if not re.fullmatch(rf"(?:{_TABLE_PART})(?:\.(?:{_TABLE_PART})){{0,3}}", table):
        raise UsageError(f"'{table}' is not a table name. Give --table as NAME or SCHEMA.NAME.")
    parts = re.findall(rf"({_TABLE_PART})(?:\.|\Z)", table)
    names = (part[1:-1].replace('""', '"') if re.fullmatch('".+"', part, re.DOTALL) else part for part in parts)
    return ".".join(map(engine.identifier, names))


def _check_names(model: Model, engine: Dialect, added: list[str]) -> None:
    """Stop where the engine would have too many columns, or take two for one."""
    schema = model.schema
    if (width := len(model.tree.used_features) + len(added)) > engine.most_columns:
        raise DataError(
            f"{engine.title} allows {engine.most_columns:,} columns, and this query has at least {width:,}. "
            "Use another --dialect, or --to python."
        )
    rule = "keeps only 63 bytes of a name" if engine.name == "postgres" else "ignores case in names"
    for names in ([schema.features[feature].name for feature in model.tree.used_features], added):
        seen: dict[str, str] = {}
        for name in names:
            if (other := seen.setdefault(engine.folded(name), name)) != name:
                raise DataError(
                    f"{engine.title} {rule}, so '{other}' and '{name}' would be one column. "
                    "Rename one in the data and train again, or use --to python."
                )
