"""A check that a command's output file is not one of its inputs."""

from collections.abc import Iterable
from pathlib import Path

from regold.errors import InputError


def reject_overwriting_inputs(out: str | Path | None, inputs: Iterable[object]) -> None:
    """Inputs that are not files, such as version names, are ignored."""
    paths = (Path(input_path) for input_path in inputs if isinstance(input_path, str | Path))
    if out and Path(out).exists() and any(path.exists() and path.samefile(out) for path in paths):
        raise InputError(f"{out} is an input of this run and would be overwritten; name another file")
