"""Files of predictions, and the command line that scores them."""

import json

from click.testing import CliRunner

from regold.cli.main import main


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_predictions(path, answers, **columns):
    """`answers` maps questions to one model's answers."""
    return write_jsonl(
        path, [{"question": question, "prediction": reply, **columns} for question, reply in answers.items()]
    )


def run_cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
