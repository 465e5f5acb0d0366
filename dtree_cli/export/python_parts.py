"""The text of an exported Python module that no model changes. Each module takes only the parts that it needs."""

import ast
import inspect
from types import ModuleType


def borrowed(module: ModuleType, name: str) -> tuple[list[str], list[str]]:
    """The imports and the statements behind `name`, so that exports read cells by the same code as predict."""
    source = inspect.getsource(module)
    needed: set[str] = {name}
    statements = ast.parse(source).body
    kept: list[ast.stmt] = []
    while more := [s for s in statements if s not in kept and needed.intersection(_defined(s))]:
        kept += more
        needed |= {node.id for statement in more for node in ast.walk(statement) if isinstance(node, ast.Name)}
    kept.sort(key=statements.index)
    imports = [s for s in kept if isinstance(s, ast.Import | ast.ImportFrom)]
    return [*map(ast.unparse, imports)], [ast.get_source_segment(source, s) or "" for s in kept if s not in imports]


def _defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [alias.name for alias in statement.names]
    if isinstance(statement, ast.Assign):
        return [ast.unparse(target) for target in statement.targets]
    return [statement.name] if isinstance(statement, ast.FunctionDef | ast.ClassDef) else []


DOCSTRING = '''"""A decision tree. Call predict(row), where row maps each name in FEATURES to its value.

None, NaN and empty text are missing values. Numbers may be text. Dates are date or datetime objects, or ISO text.
"""
'''

REGRESSION = '''
def predict(row):
    """The predicted number."""
    return _answer(row)[0]
'''

CLASSIFICATION = '''
def predict(row):
    """The predicted class. The first class wins a tie."""
    probabilities = _answer(row)
    losses = {losses}
    winning = min(losses) + {tie!r}
    return next(label for label, loss in zip(CLASSES, losses) if loss <= winning)


def predict_proba(row):
    """The probability of each class."""
    return dict(zip(CLASSES, _answer(row)))
'''

WALK = '''
def _walk(row):
    """Follow the tables below. A row with a missing value may be shared among branches, whose answers are mixed."""
    pending, reached = [(0, 1.0)], []
    while pending:
        node, share = pending.pop()
        if node in _LEAVES:
            reached.append([share * value for value in _LEAVES[node]])
            continue
        question, *branches = _NODES[node]
        value = _QUESTIONS[question](row)
        for child, low, high, gap_share in branches:
            if low <= value <= high:
                pending.append((child, share))
            elif math.isnan(value) and gap_share:
                pending.append((child, share * gap_share))
    return [sum(values) for values in zip(*reached)]
'''

CELLS = '''
def _text(row, name):
    """The text of a cell, or None if it is missing."""
    value = row[name]
    text = tidy(str(value))
    is_null = value is None or (not isinstance(value, str) and text in ("nan", "NaN", "NaT", "<NA>"))
    return None if is_null or text in MISSING_WORDS or text.casefold() in MISSING_IN_ANY_CASE else text
'''

MEASURES = '''
def _measure(row, name, read):
    """A number or a date as a float. NaN, which fails every comparison, stands for a missing one."""
    text = _text(row, name)
    if text is None or is_missing_word(text):
        return math.nan
    try:
        return read(text)
    except ValueError:
        raise ValueError(f"{name} is {FEATURES[name]}, and cannot be {text!r}") from None
'''

READERS = {
    "numeric": """
def _number(row, name):
    number = _measure(row, name, lambda text: float(text if isinstance(row[name], str) else row[name]))
    return math.nan if number in MISSING_NUMBERS else number
""",
    "date": '''
def _date(row, name):
    """Seconds since 1970. A time without a zone is in UTC."""
    return _measure(row, name, _seconds)


def _seconds(text):
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
''',
    "categorical": '''
def _category(row, name):
    """The category as training spelled it, or None if it is missing."""
    text = _text(row, name)
    code = None if text is None else _VOCABULARIES[name].find(text)
    return text if code is None else CATEGORIES[name][code]


_VOCABULARIES = {name: Vocabulary(categories) for name, categories in CATEGORIES.items()}
''',
}

CODE = '''
def _code(row, name):
    """The position in CATEGORIES: -1 for an unseen category, and NaN for a missing one."""
    category = _category(row, name)
    return math.nan if category is None else _VOCABULARIES[name].codes.get(category, -1)
'''

WEIGHTED_SUM = '''
def _weighted_sum(row, factors):
    """Added one by one, as in training: sum() rounds differently."""
    total = 0.0
    for name, factor in factors.items():
        total += factor * _number(row, name)
    return total
'''
