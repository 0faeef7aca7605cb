"""Streaming reads of files that may be compressed."""

import zlib
from collections.abc import Iterator
from compression import bz2, gzip, lzma, zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from regold.errors import InputError

_MODULE_BY_SUFFIX: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _MODULE_BY_SUFFIX


@contextmanager
def open_decompressed(path: Path) -> Iterator[BinaryIO]:
    try:
        with _MODULE_BY_SUFFIX[path.suffix.lower()].open(path) if is_compressed(path) else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise InputError(f"{path}: cannot be read ({error})") from error
