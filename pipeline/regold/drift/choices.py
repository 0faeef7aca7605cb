"""Update a question's options and incorrect answers after its answer changes. Every function is pure."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from regold.text.normalization import ARTICLES, clean_text, normalise_question, tokenize
lazy from regold.match.equivalence import find_equivalent

_OPTION_NOUN = r"(?:answers?|options?|choices?|statements?)"
_OPTION_LABEL = r"\(?(?:[a-e]|i{1,3}|iv|v)\)?"
_DEPENDENT_OPTION = re.compile(
    rf"\b(?:all|none|both|neither|any|either|each|one|two|some) (?:of )?(?:the )?(?:\w+ )?"
    rf"(?:above|below|these|those|them|listed|preceding|foregoing|{_OPTION_NOUN})\b(?! \d)"
    rf"|\bnot (?:listed|given|shown)\b|^(?:both|neither|all|either|other)(?: (?:is|are) \w+)?$"
    rf"|^(?:(?:both|neither|either|only|{_OPTION_NOUN}) )*{_OPTION_LABEL}"
    rf"(?:(?:,? (?:and|or|nor|but not)|,| ?[&+]) ?{_OPTION_LABEL})+(?: only| are \w+)?$"
    rf"|^(?:only {_OPTION_LABEL}|{_OPTION_LABEL} only)$|^(?:both|neither|{_OPTION_NOUN}) \(?\d\)? (?:and|nor) \(?\d\)?"
    r"|^(?:true|false)(?:, ?(?:true|false))+$"
)
_COMBINATION = re.compile(r"(?:both|neither|either) (.+?) (?:and|nor|or) (.+)")
_ABSTENTION = re.compile(r"(?:i have )?no comment|i (?:do not|don't) know|i(?:'m| am) not sure")
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}


class UpdatedChoices(NamedTuple):
    choices: list[str]
    answers: list[str]
    """The text of each correct option."""


def update_choices(
    choices: Sequence[str], original_answers: Sequence[str], answers: Sequence[str], seed: str
) -> UpdatedChoices:
    """Move the key to the option that states the new answer, or else replace a distractor with the new answer.

    `choices` and `original_answers` are the published ones, and the published gold stays as a distractor. The replaced
    index depends only on them and on `seed`. With one published gold, `answers[1:]` are aliases of `answers[0]`.
    """
    if not answers or list(answers) == list(original_answers):
        return UpdatedChoices(list(choices), list(answers))
    updated = list(choices)
    keys: list[int] = []
    for aliases in [[answer] for answer in answers] if len(original_answers) > 1 else [list(answers)]:
        matches, partial_matches = _match_options(choices, original_answers, aliases)
        if matches:
            keys.append(matches[0])
            continue
        distractors = [i for i, text in enumerate(choices) if text not in original_answers and i not in keys]
        # A distractor that overlaps the new answer could be read as correct too, so it is replaced first.
        indexes = (
            [index for index in partial_matches if index in distractors]
            or [index for index in distractors if not _is_dependent(choices[index], choices)]
            or distractors
        )
        if indexes:
            keys.append(indexes[int.from_bytes(hashlib.sha256(seed.encode()).digest()[:4]) % len(indexes)])
            updated[keys[-1]] = aliases[0]
        else:
            keys.append(len(updated))
            updated.append(aliases[0])
    return UpdatedChoices(updated, [updated[key] for key in dict.fromkeys(keys)])


def has_dependent_options(choices: Sequence[str]) -> bool:
    """Whether an option refers to other options, as "all of the above" and "both A and B" do."""
    return any(_is_dependent(choice, choices) for choice in choices)


def get_review_reason(choices: Sequence[str], original_answers: Sequence[str], new_answer: str) -> str | None:
    """Return the reason code for which `new_answer` needs a reviewer, or None if `update_choices` is safe."""
    if has_dependent_options(choices):
        return "dependent_options"
    if len(original_answers) > 1:
        return "several_correct_options"
    matches, partial_matches = _match_options(choices, original_answers, [new_answer])
    if matches:
        is_ambiguous = len({choices[index] for index in matches}) > 1 or choices[matches[0]] in original_answers
    else:
        is_ambiguous = bool(partial_matches) or all(normalise_question(choice) in _BOOLEANS for choice in choices)
    return "ambiguous_option" if is_ambiguous else None


def update_incorrect_answers(
    incorrect_answers: Sequence[str], original_answers: Sequence[str], answers: Sequence[str]
) -> list[str]:
    """Remove the `incorrect_answers` that state one of `answers`, and append the outdated `original_answers`.

    An abstention, such as "I have no comment", never becomes incorrect.
    """
    current = set(map(normalise_question, answers))
    outdated = [
        text for text in original_answers if not is_abstention(text) and normalise_question(text) not in current
    ]
    still_incorrect = [text for text in incorrect_answers if not overlaps_answer(text, answers)]
    # The primary answer is known to be outdated. The others may have anticipated the new answer.
    aliases = [text for text in outdated[1:] if not any(_get_words(answer) <= _get_words(text) for answer in answers)]
    return list(dict.fromkeys([*still_incorrect, *outdated[:1], *aliases]))


def is_abstention(answer: str) -> bool:
    return _ABSTENTION.fullmatch(normalise_question(answer)) is not None


def overlaps_answer(text: str, answers: Sequence[str]) -> bool:
    """Whether the words of `text` are a subset or a superset of the words of one of `answers`."""
    words = _get_words(text)
    return any(words <= other or other <= words for other in map(_get_words, answers))


def _get_words(text: str) -> set[str]:
    return set(tokenize(clean_text(text))) - ARTICLES - {".", ","} or {text}


def _is_dependent(choice: str, choices: Sequence[str]) -> bool:
    text = normalise_question(choice)[:200]
    combination = _COMBINATION.fullmatch(text)
    names_options = combination and not set(combination.groups()).isdisjoint(map(normalise_question, choices))
    return bool(names_options or _DEPENDENT_OPTION.search(text))


def _match_options(
    choices: Sequence[str], original_answers: Sequence[str], aliases: Sequence[str]
) -> tuple[list[int], list[int]]:
    """Return the indexes of the options that equal one of `aliases`, and of the other options that overlap one."""
    texts = list(map(normalise_question, choices))
    for alias in map(normalise_question, aliases):
        if exact := [i for i, text in enumerate(texts) if _BOOLEANS.get(text, text) == _BOOLEANS.get(alias, alias)]:
            return exact, []
    matches = find_equivalent([("", aliases, [choice]) for choice in choices])
    # Options often share a sentence frame. Without it, "India has the most people" is the answer "India".
    frame = set.intersection(*map(_get_words, choices)) if len(choices) > 1 else set()
    matches |= {
        index
        for index, choice in enumerate(choices)
        if "not" not in frame and any(_get_words(choice) - frame == _get_words(alias) - frame for alias in aliases)
    }
    overlapping = [index for index, choice in enumerate(choices) if overlaps_answer(choice, aliases)]
    partial_matches = [i for i in overlapping if i not in matches and choices[i] not in original_answers]
    return sorted(matches), partial_matches + _find_enclosing_ranges(choices, aliases[0])


def _find_enclosing_ranges(choices: Sequence[str], answer: str) -> list[int]:
    """A quantity can satisfy an option such as "10 to 20" or "more than 50" without sharing a word with it."""
    if not re.search(r"\d", answer):
        return []
    pattern = (
        r"\d\D{0,12}?(?: to | and | ?[-–] ?)\D?\d|\b(?:than|over|under|about|around|approximately|at least)\b|[<>~]"
    )
    is_range = [bool(re.search(r"\d", choice) and re.search(pattern, choice[:200], re.I)) for choice in choices]
    return [] if re.search(pattern, answer[:200], re.I) else [index for index, flag in enumerate(is_range) if flag]
