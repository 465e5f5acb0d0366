"""Read all of a table at once."""

import os
from dataclasses import dataclass

import pandas as pd

from dtree_cli import limits
from dtree_cli.errors import DataError
from dtree_cli.table.body import Body
from dtree_cli.table.delimited import DelimitedTable
from dtree_cli.table.frames import FrameTable, parquet_tables, refuse_layout_options
from dtree_cli.table.layout import Expected, Layout, find_layout
from dtree_cli.table.options import ReadOptions
from dtree_cli.table.source import Bytes, Input, open_input
from dtree_cli.table.table import Table

Source = str | os.PathLike[str] | pd.DataFrame  # "-" is standard input


@dataclass(frozen=True)
class Opened:
    table: Table
    notices: tuple[str, ...]
    has_header: bool = True


def read_table(
    source: Source, options: ReadOptions, expected: Expected | None = None, *, as_stream: bool = False
) -> Opened:
    """`as_stream` keeps exactly the rows that `dtree predict` would answer."""
    opened = _read(source, options, expected, as_stream)
    if len(opened.table) > limits.MAX_ROWS:
        raise DataError(f"The table has {len(opened.table):,} rows. The limit is {limits.MAX_ROWS:,}; take a sample.")
    return opened


def _read(source: Source, options: ReadOptions, expected: Expected | None, as_stream: bool) -> Opened:
    if isinstance(source, pd.DataFrame):
        refuse_layout_options(options, "a DataFrame")
        table = FrameTable(source)
        return Opened(table, table.notices)
    with open_input(source) as file:
        if file.is_parquet:
            (table,) = parquet_tables(file, options)
            return Opened(table, table.notices)
        data = file.whole(options.encoding)
    layout = text_layout(file, data, options, expected, final=True)
    assert layout is not None
    body = Body(layout, whole=not as_stream)
    records = body.feed(data, final=True)
    return Opened(DelimitedTable(records, layout.names), (*layout.notices, *body.notices), layout.header is not None)


def text_layout(
    file: Input, data: Bytes, options: ReadOptions, expected: Expected | None, *, final: bool
) -> Layout | None:
    """`find_layout`, with an error for a file that holds no table."""
    if b"\0" in data[:4]:  # valid UTF-8, but no text: UTF-16 without a byte-order mark looks so
        raise file.wrong_encoding(options.encoding)
    layout = find_layout(data, options, expected, final=final)
    if layout is None and final:
        below = f" below the {options.skip_rows:,} lines of --skip-rows" if options.skip_rows else ""
        raise DataError(f"There is no table in {file.name}: it is empty{below}.")
    return layout
