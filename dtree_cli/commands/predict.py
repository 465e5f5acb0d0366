"""`dtree predict`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from dtree_cli import kernels
from dtree_cli.commands.config import Config
from dtree_cli.commands.options import ModelPath, Reading, option
from dtree_cli.errors import DataError, UsageError
from dtree_cli.files import atomic_write, refuse_overwriting
from dtree_cli.render.console import notify
from dtree_cli.text import printable

OUTPUT = "Output"
_OTHER_FORMATS = "parquet pq feather arrow orc avro xlsx xls ods db sqlite duckdb pkl html xml gz bz2 xz zst zip"
_SLOW_WHEN_INTERPRETED = 2**21  # bytes written


def predict(
    model_path: ModelPath,
    data: Annotated[
        str | None,
        typer.Argument(metavar="DATA", help="A CSV or Parquet file. Default: standard input.", show_default=False),
    ] = None,
    *,
    proba: Annotated[bool, option(OUTPUT, None, "Add each class's probability, as proba_<label>.", "--proba")] = False,
    leaf: Annotated[bool, option(OUTPUT, None, "Add the number of the node that answered.", "--leaf")] = False,
    rule: Annotated[bool, option(OUTPUT, None, "Add the conditions that led there.", "--rule")] = False,
    only: Annotated[bool, option(OUTPUT, None, "Leave out the input's columns.", "--only")] = False,
    strict: Annotated[bool, option(OUTPUT, None, "Fail at a category that training never saw.", "--strict")] = False,
    output_format: Annotated[
        Literal["csv", "jsonl"] | None,
        option(OUTPUT, None, "Default: csv, with the input's separator, or jsonl for -o FILE.jsonl.", "--format"),
    ] = None,
    output: Annotated[Path | None, option(OUTPUT, "FILE", "Default: standard output.", "-o", "--output")] = None,
    reading: Reading,
    config: Config = None,
) -> None:
    """Add a prediction to every row of a table.

    Rows are answered as they arrive, and their cells come out as typed. Columns are matched by name.

    dtree predict iris.dtree.json new.csv --proba -o scored.csv

    gunzip -c big.csv.gz | dtree predict iris.dtree.json --only
    """
    from dtree_cli.api.predicting import Predictor, Tally, predict_stream
    from dtree_cli.model.file import load_model
    from dtree_cli.render.predictions import CsvWriter, JsonLinesWriter
    from dtree_cli.table.source import open_input
    from dtree_cli.table.stream import Stream

    if data is None and sys.stdin is not None and sys.stdin.isatty():
        raise UsageError("There are no rows to predict. Name a file, pipe one in, or pass - to type the rows.")
    data = "-" if data is None else data
    output = None if str(output) == "-" else output
    output_format = _format_for(output, output_format)
    refuse_overwriting(output, model_path, data, config)
    model = load_model(model_path)
    predictor, tally = Predictor(model, proba, leaf, rule), Tally(strict)
    with open_input(data) as file:
        stream = Stream(file, model.schema, reading, model.tree.used_features)
        writer = (CsvWriter if output_format == "csv" else JsonLinesWriter)(predictor, stream, only)
        try:
            _write(writer.header(), _warning_if_slow(predict_stream(predictor, stream, tally, writer.block)), output)
        except BrokenPipeError:
            return
    notify([*stream.notices, *writer.notices, *tally.notices])
    if tally.failure:
        raise DataError(tally.failure)


def _format_for(output: Path | None, asked: Literal["csv", "jsonl"] | None) -> Literal["csv", "jsonl"]:
    suffix = output.suffix.lower() if output else ""
    if suffix[1:] in _OTHER_FORMATS.split() or (suffix == ".json" and asked != "jsonl"):
        raise UsageError(
            f"predict writes CSV or JSON Lines, not {suffix}. End the name after -o with .csv or .jsonl, "
            "or leave out -o and pipe the rows to a converter."
        )
    return asked or ("jsonl" if suffix in (".jsonl", ".ndjson") else "csv")


def _warning_if_slow(blocks: Iterable[bytes | memoryview]) -> Iterator[bytes | memoryview]:
    written = 0
    for block in blocks:
        yield block
        if written <= _SLOW_WHEN_INTERPRETED < written + len(block) and not kernels.compiled():
            notify([kernels.SLOW_NOTICE])
        written += len(block)


def _write(header: bytes, blocks: Iterable[bytes | memoryview], output: Path | None) -> None:
    if output is not None:
        with atomic_write(output) as file:
            file.write(header)
            file.writelines(blocks)
        return
    for block in blocks:  # the header waits for the first block, so that a refused table prints nothing
        _print(header, block)
        header = b""
    _print(header)


def _print(*pieces: bytes | memoryview) -> None:
    try:
        for piece in pieces:
            sys.stdout.buffer.write(_inert(piece) if sys.stdout.isatty() else piece)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"Cannot write the predictions: {error.strerror}.") from None


def _inert(piece: bytes | memoryview) -> bytes:
    """A terminal would act on control characters in cells. Pipes and files get them as they are."""
    lines = bytes(piece).decode().split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines).encode()
