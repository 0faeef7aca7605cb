"""Removal of comments, struck-out text and invisible elements from HTML tags inside wikitext or plain text."""

import re
from collections.abc import Callable
from functools import cache

HIDDEN_STYLE = re.compile(r"line-through|display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
STRIKE_TAGS = ("s", "del", "strike")
_STYLED_TAGS = "span|div|font|p|li|small|b|i"


def strip_hidden_markup(text: str, renderers: dict[str, Callable[[str], str]] | None = None) -> str:
    """Remove hidden content. `renderers` maps further tag names to functions that replace the element's content."""
    if "<" not in text:
        return text
    renderers = renderers or {}
    opening_pattern = _compile_opening_pattern((*STRIKE_TAGS, *renderers))
    parts, position = [], 0
    unclosed_tags: set[str] = set()
    while opening := opening_pattern.search(text, position):
        parts.append(text[position : opening.start()])
        tag = (opening[1] or opening[2] or "").lower()
        if not tag:
            # An unclosed comment hides the rest of the page, in MediaWiki as in a browser.
            end = text.find("-->", opening.end())
            position = len(text) if end < 0 else end + 3
        elif tag not in unclosed_tags and (closing := _find_closing_tag(text, tag, opening.end(), tag in renderers)):
            parts.append(renderers[tag](text[opening.end() : closing.start()]) if tag in renderers else "")
            position = closing.end()
        else:
            unclosed_tags.add(tag)
            line_end = opening.end() if tag in renderers else text.find("\n", opening.end())
            position = len(text) if line_end < 0 else line_end
    return "".join([*parts, text[position:]])


@cache
def _compile_opening_pattern(tags: tuple[str, ...]) -> re.Pattern[str]:
    styled = rf"({_STYLED_TAGS})\s(?=[^<>]{{0,500}}?(?:{HIDDEN_STYLE.pattern}))[^<>]*+>"
    return re.compile(rf"<(?:!--|({'|'.join(tags)})(?:\s[^<>]*+)?(?<!/)>|{styled})", re.IGNORECASE)


def _find_closing_tag(text: str, tag: str, start: int, is_raw: bool) -> re.Match[str] | None:
    """If `is_raw`, the element's content is not markup, so the first closing tag ends it."""
    depth = 1
    for match in re.compile(rf"<(/{'' if is_raw else '?'}){tag}(?:\s[^<>]*+)?>", re.IGNORECASE).finditer(text, start):
        depth += -1 if match[1] else 1
        if not depth:
            return match
    return None
