"""The stack of headings that enclose the current line."""

from regold.documents.marked_text import strip_markers

_APPENDICES = {"references", "see also", "external links", "further reading", "bibliography", "sources", "citations"}
_MAX_HEADING_LENGTH = 300


class Outline:
    def __init__(self) -> None:
        self._headings: list[tuple[int, str]] = []
        self.section = ""
        self.is_in_appendix = False
        """Whether a heading is one under which an encyclopedia lists references instead of facts."""

    def push_heading(self, name: str, level: int) -> None:
        parents = (heading for heading in self._headings if heading[0] < level)
        self._headings = [*parents, (level, strip_markers(name)[:_MAX_HEADING_LENGTH])]
        self.section = join_sections(*(name for _, name in self._headings))
        self.is_in_appendix = any(name.lower() in _APPENDICES for _, name in self._headings)


def join_sections(*names: str) -> str:
    return " > ".join(filter(None, names))
