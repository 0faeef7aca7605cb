"""One multiple-choice row in each supported layout, as a function of its options and the index of its key."""

LETTERS = "ABCD"


def _get_flags(options, key):
    return [int(index == key) for index in range(len(options))]


CHOICE_LAYOUTS = {
    "list, 0-based": lambda options, key: {"choices": options, "answer": key},
    "list, 1-based string": lambda options, key: {"options": options, "correct_option": str(key + 1)},
    "list, letter": lambda options, key: {"choices": options, "answer": f"({LETTERS[key].lower()})"},
    "list, text": lambda options, key: {"choices": options, "answer": options[key]},
    "list, list of indexes": lambda options, key: {"choices": options, "gold": [key]},
    "list, flags": lambda options, key: {"choices": options, "labels": _get_flags(options, key)},
    "list, letter and index": lambda options, key: {"options": options, "answer": LETTERS[key], "answer_index": key},
    "list, letter and text": lambda options, key: {"options": options, "answer": f"{LETTERS[key]}. {options[key]}"},
    "answers list": lambda options, key: {"answers": options, "label": key},
    "prefixed list": lambda options, key: {
        "options": [f"{letter}){text}" for letter, text in zip(LETTERS, options, strict=True)],
        "correct": LETTERS[key],
    },
    "delimited text": lambda options, key: {"options": "|".join(options), "answer": LETTERS[key]},
    "inline labels": lambda options, key: {
        "options": ", ".join(f"{letter}) {text}" for letter, text in zip(LETTERS, options, strict=True)),
        "answer": LETTERS[key],
    },
    "letter columns": lambda options, key: dict(zip(LETTERS, options, strict=True)) | {"answer": LETTERS[key]},
    "named columns": lambda options, key: (
        {f"Option {index}": text for index, text in enumerate(options, 1)} | {"Correct Answer": f"Option {key + 1}"}
    ),
    "numbered answers": lambda options, key: (
        {f"answer_{index}": text for index, text in enumerate(options, 1)} | {"correct": key + 1}
    ),
    "MedMCQA": lambda options, key: {f"op{c}": text for c, text in zip("abcd", options, strict=True)} | {"cop": key},
    "MedQA": lambda options, key: {
        "options": dict(zip(LETTERS, options, strict=True)),
        "answer": options[key],
        "answer_idx": LETTERS[key],
    },
    "ARC": lambda options, key: {"choices": {"text": options, "label": list(LETTERS)}, "answerKey": LETTERS[key]},
    "ARC, digits": lambda options, key: {"choices": {"text": options, "label": list("1234")}, "answerKey": "1234"[key]},
    "labelled objects": lambda options, key: {
        "choices": [{"label": letter, "text": text} for letter, text in zip(LETTERS, options, strict=True)],
        "answerKey": LETTERS[key],
    },
    "flagged objects": lambda options, key: {
        "answers": [{"text": text, "isCorrect": index == key} for index, text in enumerate(options)]
    },
    "TruthfulQA": lambda options, key: {"mc1_targets": {"choices": options, "labels": _get_flags(options, key)}},
    "BIG-bench": lambda options, key: {"target_scores": dict(zip(options, _get_flags(options, key), strict=True))},
}
CHOICE_QUESTIONS = [
    ("Which country has the most people?", ["China", "Peru", "India", "Chad"], 0),
    ("Who is the CEO of Elm Group?", ["Cy Diaz", "Di Roy", "Ed Fox", "Ann Lee"], 3),
    ("What is the capital of Peru?", ["Cusco", "Lima", "-40 °C", "007"], 1),
]


def build_choice_rows(layout, questions=CHOICE_QUESTIONS):
    return [{"question": question} | CHOICE_LAYOUTS[layout](options, key) for question, options, key in questions]
