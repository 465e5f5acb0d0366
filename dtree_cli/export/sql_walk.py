"""Follow a table of branches in SQL: by a recursive subquery, or in Spark, which has none per row, by a fold."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dtree_cli.export.branches import Branch, BranchTable, branch_table
from dtree_cli.export.dialects import comment, joined
from dtree_cli.export.sql_terms import SqlTerms, comma_separated, indented, wrapped

_MOST_NUMBERS = 2_000_000  # what every engine still loads with its default memory
_ROWS_PER_VALUES = 10_000  # SQLite's estimate for a longer VALUES overflows, and it then scans the table at every step
_EXPLANATION = [
    comment("A row takes the branch whose range holds its value: a number, a date in seconds since 1970, or the"),
    comment("code of a category. If the value is missing, gap_share of the row takes each branch."),
]


@dataclass(frozen=True)
class Answering:
    """The parts of a query that give its answers. Each expression is a list of lines."""

    prediction: list[str]
    probabilities: list[str]
    tables: list[list[str]]  # for WITH
    join: list[str]  # follows the input table


def walk(terms: SqlTerms, prefix: str, proba: bool) -> Answering:
    """`prefix` starts the names of the query's own tables."""
    table = branch_table(terms.model, "SQL", _MOST_NUMBERS)
    return _fold(terms, table, proba) if terms.dialect.name == "spark" else _recursion(terms, table, prefix, proba)


def values_table(name: str, columns: list[str], rows: list[list[str]], notes: list[str] | None = None) -> list[str]:
    blocks = []
    for start in range(0, len(rows), _ROWS_PER_VALUES):
        own = slice(start, start + _ROWS_PER_VALUES)
        lines = comma_separated([[f"  ({', '.join(row)})"] for row in rows[own]])
        blocks.append(
            [f"{line}  {comment(note)}" for line, note in zip(lines, notes[own], strict=True)] if notes else lines
        )
    heading = f"{name} ({', '.join(columns)}) AS ("
    if len(blocks) == 1:
        return [f"{heading}VALUES", *blocks[0], ")"]
    selects = [line for block in blocks for line in ("UNION ALL", "SELECT * FROM (VALUES", *block, ") AS block")]
    return [heading, *selects[1:], ")"]


def _ask(terms: SqlTerms, table: BranchTable, which: str) -> list[str]:
    whens = [f"  WHEN {at} THEN {terms.question(question)}" for at, question in enumerate(table.questions)]
    return [f"CASE {which}", *whens, "END"]


def _lookup(
    terms: SqlTerms, name: str, alias: str, columns: list[str], rows: list[list[float]], notes: list[str] | None = None
) -> tuple[list[list[str]], list[str]]:
    """A table whose first column is `node`, and the lines that join each step of the walk to its rows there."""
    postgres = terms.dialect.name == "postgres"
    number = "'{!r}'".format if postgres else terms.literal  # as text, a float passes through JSON unchanged
    cells = [[str(cell) if isinstance(cell, int) else number(cell) for cell in row] for row in rows]
    table = values_table(name, columns, cells, notes)
    if not postgres:
        return [table], [f"FROM walk CROSS JOIN {name} AS {alias}", f"WHERE {alias}.node = walk.node"]
    # PostgreSQL would scan the whole table at every step of every row, so a JSON object serves as its index.
    index = [
        f"{name}_by_node AS (",
        "  SELECT jsonb_object_agg(node, own) AS by_node",
        f"  FROM (SELECT node, jsonb_agg(one) AS own FROM {name} AS one GROUP BY node) AS nodes",
        ")",
    ]
    typed = (
        f"{column} {'int' if isinstance(cell, int) else 'float8'}"
        for column, cell in zip(columns, rows[0], strict=True)
    )
    return [table, index], [
        f"FROM walk CROSS JOIN jsonb_to_recordset((SELECT by_node FROM {name}_by_node) -> walk.node::text)",
        f"  AS {alias} ({', '.join(typed)})",
        f"WHERE {alias}.node = walk.node",
    ]


def _mixing(terms: SqlTerms, table: BranchTable, prefix: str, names: list[str]) -> tuple[list[list[str]], list[str]]:
    """The tables of the tree, and a WITH clause whose table `mixed` holds one row's values under `names`."""
    # The first branch leads into the root, so that each question is written once.
    branches = [Branch(-1, 0, 0.0, 0.0, 0.0, "the root"), *table.branches]
    branch_tables, to_branches = _lookup(
        terms,
        f"{prefix}branches",
        "branch",
        ["node", "child", "low", "high", "gap_share", "next_question"],
        [[b.node, b.child, b.low, b.high, b.gap_share, table.asks.get(b.child, -1)] for b in branches],
        [b.note for b in branches],
    )
    leaves = [[leaf, *terms.model.tree.values[node].tolist()] for leaf, node in table.answers.items()]
    leaf_tables, to_leaves = _lookup(terms, f"{prefix}leaves", "leaf", ["node", *names], leaves)
    return [_EXPLANATION + branch_tables[0], *branch_tables[1:], *leaf_tables], [
        "WITH RECURSIVE walk (node, share, asked) AS (",
        f"  SELECT -1, {terms.literal(1.0)}, {terms.literal(0.0)}",
        "  UNION ALL",
        "  SELECT",
        "    branch.child,",
        "    CASE WHEN walk.asked IS NULL THEN walk.share * branch.gap_share ELSE walk.share END,",
        *indented(_ask(terms, table, "branch.next_question"), 2),
        *indented(to_branches),
        "    AND (walk.asked BETWEEN branch.low AND branch.high OR walk.asked IS NULL AND branch.gap_share > 0)",
        "), mixed AS (",
        f"  SELECT {', '.join(f'sum(walk.share * leaf.{name}) AS {name}' for name in names)}",
        *indented(to_leaves),
        ")",
    ]


def _recursion(terms: SqlTerms, table: BranchTable, prefix: str, proba: bool) -> Answering:
    model = terms.model
    names = ["mean"] if model.tree.regression else [f"p{label}" for label in range(len(model.schema.classes))]
    tables, steps = _mixing(terms, table, prefix, names)
    if model.tree.regression:
        return Answering(_subquery([*steps, "SELECT mixed.mean FROM mixed"]), [], tables, [])
    scores = terms.scores([f"mixed.{name}" for name in names])
    decision = terms.decision(scores, "mixed.winning")
    source = f"FROM (SELECT mixed.*, {terms.winning_score(scores)} AS winning FROM mixed) AS mixed"
    if not proba:
        return Answering(_subquery([*steps, *wrapped("SELECT ", decision, ""), source]), [], tables, [])
    if terms.dialect.name == "sqlite":
        return _through_json(steps, decision, source, names, tables)
    select = wrapped("SELECT ", decision, " AS label, mixed.*")
    join = wrapped("CROSS JOIN LATERAL ", _subquery([*steps, *select, source]), " AS answer")
    return Answering(["answer.label"], [f"answer.{name}" for name in names], tables, join)


def _through_json(
    steps: list[str], decision: list[str], source: str, names: list[str], tables: list[list[str]]
) -> Answering:
    """SQLite has no LATERAL, but json_each may read the row beside it, and so hands several values out."""
    numbers = joined([f"',' || quote(mixed.{name})" for name in names], " || ")
    select = wrapped("SELECT '[[' || json_quote(", decision, f") || {numbers} || ']]'")
    join = wrapped("CROSS JOIN json_each(", _subquery([*steps, *select, source]), ") AS answer")
    label, *probabilities = (f"json_extract(answer.value, '$[{at}]')" for at in range(len(names) + 1))
    return Answering([label], probabilities, tables, join)


def _subquery(lines: list[str]) -> list[str]:
    return ["(", *indented(lines), ")"]


def _fold(terms: SqlTerms, table: BranchTable, proba: bool) -> Answering:
    tree, n_values = terms.model.tree, terms.model.tree.values.shape[1]
    parts = _folded_parts(terms, table)
    answers = {leaf: tree.values[node].tolist() for leaf, node in table.answers.items()}
    leaves = _json_list([answers.get(node) for node in range(max(answers) + 1)], "array<array<double>>")
    mixed = [
        "aggregate(",
        *indented(wrapped("", parts, ",")),
        f"  array_repeat(0D, {n_values}),",
        "  (sums, part) -> zip_with(",
        "    sums,",
        f"    {comment('The answer of each leaf, by node.')}",
        *indented(wrapped("", leaves, "[part.node],"), 2),
        "    (so_far, own) -> so_far + part.share * own",
        "  )",
        ")",
    ]
    if tree.regression:
        return Answering(wrapped("", mixed, "[0]"), [], [], [])
    probabilities = [f"{'answer.' if proba else ''}mixed[{label}]" for label in range(n_values)]
    scores = terms.scores(probabilities)
    # Spark's way to name a value inside an expression is to transform an array that holds only it.
    decision = wrapped(
        f"transform(array({terms.winning_score(scores)}), winning -> ", terms.decision(scores, "winning"), ")[0]"
    )
    if proba:
        return Answering(
            decision, probabilities, [], wrapped("LATERAL VIEW explode(array(", mixed, ")) answer AS mixed")
        )
    return Answering([*wrapped("transform(array(", mixed, "), mixed ->"), *wrapped("", decision, ")[0]")], [], [], [])


def _folded_parts(terms: SqlTerms, table: BranchTable) -> list[str]:
    """The leaves that a row reaches, with its share of each. A part that is at a leaf early waits there."""
    by_node: dict[int, list[list[float]]] = defaultdict(list)
    for b in table.branches:
        by_node[b.node].append([b.child, b.low, b.high, b.gap_share, table.asks.get(b.child, -1)])
    waiting = {leaf: [[leaf, 0, 0, 1, -1]] for leaf in table.answers}
    rows = [by_node.get(node) or waiting.get(node) for node in range(max(waiting) + 1)]
    root = terms.question(table.questions[table.asks[0]])
    return [
        "aggregate(",
        f"  sequence(1, {terms.model.tree.depth}),",
        f"  array(named_struct('node', 0, 'share', 1D, 'asked', double({root}))),",
        "  (parts, depth) -> flatten(transform(parts, part -> transform(",
        "    filter(",
        *indented([*_EXPLANATION, comment("By node, each branch is [child, low, high, gap_share, next question].")], 3),
        *indented(wrapped("", _json_list(rows, "array<array<array<double>>>"), "[part.node],"), 3),
        "      branch -> coalesce(part.asked BETWEEN branch[1] AND branch[2], branch[3] > 0)",
        "    ),",
        "    branch -> named_struct(",
        "      'node', int(branch[0]),",
        "      'share', CASE WHEN part.asked IS NULL THEN part.share * branch[3] ELSE part.share END,",
        *indented(wrapped("'asked', double(", _ask(terms, table, "int(branch[4])"), ")"), 3),
        "    )",
        "  )))",
        ")",
    ]


def _json_list(items: Sequence[object], sql_type: str) -> list[str]:
    """A constant that Spark reads once, and far faster than as many literals."""
    return ["from_json('[", *indented(comma_separated([[json.dumps(item)] for item in items])), f"]', '{sql_type}')"]
