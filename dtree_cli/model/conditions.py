"""What it takes to follow a branch: the one description that views, rules and exports share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from dtree_cli.model.schema import Schema
from dtree_cli.model.tree import Kind, Split, Tree
from dtree_cli.text import exact_number


@dataclass(frozen=True)
class Interval:
    """above < value <= at_most, for a number or a date. With no bound it holds for any known value."""

    feature: int
    above: float | None = None
    at_most: float | None = None
    missing: bool = False  # whether a missing value passes
    known: bool = True  # False: only a missing value passes


@dataclass(frozen=True)
class Levels:
    """The category is one of `codes`; or, if `negated`, any other, unseen ones included."""

    feature: int
    codes: frozenset[int]
    negated: bool = False
    missing: bool = False

    def passing(self, schema: Schema) -> list[int]:
        """The categories known from training that pass."""
        if not self.negated:
            return sorted(self.codes)
        return [code for code in range(len(schema.features[self.feature].categories)) if code not in self.codes]


@dataclass(frozen=True)
class WeightedSum:
    """The sum is above, or else at most, the threshold. It is missing if any of its features is."""

    terms: tuple[tuple[int, float], ...]  # (feature, coefficient), added in this order
    threshold: float
    above: bool
    missing: bool = False


Condition = Interval | Levels | WeightedSum


@dataclass(frozen=True)
class Visit:
    node: int
    entry: Condition | None  # as `reachable_condition` gives it; None for the root
    conditions: list[Condition]  # as `path_conditions` gives them


def features_of(condition: Condition) -> list[int]:
    return [feature for feature, _ in condition.terms] if isinstance(condition, WeightedSum) else [condition.feature]


def passes(condition: Condition, row: Sequence[float]) -> bool:
    """Whether a row of encoded values satisfies the condition."""
    if isinstance(condition, WeightedSum):
        total = 0.0
        for feature, coefficient in condition.terms:
            total += coefficient * row[feature]
        return condition.missing if total != total else (total > condition.threshold) == condition.above
    value = row[condition.feature]
    if value != value:
        return condition.missing
    if isinstance(condition, Levels):
        return (value in condition.codes) != condition.negated
    return (
        condition.known
        and (condition.above is None or value > condition.above)
        and (condition.at_most is None or value <= condition.at_most)
    )


def unseen_condition(schema: Schema, feature: int) -> Levels:
    """The category is one that training never saw."""
    return Levels(feature, frozenset(range(len(schema.features[feature].categories))), negated=True)


def branch_condition(schema: Schema, split: Split, branch: int) -> Condition:
    """The condition for one branch. Where gaps are spread over the branches, none lets a missing value pass."""
    feature, missing, second = split.feature, split.missing == branch, branch == 1
    if split.kind == Kind.OBLIQUE:
        return WeightedSum(tuple(zip(split.items, split.coefficients, strict=True)), split.threshold, second, missing)
    if split.kind == Kind.MULTIWAY:
        return Levels(feature, frozenset([branch]), missing=missing)
    if split.kind == Kind.SUBSET:
        return Levels(feature, frozenset(split.items), negated=second, missing=missing)
    if split.kind == Kind.MISSING:
        if schema.features[feature].type == "categorical":
            return Levels(feature, frozenset(), negated=not second, missing=second)
        return Interval(feature, missing=second, known=not second)
    if second:
        return Interval(feature, above=split.threshold, missing=missing)
    return Interval(feature, at_most=split.threshold, missing=missing)


def entry_condition(schema: Schema, tree: Tree, node: int) -> Condition:
    """The condition on the branch that leads into `node`, which is not the root."""
    parent = int(tree.parent[node])
    return branch_condition(schema, tree.split(parent), node - int(tree.first_child[parent]))


def path_conditions(schema: Schema, tree: Tree, node: int) -> list[Condition]:
    """All that a row satisfies if it reaches `node`, with one condition per feature."""
    return merged(entry_condition(schema, tree, step) for step in tree.path(node)[1:])


def reachable_condition(schema: Schema, tree: Tree, node: int) -> Condition:
    """`entry_condition`, without the categories and the gaps that an earlier test has turned away."""
    earlier = path_conditions(schema, tree, int(tree.parent[node]))
    return _narrowed({_key(condition): condition for condition in earlier}, entry_condition(schema, tree, node))[0]


def walk(
    schema: Schema, tree: Tree, root: int = 0, follow: Callable[[int], Iterable[int]] | None = None
) -> Iterator[Visit]:
    """Visit `root` and the nodes below it in reading order, merging on the way. `follow` picks a node's children."""
    start = {_key(condition): condition for condition in path_conditions(schema, tree, root)}
    stack = [(root, reachable_condition(schema, tree, root) if root else None, start)]
    while stack:
        node, entry, joined = stack.pop()
        yield Visit(node, entry, list(joined.values()))
        if not tree.is_leaf[node]:
            split, first = tree.split(node), int(tree.first_child[node])
            for child in reversed(list((follow or tree.children)(node))):
                stack.append((child, *_narrowed(joined, branch_condition(schema, split, child - first))))


def merged(conditions: Iterable[Condition]) -> list[Condition]:
    """Join the conditions on each feature into one, in order of first mention."""
    joined: dict[object, Condition] = {}
    for condition in conditions:
        key = _key(condition)
        joined[key] = both(joined[key], condition) if key in joined else condition
    return list(joined.values())


def _key(condition: Condition) -> object:
    return condition if isinstance(condition, WeightedSum) else condition.feature


def _narrowed(joined: dict[object, Condition], own: Condition) -> tuple[Condition, dict[object, Condition]]:
    """What is left of `own` after the conditions in `joined`, and those with `own` merged in."""
    key = _key(own)
    whole = both(joined[key], own) if key in joined else own
    if isinstance(own, Interval):
        own = own if own.missing == whole.missing else replace(own, missing=whole.missing)
    else:
        own = whole
    return own, joined | {key: whole}


def both(first: Condition, second: Condition) -> Condition:
    """The intersection of two conditions on the same feature."""
    missing = first.missing and second.missing
    if isinstance(first, Interval) and isinstance(second, Interval):
        lower = [bound for bound in (first.above, second.above) if bound is not None]
        upper = [bound for bound in (first.at_most, second.at_most) if bound is not None]
        known = first.known and second.known
        return Interval(first.feature, max(lower, default=None), min(upper, default=None), missing, known)
    if isinstance(first, Levels) and isinstance(second, Levels):
        if first.negated and second.negated:
            return Levels(first.feature, first.codes | second.codes, True, missing)
        listed, other = (second, first) if first.negated else (first, second)
        codes = listed.codes - other.codes if other.negated else listed.codes & other.codes
        return Levels(first.feature, codes, False, missing)
    return first


def describe(
    schema: Schema, condition: Condition, most_levels: int | None = None, all_gaps: bool = False, unseen: bool = False
) -> str:
    """Write a condition in words, with users' text unescaped.

    "or missing" is added where training saw gaps in the feature, or with `all_gaps` wherever a gap passes.
    With `unseen`, a list of categories gets "or unseen" where a new category passes too.
    """
    if isinstance(condition, WeightedSum):
        sign = ">" if condition.above else "<="
        text = f"{describe_sum(schema, condition.terms)} {sign} {exact_number(condition.threshold)}"
    else:
        if isinstance(condition, Interval):
            test = _describe_interval(schema, condition)
        else:
            test = _describe_levels(schema, condition, most_levels, unseen)
        if test is None:
            return f"{schema.features[condition.feature].name} is missing"
        text = test
    worth_saying = all_gaps or any(schema.features[feature].has_gaps for feature in features_of(condition))
    return f"{text} or missing" if condition.missing and worth_saying else text


def describe_split(schema: Schema, split: Split, most_levels: int | None = None) -> str:
    """The test of a two-way split, or the name of a feature that has a branch per category."""
    if split.kind == Kind.MULTIWAY:
        return schema.features[split.feature].name
    return describe(schema, branch_condition(schema, split, int(split.kind == Kind.MISSING)), most_levels)


def all_of(texts: Sequence[str]) -> str:
    """Join described conditions, with brackets wherever an "or" could be misread."""
    return " and ".join(f"({text})" if " or " in text and len(texts) > 1 else text for text in texts)


def describe_sum(schema: Schema, terms: Iterable[tuple[int, float]]) -> str:
    text = ""
    for feature, coefficient in terms:
        sign = (" - " if text else "-") if coefficient < 0 else (" + " if text else "")
        factor = "" if abs(coefficient) == 1 else f"{exact_number(abs(coefficient))} * "
        text += f"{sign}{factor}{schema.features[feature].name}"
    return text


def _describe_interval(schema: Schema, interval: Interval) -> str | None:
    feature = schema.features[interval.feature]
    if not interval.known:
        return None
    if interval.above is None:
        if interval.at_most is None:
            return f"{feature.name} is known"
        return f"{feature.name} <= {feature.show(interval.at_most)}"
    if interval.at_most is None:
        return f"{feature.name} > {feature.show(interval.above)}"
    return f"{feature.show(interval.above)} < {feature.name} <= {feature.show(interval.at_most)}"


def _describe_levels(schema: Schema, levels: Levels, most: int | None, unseen: bool) -> str | None:
    feature = schema.features[levels.feature]
    if not levels.codes:
        return f"{feature.name} is known" if levels.negated else None
    n_passing = len(feature.categories) - len(levels.codes) if levels.negated else len(levels.codes)
    if levels.negated and n_passing == 0:
        return f"{feature.name} is unseen"
    # A short list of what passes reads best; a long one is better told by what does not.
    exclude = levels.negated and n_passing > max(len(levels.codes), 6)
    codes = sorted(levels.codes) if exclude else levels.passing(schema)
    also = " or unseen" if unseen and levels.negated and not exclude else ""
    if len(codes) == 1:
        return f"{feature.name} {'!=' if exclude else '='} {feature.categories[codes[0]]}{also}"
    shown = codes if most is None or len(codes) <= most + 1 else codes[:most]
    names = [_quoted_in_list(feature.categories[code]) for code in shown]
    if len(shown) < len(codes):
        names.append(f"… {len(codes) - len(shown):,} more")
    return f"{feature.name} {'not in' if exclude else 'in'} {{{', '.join(names)}}}{also}"


def _quoted_in_list(category: str) -> str:
    return '"' + category.replace('"', '""') + '"' if any(mark in category for mark in ',{}"') else category
