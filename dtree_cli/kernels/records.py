"""Find the records of delimited text, and copy them with cells added. Reading the cells is left to pandas.

The quoting is pandas': a quote opens a cell only at its start, after any spaces, and a doubled one stays inside.
"""

from typing import Any

import cython
import numpy as np

TAB = cython.declare(cython.uchar, 9)
LF = cython.declare(cython.uchar, 10)
CR = cython.declare(cython.uchar, 13)
SPACE = cython.declare(cython.uchar, 32)
QUOTE = cython.declare(cython.uchar, 34)


@cython.cclass
class Text:
    """UTF-8 bytes and their separator."""

    owner: object
    data: cython.p_const_uchar
    size: cython.Py_ssize_t
    delimiter: cython.uchar
    # What the scan has learned of the record that it is in.
    cells: cython.Py_ssize_t
    breaks: cython.Py_ssize_t
    stray: cython.bint

    def __init__(self, data: Any, delimiter: int) -> None:
        self.owner = data
        self.data = _bytes(data)
        self.size = len(data)
        self.delimiter = delimiter

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def record_end(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where the line break after a record is; `size` if there is none, and more if a quote is still open."""
        data: cython.p_const_uchar = self.data
        delimiter: cython.uchar = self.delimiter
        at: cython.Py_ssize_t = start
        cells: cython.Py_ssize_t = 1
        step: cython.Py_ssize_t
        self.breaks, self.stray = 0, False
        while at < self.size:
            plain_end: cython.Py_ssize_t = self.plain_end(at)
            # A loop of its own and without branches, so that the compiler takes many bytes at once.
            # GCC 12 gets this sum wrong if it is kept in a byte.
            found: cython.int = 0
            for step in range(at, plain_end):
                found += data[step] == delimiter
            cells += found
            at = plain_end
            if at == self.size or data[at] != QUOTE:
                break
            before: cython.Py_ssize_t = self.without_spaces(start, at)
            at = self.quote_end(at + 1) if before == start or data[before - 1] == delimiter else at + 1
        self.cells = cells
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def plain_end(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The next line break or quote, or the end of the text."""
        data: cython.p_const_uchar = self.data
        step: cython.Py_ssize_t
        while at < self.size and data[at] not in (LF, CR, QUOTE):
            at += 1
            while at + 16 <= self.size:  # all three come before digits and letters, so whole runs of those are passed
                least: cython.uchar = 255
                for step in range(16):
                    least = min(least, data[at + step])
                if least <= QUOTE:
                    break
                at += 16
            stop: cython.Py_ssize_t = min(at + 16, self.size)
            while at < stop and data[at] not in (LF, CR, QUOTE):
                at += 1
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def quote_end(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The position after the closing quote."""
        data: cython.p_const_uchar = self.data
        broken: cython.bint = False
        while at < self.size:
            following: cython.uchar = data[at + 1] if at + 1 < self.size else LF
            if data[at] == QUOTE:
                at += 1
                if following != QUOTE:
                    # A forgotten quote swallows lines up to the next cell's opening one, which text follows.
                    self.stray |= broken and following > SPACE and following != self.delimiter
                    return at
            elif data[at] == LF or (data[at] == CR and following != LF):
                self.breaks += 1
                broken = True
            at += 1
        return self.size + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def without_spaces(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while end > start and self.data[end - 1] == SPACE and self.delimiter != SPACE:
            end -= 1
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def without_empty_cell(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The end of a record without its last cell, if that is empty; otherwise `end`."""
        data: cython.p_const_uchar = self.data
        at: cython.Py_ssize_t = end
        while at > start and data[at - 1] in (SPACE, TAB) and data[at - 1] != self.delimiter:
            at -= 1
        if at - start >= 2 and data[at - 1] == QUOTE and data[at - 2] == QUOTE:
            at = self.without_spaces(start, at - 2)
        return at - 1 if at == start or data[at - 1] == self.delimiter else end

    def scan(
        self, start: cython.Py_ssize_t, line: cython.Py_ssize_t, most: cython.Py_ssize_t, final: cython.bint
    ) -> Any:
        """Find up to `most` whole records. Return them, with the position and the line that follow.

        A record is its start, its end, its line, its cells (-1 for a stray quote), and its cells up to the last
        that is not empty. Unless the text is `final`, a record needs its line break to be whole.
        """
        result = np.empty((5, most), np.int64)
        found: cython.longlong[:, ::1] = result
        count: cython.Py_ssize_t = 0
        with cython.nogil:
            while count < most and start < self.size:
                end: cython.Py_ssize_t = self.record_end(start)
                unsure: cython.bint = end >= self.size or (end + 1 == self.size and self.data[end] == CR)
                if end > self.size or (unsure and not final):
                    break
                filled: cython.Py_ssize_t = self.cells
                at: cython.Py_ssize_t = end
                while filled > 0 and self.without_empty_cell(start, at) != at:
                    at = self.without_empty_cell(start, at)
                    filled -= 1
                found[0, count] = start
                found[1, count] = end
                found[2, count] = line
                found[3, count] = -1 if self.stray else self.cells
                found[4, count] = filled
                count += 1
                line += 1 + self.breaks
                pair: cython.bint = end + 1 < self.size and self.data[end] == CR and self.data[end + 1] == LF
                start = min(end + 1 + pair, self.size)
        return result[:, :count], start, line

    def join(
        self,
        starts: cython.const[cython.longlong][:],
        ends: cython.const[cython.longlong][:],
        lacking: cython.const[cython.longlong][:],
        endings: bytes,
        bounds: cython.const[cython.longlong][:],
        chosen: cython.const[cython.longlong][:],
        output: cython.uchar[::1],
    ) -> int:
        """Copy records into `output`, each followed by its chosen one of `endings`, and return the bytes written.

        A record gains as many empty cells as it is `lacking`, or loses them if that is below zero.
        """
        tails: cython.p_const_uchar = _bytes(endings)
        written: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        _step: cython.Py_ssize_t
        with cython.nogil:
            for row in range(starts.shape[0]):
                end: cython.Py_ssize_t = ends[row]
                for _step in range(-lacking[row]):
                    end = self.without_empty_cell(starts[row], end)
                written = _copy(self.data, starts[row], end, output, written)
                for _step in range(lacking[row]):
                    output[written] = self.delimiter
                    written += 1
                written = _copy(tails, bounds[chosen[row]], bounds[chosen[row] + 1], output, written)
        return written


@cython.cfunc
@cython.exceptval(check=False)
def _bytes(data: cython.const[cython.uchar][::1]) -> cython.p_const_uchar:
    if cython.compiled:
        return cython.address(data[0])
    return memoryview(data)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy(
    source: cython.p_const_uchar,
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    output: cython.uchar[::1],
    written: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    step: cython.Py_ssize_t
    for step in range(end - start):
        output[written + step] = source[start + step]
    return written + end - start
