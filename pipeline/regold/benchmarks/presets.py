"""Well-known benchmarks, defined as data in presets.toml."""

import re
import tomllib
from collections.abc import Collection
from datetime import date
from functools import cache
from importlib.resources import files

from regold.records import GoldKind, Record
from regold.tables import find_column


class Preset(Record):
    name: str
    source: str
    """A Hub dataset as OWNER/NAME, or a file's URL."""
    config: str | None = None
    split: str | None = None
    gold_date: date
    dated_by_file_name: bool = False
    """Each edition has new answers, so a local file's gold date comes from its name."""
    gold_kind: GoldKind
    licence: str
    citation: str
    file_names: str
    """A regular expression for its lowercase file names."""
    is_zero_based: bool = False
    """Its multiple-choice keys are 0-based indexes."""
    layouts: list[list[str]] = []
    """Sets of columns that no other benchmark has."""


@cache
def load_presets() -> dict[str, Preset]:
    tables = tomllib.loads(files(__package__).joinpath("presets.toml").read_text(encoding="utf-8"))
    return {name: Preset(name=name, **fields) for name, fields in tables.items()}


def find_preset(name: str) -> Preset | None:
    presets, name = load_presets(), name.lower()
    return presets.get(name) or next((p for p in presets.values() if re.fullmatch(p.file_names, name)), None)


def detect_preset(file_name: str, columns: Collection[str]) -> Preset | None:
    """Match `columns` against the distinctive layouts first, then `file_name` against the name patterns."""
    for preset in load_presets().values():
        if any(all(find_column(columns, [name]) for name in layout) for layout in preset.layouts):
            return preset
    for preset in load_presets().values():
        if re.match(rf"(?:{preset.file_names})(?![a-z])", file_name.lower()):
            return preset
    return None
