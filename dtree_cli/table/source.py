"""The bytes of a file or of standard input, as UTF-8."""

import codecs
import gzip
import mmap
import os
import select
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import cast

from dtree_cli.errors import DataError, UsageError

Bytes = bytes | mmap.mmap

_WORTH_MAPPING = 2**22  # bytes
PATIENCE = 0.05  # seconds to wait for a slow producer to fill a block


@dataclass(frozen=True)
class Input:
    name: str  # for messages
    stream: BufferedReader
    magic: bytes  # its first bytes

    @property
    def is_parquet(self) -> bool:
        return self.magic.startswith(b"PAR1\x15")

    def whole(self, encoding: str | None) -> Bytes:
        """All the text. A large file is mapped, which is quicker than filling fresh memory with it."""
        mapped = None
        with suppress(OSError, ValueError):  # a pipe, an empty file
            if encoding is None and not self._is_gzip and self.stream.tell() == 0:
                mapped = mmap.mmap(self.stream.fileno(), 0, access=mmap.ACCESS_READ)
        if mapped is None or len(mapped) < _WORTH_MAPPING:
            return b"".join([chunk for chunk, _ in self.chunks(encoding, _WORTH_MAPPING) if chunk])
        for _ in self.chunks(encoding, 2**18):  # only to learn that it is UTF-8
            pass
        return mapped

    @property
    def _is_gzip(self) -> bool:
        return self.magic.startswith(b"\x1f\x8b")

    def chunks(self, encoding: str | None, size: int) -> Iterator[tuple[bytes, bool]]:
        """The text in pieces of about `size` bytes. With each, whether more may take time to come."""
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
        try:
            for chunk in self._raw_chunks(size):
                is_utf8 = encoding is None and chunk.isascii() and not decoder.getstate()[0]
                yield chunk if is_utf8 else decoder.decode(chunk).encode(), len(chunk) < size
            yield decoder.decode(b"", final=True).encode(), False
        except UnicodeError:
            raise self.wrong_encoding(encoding) from None
        except (OSError, EOFError, zlib.error) as error:
            raise DataError(f"Cannot read {self.name}: {error}. The file may be damaged or cut short.") from None

    def wrong_encoding(self, encoding: str | None) -> DataError:
        return DataError(
            f"{self.name} is not {encoding or 'UTF-8'} text. Name its encoding with --encoding: "
            "likely ones are gbk (Chinese), cp1252 (Western) and utf-16."
        )

    def _raw_chunks(self, size: int) -> Iterator[bytes]:
        if self._is_gzip:
            unpacked = gzip.GzipFile(fileobj=self.stream, mode="rb")
            return iter(lambda: unpacked.read(size), b"")
        return self._arriving(size)

    def _arriving(self, size: int) -> Iterator[bytes]:
        while piece := self.stream.read1(size):
            pieces, room, deadline = [piece], size - len(piece), time.monotonic() + PATIENCE
            while piece and room > 0 and self._ready_by(deadline):
                pieces.append(piece := self.stream.read1(room))
                room -= len(piece)
            yield b"".join(pieces)
            if not piece:  # a terminal would be asked for a second Ctrl-D
                return

    def _ready_by(self, deadline: float) -> bool:
        try:
            wait = deadline - time.monotonic()
            return wait > 0 and bool(select.select([self.stream], [], [], wait)[0])
        except (OSError, ValueError):  # Windows can wait only for sockets
            return False


@contextmanager
def open_input(path: str | os.PathLike[str]) -> Iterator[Input]:
    """Open a file, or standard input for `-`."""
    name = "standard input" if path == "-" else os.fspath(path)
    with ExitStack() as stack:
        try:
            stream = _standard_input() if path == "-" else stack.enter_context(Path(path).open("rb"))
            magic = stream.peek(8)[:8]
        except OSError as error:
            raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
        if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise DataError(f"{name} is a workbook or a zip archive. Save or unpack the table as CSV.")
        yield Input(name, stream, magic)


def _standard_input() -> BufferedReader:
    if sys.stdin is None:
        raise UsageError("Standard input is closed. Name a file to read.")
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # a pipe's usual 64 KB would keep its writer waiting while a block is parsed
            fcntl.fcntl(sys.stdin.fileno(), fcntl.F_SETPIPE_SZ, 2**20)
    return cast(BufferedReader, sys.stdin.buffer)
