"""The protocol of detectors."""

from collections.abc import Sequence
from typing import Protocol


class Detector(Protocol):
    def detect(self, questions: Sequence[str]) -> list[bool]:
        """For each question, in order: does it have a factual answer that changes over time?"""
        ...
