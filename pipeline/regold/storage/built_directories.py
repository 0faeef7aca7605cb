"""Cache directories that are built once and verified by checksum, such as converted models and search indexes."""

import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from regold.console import print_notice

_BLOCK_SIZE = 1 << 22


def get_or_build_directory(directory: Path, build: Callable[[Path], None], description: str) -> Path:
    """Return `directory`. If it is missing, partial or corrupt, `build` first fills an empty one to replace it."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{directory}.lock"):
        if not _get_checksum_path(directory).exists():
            print_notice(f"{description} again: {directory} is corrupt" if directory.exists() else description)
            temporary_directory = Path(f"{directory}.partial")
            for stale_directory in (temporary_directory, directory):
                shutil.rmtree(stale_directory, ignore_errors=True)
            temporary_directory.mkdir()
            build(temporary_directory)
            _get_checksum_path(temporary_directory).touch()
            temporary_directory.rename(directory)
    return directory


def _get_checksum_path(directory: Path) -> Path:
    """An empty file is named after the content's checksum, because native libraries crash on corrupt input."""
    checksum = 0
    for path in sorted(filter(Path.is_file, directory.rglob("*"))):
        with path.open("rb") as file:
            while block := file.read(_BLOCK_SIZE):
                checksum = zlib.crc32(block, checksum)
    return directory / f"{checksum:08x}.checksum"
