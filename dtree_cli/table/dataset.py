"""A table as the learners see it: arrays, encoded as `model.schema` describes."""

from dataclasses import dataclass, field

from dtree_cli.arrays import Floats, Ints
from dtree_cli.model.schema import Schema


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have a target."""

    schema: Schema
    features: Floats  # (features, rows), C-contiguous
    target: Floats  # the finite number, or the position in `schema.classes`
    weights: Floats | None = None  # finite and above zero
    groups: Ints | None = None  # rows with the same code must stay in one fold
    order: Floats | None = None  # larger is later
    unlabelled: Floats | None = None  # the features of rows without a target, which C4.5's thresholds consult
    left_out: dict[str, str] = field(default_factory=dict)  # column name: why the reader left it out
    notices: tuple[str, ...] = ()  # each guess that the reader made, with its override

    @property
    def n_rows(self) -> int:
        return len(self.target)

    @property
    def regression(self) -> bool:
        return not self.schema.classes
