"""Multiple choice: read the options from a prompt, and find the option that a reply selects."""

import json
import re
from collections.abc import Sequence
from string import ascii_uppercase

from regold.benchmarks.choices import find_options
from regold.evaluation.prediction import Prediction
from regold.match.values import compare_values
from regold.snapshots.format import Row
from regold.text.latex import strip_latex
from regold.text.normalization import normalise_question

OPTION_LINE = re.compile(r"^[ \t]{0,8}[(\[]?([A-Z])[.):\]] +(.+)$", re.MULTILINE)
_INLINE_OPTION = re.compile(r"\(([A-Z])\) +(.+?)(?= +\([A-Z]\) |$)", re.MULTILINE)
_MAX_SCAN_LENGTH = 4000
_DECORATION = re.compile(r"[*_`$#{}]|\\text\w*")
_NOUN = r"(?i:option|choice|letter|answer)"
_ONLY_LETTERS = re.compile(
    rf"(?:{_NOUN}s?:? )?[(\[\"']?([A-Za-z](?:[)\]]?(?:,| and|, and| ?&) ?[(\[]?[A-Z])*)[)\]\"']?[.:]?"
)
_LEADING_LETTER = re.compile(
    rf"(?:{_NOUN}:? )?(?:[(\[]([A-Za-z])[)\]]|([A-Za-z])\)"
    r"|([A-Z])(?:[.:](?!\S)|,(?! ?[A-Z]\b)| ?[—–]| - | \(|\n| because\b))"
    r"(?!,? (?:or|and) \(?[A-Z]\b)"
)
_SELECTED_LETTER = re.compile(
    rf"(?:{_NOUN}(?: is| would be|:)|(?i:choose|select|pick|go with|it is|it's))\s{{1,3}}(?:{_NOUN} )?"
    r"(?:[(\[]([A-Z])[)\]]|([A-Z])(?=[.,:)!]?(?:\s|$))(?! (?!because|since|as\b)[a-z]))(?!,? or \(?[A-Z]\b)"
    r"|(?<![\w'])\(?([A-Z])\)? is (?:the )?(?:correct|right|best)\b"
)


def parse_options(prompt: str) -> list[str]:
    """Return the last run of lettered options in `prompt`. Earlier runs belong to few-shot examples."""
    last_question = re.split(r"(?i)\b(?:Q|Question):", prompt)[-1]
    for pattern in (OPTION_LINE, _INLINE_OPTION):
        runs: list[list[str]] = []
        for letter, text in pattern.findall(last_question):
            if letter == "A":
                runs.append([text.strip()])
            elif runs and ascii_uppercase.index(letter) == len(runs[-1]):
                runs[-1].append(text.strip())
        if complete := [run for run in runs if len(run) > 1]:
            return complete[-1]
    return []


def get_logged_options(prediction: Prediction, row: Row) -> Sequence[str]:
    """The prompt takes precedence over the logged row, since a harness may shuffle the options."""
    options = prediction.options or (parse_options(prediction.prompt) if prediction.prompt else ())
    return options or (row.choices and prediction.document and find_options(prediction.document)) or ()


def find_selected_options(answer: str, options: Sequence[str]) -> list[int]:
    """Return the indexes of the options that `answer` gives by letter or verbatim."""
    texts = list(map(normalise_question, options))
    if len(answer) > 1 and normalise_question(answer) in texts:
        exact = [index for index, option in enumerate(options) if option == answer]
        return exact[:1] or [texts.index(normalise_question(answer))]
    indexes = [ascii_uppercase.index(letter) for letter in parse_letters(answer)]
    if indexes and max(indexes) < len(options):
        return indexes
    return [texts.index(answer.lower())] if answer.lower() in texts else []


def parse_letters(answer: str) -> list[str]:
    """Return the option letters that `answer` selects, through any Markdown or LaTeX."""
    text = _DECORATION.sub("", strip_latex(answer[-_MAX_SCAN_LENGTH:])).strip()
    if only := _ONLY_LETTERS.fullmatch(text) or _ONLY_LETTERS.fullmatch(text.rpartition("\n")[2].strip()):
        return re.findall(r"\b[A-Z]\b", only[1].upper().replace(" AND", ","))
    matches = list(_SELECTED_LETTER.finditer(text))
    # A reply that goes through the options in turn starts with "A." without selecting it.
    if not matches and len(OPTION_LINE.findall(text)) < 2 and (leading := _LEADING_LETTER.match(text)):
        matches = [leading]
    return [match[match.lastindex or 0].upper() for match in matches[-1:]]


def lacks_current_answer(options: Sequence[str], row: Row) -> bool:
    """True if a model that chose among `options` could not give the row's current answer."""
    if not row.has_new_answers or row.answer_kind == "yes_no":
        return False
    accepted = ("same",) if row.choices else ("same", "unsure")
    return not any(compare_values(answer, option) in accepted for answer in row.answers for option in options)


def get_default_options(prediction: Prediction, row: Row) -> Sequence[str]:
    """Return the options that a bare letter refers to when the log has none.

    Only regold's own exports carry the snapshot's id, so any other prediction was made on the published options.
    """
    if not row.choices or not row.has_new_answers or prediction.id == row.id:
        return row.choices or ()
    published = (row.lookup and row.lookup.choices) or find_options(json.loads(row.original))
    return published or row.original_answers
