"""Tables that arrive with types: DataFrames and Parquet files."""

import io
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from dtree_cli import limits
from dtree_cli.arrays import Floats, Ints
from dtree_cli.errors import DataError, UsageError, require_extra
from dtree_cli.table.dates import seconds
from dtree_cli.table.layout import unique_names
from dtree_cli.table.options import ReadOptions
from dtree_cli.table.source import Input
from dtree_cli.table.table import Table, Texts


class FrameTable(Table):
    def __init__(self, frame: pd.DataFrame, first_row: int = 0) -> None:
        if frame.shape[1] > limits.MAX_COLUMNS:
            raise DataError(f"The table has {frame.shape[1]:,} columns. The limit is {limits.MAX_COLUMNS:,}.")
        self.frame, self.first_row = frame, first_row
        self.names, self.notices = unique_names(list(map(str, frame.columns)))
        self._kinds = [dtype.kind for dtype in frame.dtypes]
        self._texts: dict[int, Texts] = {}

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: slice | Ints) -> Table:
        return FrameTable(self.frame.iloc[rows], self.first_row + ((rows.start or 0) if isinstance(rows, slice) else 0))

    def place(self, row: int) -> str:
        return f"row {self.first_row + row + 1:,}"

    def fetch(self, columns: Collection[int], as_text: Collection[int] = (), decimal: str = ".") -> None:
        """A frame's columns are ready."""

    def numbers(self, column: int) -> Floats | None:
        if self._kinds[column] == "m":
            return self.frame.iloc[:, column].dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        if self._kinds[column] in "iuf":
            return np.asarray(self.frame.iloc[:, column].astype(np.float64))
        return None

    def dates(self, column: int) -> Floats | None:
        if self._kinds[column] != "M":
            return None
        return seconds(
            pd.DatetimeIndex(pd.to_datetime(self.frame.iloc[:, column], utc=True)).tz_localize(None).to_numpy()
        )

    def is_categorical(self, column: int) -> bool:
        return isinstance(self.frame.iloc[:, column].dtype, pd.CategoricalDtype)

    def texts(self, column: int) -> Texts:
        if column not in self._texts:
            values = self.frame.iloc[:, column]
            try:
                texts = Texts.of(values)
            except (TypeError, NotImplementedError):  # lists and the like have no hash
                texts = Texts.of(values.map(str, na_action="ignore"))
            if self._kinds[column] == "f":  # gaps make pandas hold whole numbers as floats
                texts = replace(texts, typed=[text.removesuffix(".0") for text in texts.typed])
            self._texts[column] = texts
        return self._texts[column]

    @property
    def may_have_commas_in_numbers(self) -> bool:
        """Judged from a few rows, since numbers that are stored as text are rare."""
        few = self.frame.iloc[:50, [column for column, kind in enumerate(self._kinds) if kind in "OUT"]]
        return any(isinstance(cell, str) and "," in cell for cell in few.to_numpy().flat)


def refuse_layout_options(options: ReadOptions, what: str) -> None:
    given = {
        "--delimiter": options.delimiter,
        "--encoding": options.encoding,
        "--header" if options.header else "--no-header": options.header,
        "--skip-rows": options.skip_rows,
    }
    for flag, value in given.items():
        if value is not None:
            raise UsageError(f"{flag} applies to text files, not to {what}. Leave it out.")


def parquet_tables(source: Input, options: ReadOptions, most_cells: int | None = None) -> Iterator[FrameTable]:
    """A Parquet file, whole or in at least one batch of rows."""
    require_extra("pyarrow", "parquet", "Reading Parquet")
    refuse_layout_options(options, "Parquet")
    import pyarrow as pa
    import pyarrow.parquet as pq

    def whole_numbers(kind: pa.DataType) -> pd.ArrowDtype | None:
        return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None  # as floats, long ids would lose digits

    try:
        file = pq.ParquetFile(source.stream if source.stream.seekable() else io.BytesIO(source.stream.read()))
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        if most_cells is None or not file.metadata.num_rows:
            batches = [file.read(names)]
        else:
            batches = file.iter_batches(max(most_cells // max(len(names), 1), 1), columns=names)
        first_row = 0
        for batch in batches:
            yield FrameTable(batch.to_pandas(ignore_metadata=True, types_mapper=whole_numbers), first_row)
            first_row += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"Cannot read {source.name} as Parquet: {error}") from None
