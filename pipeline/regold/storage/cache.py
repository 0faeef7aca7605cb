"""Crash-safe disk caches. Keys and values are JSON."""

import shutil
import sqlite3
import threading
import zlib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import diskcache
from diskcache.core import MODE_RAW
from filelock import FileLock

from regold.console import print_notice
from regold.errors import RegoldError
from regold.storage.files import get_cache_directory

Key = tuple[Any, ...]
_MISSING = object()
_CORRUPTION_MARKER = "damaged"


class _JsonOnlyDisk(diskcache.JSONDisk):  # type: ignore[misc]
    def fetch(self, mode: int, filename: str | None, value: bytes, read: bool) -> Any:
        # A shared cache is untrusted: a row's `mode` could request unpickling, and its `filename` could name any file.
        return super().fetch(MODE_RAW, None, value, read)


class Cache(diskcache.Cache):  # type: ignore[misc]
    """Safe across threads and processes. A corrupt entry is a cache miss."""

    def __init__(self, directory: Path) -> None:
        # No eviction, because responses cost money. Values stay inside the database, so each write is atomic.
        super().__init__(directory, disk=_JsonOnlyDisk, eviction_policy="none", cull_limit=0, disk_min_file_size=2**30)
        self._key_locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._registry_lock = threading.Lock()

    def get(self, key: Any, default: Any = None, **options: Any) -> Any:
        try:
            return super().get(key, default, **options)
        except zlib.error, ValueError, TypeError:
            print_notice(f"An entry of the cache in {self.directory} is corrupt; recomputing it")
        except sqlite3.DatabaseError as error:
            self._mark_corrupt(error)
        return default

    def set(self, key: Any, value: Any, retry: bool = True) -> None:
        try:
            super().set(key, value, retry=retry)
        except sqlite3.DatabaseError as error:
            self._mark_corrupt(error)

    def get_or_compute[Value](self, key: Key, compute: Callable[[], Value]) -> Value:
        """Return the cached value, or cache the result of `compute`. Concurrent calls for one key compute it once."""
        with self._get_key_lock(key):
            value = self.get(key, _MISSING)
            if value is _MISSING:
                self.set(key, value := compute())
            return cast(Value, value)

    def get_dated(self, key: Key, day: date, max_age_days: int) -> Any:
        """Return the value for `day`, or None. The newest value is reused if it is at most `max_age_days` older."""
        value = self.get((*key, day.isoformat()))
        if value is None:
            stored_ordinal, newest = self.get((*key, "newest"), (0, None))
            if 0 <= day.toordinal() - stored_ordinal <= max_age_days:
                self.set((*key, day.isoformat()), value := newest)
        return value

    def set_dated(self, key: Key, day: date, value: Any) -> None:
        if day.toordinal() > self.get((*key, "newest"), (0,))[0]:
            self.set((*key, "newest"), (day.toordinal(), value))
        self.set((*key, day.isoformat()), value)

    def get_or_compute_dated[Value](
        self, key: Key, day: date, max_age_days: int, compute: Callable[[], Value]
    ) -> Value:
        with self._get_key_lock(key):
            value = self.get_dated(key, day, max_age_days)
            if value is None:
                self.set_dated(key, day, value := compute())
            return cast(Value, value)

    def _get_key_lock(self, key: Key) -> Any:
        with self._registry_lock:
            return self._key_locks.setdefault(repr(key), threading.RLock())

    def _mark_corrupt(self, error: sqlite3.DatabaseError) -> None:
        _raise_unless_corrupt(Path(self.directory), error)
        marker = Path(self.directory, _CORRUPTION_MARKER)
        if not marker.exists():
            marker.touch()
            print_notice(f"The cache in {self.directory} is corrupt ({error}); the next run rebuilds it")


def open_cache(name: str) -> Cache:
    directory = get_cache_directory() / name
    directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{directory}.lock"):
        if not (directory / _CORRUPTION_MARKER).exists():
            try:
                return Cache(directory)
            except sqlite3.DatabaseError as error:
                _raise_unless_corrupt(directory, error)
        backup_directory = directory.with_name(f"{name}.damaged")
        shutil.rmtree(backup_directory, ignore_errors=True)
        directory.rename(backup_directory)
        print_notice(f"The cache in {directory} was corrupt; starting a new one. The old one is in {backup_directory}")
        return Cache(directory)


def _raise_unless_corrupt(directory: Path, error: sqlite3.DatabaseError) -> None:
    if isinstance(error, sqlite3.OperationalError):
        raise RegoldError(f"cannot use the cache in {directory}: {error}. Fix that, or set REGOLD_CACHE") from error
