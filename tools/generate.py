"""Write the files that follow from the code: schemas/ and docs/commands.md. Run it as `make generated`."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from regold.cli.main import main
from regold.workflow.schemas import build_schemas

ROOT = Path(__file__).parents[1]
_INTRODUCTION = """\
# Commands

`make generated` writes this page from each command's `--help`.

Each command but `stage` is also a Python function of the same name, such as `regold.refresh(...)`, with the options as
keyword arguments. Results go to standard output and progress to standard error. An error prints one line and exits
with 1, a mistyped command line with 2, a pending `--llm-batch` with 75, and Ctrl-C with 130.
In Python an error is a `regold.errors.RegoldError`.

A `VERSION` is `NAME[@DATE[.HASH]]`, a snapshot file, `hf://OWNER/REPO/NAME[@DATE]`, or a plain benchmark file.
"""


def generate_files() -> dict[str, str]:
    files = {f"schemas/{name}.json": json.dumps(schema, indent=2) + "\n" for name, schema in build_schemas().items()}
    return files | {"docs/commands.md": "\n".join([_INTRODUCTION, *_iter_sections()])}


def _iter_sections() -> Iterator[str]:
    top = click.Context(main, info_name="regold", terminal_width=110, max_content_width=110, **main.context_settings)
    yield f"```text\n{main.get_help(top)}\n```\n"
    for name in main.list_commands(top):
        command = main.get_command(top, name)
        yield f"## {name}\n\n```text\n{command.get_help(click.Context(command, top, name))}\n```\n"


if __name__ == "__main__":
    for file, text in generate_files().items():
        (ROOT / file).parent.mkdir(exist_ok=True)
        (ROOT / file).write_text(text, encoding="utf-8", newline="\n")
