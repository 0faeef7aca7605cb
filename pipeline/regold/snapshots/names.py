"""Benchmark names, snapshot ids and version references."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from regold.errors import InputError

# A name becomes a directory, a Git tag and a Hub config, so it excludes their special characters.
NAME_PATTERN = r"[A-Za-z0-9](?:\.?[A-Za-z0-9_-]){0,79}"
HASH_LENGTH = 12
SNAPSHOT_ID_PATTERN = rf"^{NAME_PATTERN}@\d{{4}}-\d\d-\d\d\.[0-9a-f]{{{HASH_LENGTH}}}$"


class VersionRef(NamedTuple):
    """`NAME[@DATE[.HASH]]`. The hash may be a prefix."""

    name: str
    as_of: date | None = None
    hash: str = ""

    def __str__(self) -> str:
        return self.name + (f"@{self.as_of}" if self.as_of else "") + (f".{self.hash}" if self.hash else "")

    def resolve_id(self, ids: Sequence[str], location: object) -> str:
        """The id that this reference selects from `ids`, which are one benchmark's, oldest first."""
        refs = [parse_ref(snapshot_id) for snapshot_id in ids]
        matches = [
            str(ref)
            for ref in refs
            if ref.name == self.name and self.as_of in (None, ref.as_of) and ref.hash.startswith(self.hash)
        ]
        if not matches:
            available = ", ".join(dict.fromkeys(str(ref if self.hash else ref._replace(hash="")) for ref in refs[-6:]))
            raise InputError(f"no snapshot {self} in {location}; its latest are {available}")
        if self.hash and len(matches) > 1:
            raise InputError(f"{self} could be {matches[0]} or {matches[1]}; give more of the hash")
        return matches[-1]


def check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f"{name[:90]!r} cannot name a benchmark; use up to 80 letters, digits, '-' and '_'")
    return name


def parse_snapshot_date(snapshot_id: str) -> date:
    return date.fromisoformat(snapshot_id.partition("@")[2][:10])


def parse_ref(text: str) -> VersionRef:
    name, separator, rest = text.strip().partition("@")
    if not separator:
        return VersionRef(check_name(name))
    try:
        if matches := re.fullmatch(r"(\d{4}-\d\d-\d\d)(?:\.([0-9a-f]+))?", rest.lower()):
            return VersionRef(check_name(name), date.fromisoformat(matches[1]), matches[2] or "")
    except ValueError:
        pass
    raise InputError(f"{text[:120]!r} is not a version; write NAME, NAME@YYYY-MM-DD or NAME@YYYY-MM-DD.HASH")
