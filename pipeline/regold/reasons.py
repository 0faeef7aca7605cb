"""Every reason code, with the sentence that explains it. Stored snapshots keep codes that are no longer written."""

_DESCRIPTIONS = {
    # Signs of a change.
    "same_place": "The gold stood in this field, cell or sentence, and another answer stands there now.",
    "already_outdated": "The gold once stood in this place, but was replaced before the benchmark was written.",
    "next_in_series": "The gold is an earlier entry of the list or table that gives this answer.",
    "named_successor": "One passage names both the gold and the answer that followed it.",
    "gold_then": "The earlier revision gave the gold, in other words or in another place.",
    "dated_after_gold": "The evidence dates this answer after the gold was written.",
    "gold_ended": "The evidence names the gold, but no longer as the answer.",
    "changed_since": "The earlier revision had a third answer in this place.",
    "new_statement": "The deciding statement is new since the earlier revision.",
    "sources_agree": "Two independent sites give this answer.",
    # Guards.
    "not_in_passage": "The cited passage does not hold this answer.",
    "incomplete_value": "Markup hides part of this value.",
    "not_in_force": "The passage speaks of a date that is still to come.",
    "other_kind": "This answer is not of the gold's type.",
    "placeholder": "This value is a placeholder, not an answer.",
    "may_be_gold": "This answer may be the gold in another form.",
    "alias_only": "The evidence gives an alias of the gold that is unlike its primary answer.",
    "pinned_to_date": "The question names a year, and the passage is not about that year.",
    "before_gold_date": "This date is earlier than the gold, and nothing shows that the gold was corrected.",
    "same_then_and_now": "The page gave this answer at the gold's date too, so the gold or the reading is wrong.",
    "other_answer_then": "At the gold's date this place held a third answer, so the gold may mean something else.",
    "no_proof_of_change": "No earlier revision, date or predecessor shows that the fact changed.",
    "one_web_source": "Only one site of the open web gives this answer.",
    "recent_edit": "This value has stood for only a short time, and nothing else supports it.",
    "sources_conflict": "Other evidence still gives the gold.",
    "unsure_of_change": "There is a sign of change, but the confidence is too low.",
    "dependent_options": "An option refers to other options, so a person must rewrite them.",
    "several_correct_options": "Several options are marked correct, so a person must decide which still are.",
    "ambiguous_option": "The new answer matches more than one option, or matches one only in part.",
    "acting_holder": "The holder is acting or interim.",
    # No verdict.
    "gold_stands": "The evidence gives the gold.",
    "no_evidence": "Nothing that was found answers the question.",
    "weak_evidence": "No answer is certain enough.",
    "stale_evidence": "The pages that were found are older than the gold, or than --max-evidence-age.",
    "gold_removed": "The passage that gave the gold was deleted, and nothing took its place.",
    "no_short_gold": "The gold is missing, unanswerable, or too long to compare.",
    "timeless": "The question is not time-sensitive, so it was not looked up.",
    "service_failed": "A service failed, so the question was not looked up.",
    # Reviews and earlier snapshots.
    "carried_forward": "This date could not resolve the row, so it keeps the answer of an earlier date.",
    "newer_rival": "Newer evidence gives another answer, so the row needs another review.",
    "verification_expired": "Nothing has verified this answer for over a year, so the row needs another review.",
    "decision_overridden": "Newer evidence or a new gold overrides a decision, so the row needs another review.",
    "review_accepted": "A reviewer accepted this answer.",
    "review_rejected": "A reviewer rejected the proposed answer.",
    "review_corrected": "A reviewer gave the answer.",
    "review_confirmed": "A reviewer confirmed the gold.",
    "review_erratum": "A reviewer found that the gold was always wrong, and corrected it.",
    "review_dropped": "A reviewer found that the question has no answer any more.",
    "model_consensus": "Several models predicted this answer. No evidence was read for it.",
    "not_looked_up": "The row comes from a benchmark file, and was not looked up.",
}


def describe_reason(code: str) -> str:
    return _DESCRIPTIONS.get(code) or f"{code.replace('_', ' ').capitalize()}."
