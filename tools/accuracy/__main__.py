"""Print the accuracy table: `python -m tools.accuracy DATA [AREA]...`."""

from tools.report import main

main("tools.accuracy", ["detect", "match", "drift"], ["wiki", "markup"])
