"""Write files so that a failure leaves the earlier file whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dtree_cli.errors import DataError, UsageError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once the block has finished."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            with path.open("wb") as stream:
                yield stream
        else:
            with _replacing(path.resolve()) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}. Choose another place with -o.") from error


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".dtree-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def holds_mark(path: Path, mark: bytes, within: int) -> bool:
    """Whether a file can be read, and has `mark` in its first bytes."""
    try:
        with path.open("rb") as stream:
            return mark in stream.read(within)
    except OSError:
        return False


def refuse_overwriting(output: str | os.PathLike[str] | None, *inputs: str | os.PathLike[str] | None) -> None:
    """Stop if `output` is one of the command's own inputs, under any name. `-` is standard input."""
    if output is None or not Path(output).is_file():
        return
    for source in inputs:
        if source is None or not (source == "-" or Path(source).exists()):
            continue
        if os.path.samestat(Path(output).stat(), os.fstat(0) if source == "-" else Path(source).stat()):
            raise UsageError(f"{output} is an input of this command. Choose another name with -o.")
