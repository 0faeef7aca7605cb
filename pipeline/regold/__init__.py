"""Keep question-answering benchmarks true. Each command is a function here, under the same name."""

from importlib import import_module

# ruff: noqa: E402
# Python binds a subpackage to its parent on first import. Do that now, or it would later hide the function `match`.
import_module("regold.match")

lazy from regold.detection.file import detect
lazy from regold.evaluation.api import evaluate
lazy from regold.evaluation.predict import predict
lazy from regold.match.file import match
lazy from regold.publishing.export import export
lazy from regold.publishing.publish import publish
lazy from regold.publishing.pull import pull
lazy from regold.reporting.page import report
lazy from regold.reviews.current import load
lazy from regold.reviews.inspection import diff, log, show
lazy from regold.workflow.project import init
lazy from regold.workflow.refresh import refresh
lazy from regold.workflow.review import review
lazy from regold.workflow.validate import validate

__version__ = "0.1.0"
__all__ = [
    "detect", "diff", "evaluate", "export", "init", "load", "log", "match", "predict", "publish", "pull", "refresh",
    "report", "review", "show", "validate",
]  # fmt: skip
