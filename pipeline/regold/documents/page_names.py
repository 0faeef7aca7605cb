"""The names and aliases of a page's subject."""

import re
from collections.abc import Sequence

from regold.documents.document import Passage
from regold.text.terms import STOP_WORDS

_NAME_FIELD = re.compile(
    r"\b(?:nicknames?|abbreviation|short ?name|short form|trade name|former name|acronym|nationality, adjective)$",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(r" \([^()]*\)$|,? (?:Inc\.?|Corporation|Company|Group|Ltd\.?|plc|[A-Z]\.?[FC]\.?C?\.?)$")
_ALIAS_CLAUSE = re.compile(r"\(([^()]{2,60})\)|(?:known|referred to|abbreviated) (?:\w+ ){0,2}?as ([^,.;()]{2,60})")
_CAPITALISED = re.compile(r"[A-Z][\w&.'-]*(?: [A-Z0-9][\w&.'-]*)*")


def strip_title_qualifier(title: str) -> str:
    return _QUALIFIER.sub("", title).removeprefix("The ")


def extract_aliases(title: str, passages: Sequence[Passage]) -> list[str]:
    """The title's initials, the nicknames in the infobox, and the names that the first sentence gives."""
    title_words = [word for word in strip_title_qualifier(title).split() if word.lower() not in STOP_WORDS]
    names = ["".join(word[0] for word in title_words).upper()] if len(title_words) > 2 else []
    for passage in passages:
        if passage.kind == "field" and _NAME_FIELD.search(passage.label):
            names += _CAPITALISED.findall(passage.text[len(passage.label) :].partition("(")[0])
    first_sentence = next((passage.text for passage in passages if passage.kind == "sentence"), "")
    subject = re.split(r" (?:is|are|was|were) ", first_sentence, maxsplit=1)[0]
    for clause in _ALIAS_CLAUSE.finditer(subject if subject != first_sentence else ""):
        if "born" not in clause[0]:
            names += _CAPITALISED.findall(clause[1] or clause[2])
    return list(dict.fromkeys(names))[:20]
