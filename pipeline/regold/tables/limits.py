"""Table size limits, and text readers that enforce them."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from regold.errors import InputError

MAX_LINE_LENGTH = 32 << 20
MAX_FILE_BYTES = 2 << 30
MAX_COMPRESSION_RATIO, RATIO_EXEMPT_BYTES = 100, 128 << 20
"""The ratio limit applies to output above RATIO_EXEMPT_BYTES. Typical tables compress about 10:1."""
MAX_WORKBOOK_BYTES = 512 << 20
MAX_ROW_COUNT = 5_000_000
"""Also limits lines. Empty lines count, because billions of them compress to a small file."""
MAX_CELL_COUNT = 50_000_000
_BATCH_LENGTH = 1 << 16


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path} decompresses to more than {limit >> 20:,} MB, which is the limit; split it")


def check_row_count(path: Path | str, row_count: int, cell_count: int = 0) -> None:
    if row_count > MAX_ROW_COUNT or cell_count > MAX_CELL_COUNT:
        raise InputError(f"{path} is past the limit of {MAX_ROW_COUNT:,} rows or {MAX_CELL_COUNT:,} cells; split it")


def get_max_row_count(column_count: int) -> int:
    return min(MAX_ROW_COUNT, MAX_CELL_COUNT // max(column_count, 1))


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file, optionally gzipped, without newline translation."""
    is_gzip = path.suffix.lower() == ".gz"
    try:
        check_size(path, path.stat().st_size, MAX_FILE_BYTES)
        if is_gzip:
            # Seeking measures the decompressed size in constant memory.
            limit = min(MAX_FILE_BYTES, max(RATIO_EXEMPT_BYTES, MAX_COMPRESSION_RATIO * path.stat().st_size))
            with gzip.open(path) as stream:
                check_size(path, stream.seek(limit + 1), limit)
        with (gzip.open if is_gzip else open)(path, "rt", encoding="utf-8-sig", newline="") as text:
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8 (in Excel, as 'CSV UTF-8' or .xlsx)") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a valid gzip file ({error}); download it again") from None


def read_line_batches(path: Path, text: TextIO) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each batch's first line, and its lines with their line endings."""
    line_count = 0
    while chunk := text.read(_BATCH_LENGTH):
        lines = io.StringIO(chunk, newline="").readlines()
        lines[-1:] = _complete_line(lines[-1], text)
        if len(lines[-1]) > MAX_LINE_LENGTH:
            location = f"{path}, line {line_count + len(lines)}"
            raise InputError(f"{location}: longer than the limit of {MAX_LINE_LENGTH:,} characters; shorten it")
        check_row_count(path, line_count + len(lines))
        yield line_count + 1, lines
        line_count += len(lines)


def read_bounded_lines(path: Path, text: TextIO) -> Iterator[str]:
    return chain.from_iterable(lines for _, lines in read_line_batches(path, text))


def _complete_line(start: str, text: TextIO) -> list[str]:
    """A batch may end inside a line, or between the CR and the LF of its ending."""
    rest = "" if start.endswith("\n") else text.readline(MAX_LINE_LENGTH + 1)
    return [start, rest] if start.endswith("\r") and rest not in ("", "\n") else [start + rest]
