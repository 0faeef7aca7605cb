"""Search terms: keywords and stems."""

import re
from functools import lru_cache

from regold.text.normalization import stem_word as stem_word
from regold.text.normalization import strip_accents

STOP_WORDS = frozenset(
    """a about an and any are as at be been being by called can could did do does for from get got had has have he her
    his how i if in into is it its many me much my name named of on or our s she so than that the their them there
    these they this those to was we were what whats when where which who whom whos whose why will with would you your
    current currently now nowadays present presently right still today yet ever""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W_]+")
# "U.S." and "US" are one word.
_DOTTED = re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)")


_TOKEN_BY_PHRASE = {
    "chief executive officer": "ceo", "chief executive": "ceo", "general manager": "gm", "head coach": "coach",
    "united states": "us", "united kingdom": "uk", "united nations": "un", "european union": "eu", "formula one": "f1",
    "formula 1": "f1", "academy award": "oscar", "super bowl": "superbowl", "home run": "homerun", "mac os": "macos",
    "all-time": "alltime", "all time": "alltime",
}  # fmt: skip


def fold_text(text: str) -> str:
    """Lowercase `text`, and remove accents and the periods in initialisms."""
    return _DOTTED.sub("", strip_accents(text).lower())


def merge_phrases(text: str) -> str:
    """Fold `text`, and replace each fixed multi-word expression with one token."""
    folded = fold_text(text)
    for phrase, word in _TOKEN_BY_PHRASE.items():
        if phrase in folded:
            folded = folded.replace(phrase, word)
    return folded


def split_words(text: str) -> list[str]:
    return _WORD.findall(fold_text(text))


def extract_keywords(text: str) -> list[str]:
    """Return the distinct content words, in order."""
    acronyms = {word.lower() for word in re.findall(r"\b[A-Z]{3,}\b", text)} if not text.isupper() else set()
    return list(dict.fromkeys(word for word in split_words(text) if word not in STOP_WORDS or word in acronyms))


def extract_stems(text: str) -> list[str]:
    """Return the distinct stems of the content words."""
    return list(_extract_stems(text))


@lru_cache(maxsize=50_000)
def _extract_stems(text: str) -> tuple[str, ...]:
    acronyms = [word for word in extract_keywords(text) if word in STOP_WORDS]
    return tuple(dict.fromkeys(stem_word(word) for word in extract_keywords(merge_phrases(text)) + acronyms))


def stem_all_words(text: str) -> list[str]:
    """Return the stem of every word, in order."""
    return [stem_word(word) for word in _WORD.findall(merge_phrases(text))]
