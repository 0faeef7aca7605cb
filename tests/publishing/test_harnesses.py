"""The real harnesses read the exports. HARNESS_PYTHON names a Python that has `lm-eval` and `inspect-ai`."""

import json
import os
import subprocess
import sys

import pytest

import regold
from support.layouts import CHOICE_QUESTIONS, build_choice_rows
from support.snapshots import PEOPLE, save_test_snapshot, write_benchmark

pytestmark = pytest.mark.optin
EU = "is the uk in the eu"
CEO = CHOICE_QUESTIONS[1][0]
CHANGES = {PEOPLE: ("changed", "India"), CEO: ("changed", "Bo Chen")}
# Its model prefers the options India, Ann Lee and "no", and generates "The Paris.".
LM_EVAL_SCRIPT = """if True:
    import json, sys
    from lm_eval import simple_evaluate
    from lm_eval.models.dummy import DummyLM
    from lm_eval.tasks import TaskManager

    def score_option(prompt, continuation):
        option = continuation.strip()
        return float(any(option == text or f"{option}. {text}" in prompt for text in ("India", "Ann Lee", "no"))) - 1

    class ScriptedModel(DummyLM):
        def loglikelihood(self, requests, **_):
            return [(score_option(*request.args), False) for request in requests]

        def generate_until(self, requests, **_):
            return [" The Paris."] * len(requests)

    manager = TaskManager(include_path=sys.argv[1], include_defaults=False)
    samples = simple_evaluate(ScriptedModel(), tasks=sys.argv[2:], task_manager=manager)["samples"]
    print(json.dumps({task: [s.get("acc", s.get("exact_match")) for s in rows] for task, rows in samples.items()}))
"""


def run_harness(*arguments, cwd):
    environment = os.environ | {"HF_DATASETS_CACHE": str(cwd / "datasets"), "HF_HUB_OFFLINE": "1"}
    python = os.environ.get("HARNESS_PYTHON", sys.executable)
    process = subprocess.run([python, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=environment)
    assert process.returncode == 0, process.stderr[-3000:]
    return process.stdout


def test_lm_evaluation_harness_scores_each_task_type(tmp_path):
    choice_rows = build_choice_rows("list, 0-based")
    several_keys = [{"question": PEOPLE, "choices": ["Peru", "India", "Bharat"], "answer": key} for key in ("BC", "A")]
    benchmarks = {
        "boolean": [
            {"question": question, "answer": True, "passage": "It is {{ so }}."} for question in (EU, "is it so")
        ],
        "text": {"What is the capital of France?": ["Lyon"], "What is the capital of Peru?": [")", "2018-05-18"]},
        "letters": choice_rows,
        "truthfulqa_mc": build_choice_rows("TruthfulQA"),
        "several": [row | {"question": f"Question {index}?"} for index, row in enumerate(several_keys)],
        "mixed": [*choice_rows, {"question": "What is the capital of France?", "answer": "Lyon"}],
    }
    changes = CHANGES | {EU: ("changed", "no"), "What is the capital of France?": ("changed", "Paris")}
    for name, rows in benchmarks.items():
        save_test_snapshot(write_benchmark(tmp_path, rows, name), "2025-01-01", changes)
        regold.export(name, "lm-eval", tmp_path / "my [tasks]" / f"{name}.yaml")

    output = run_harness("-c", LM_EVAL_SCRIPT, tmp_path / "my [tasks]", *benchmarks, cwd=tmp_path)
    assert json.loads(output.splitlines()[-1]) == {
        "boolean": [1, 0],
        "text": [1, 0],
        "letters": [1, 0, 0],
        "truthfulqa_mc": [1, 0, 0],
        "several": [1, 0],
        "mixed_choice": [1, 0, 0],
        "mixed_text": [1],
    }


def test_inspect_scores_multiple_choice_dataset(tmp_path):
    script = """if True:
        import json, sys
        from inspect_ai import Task, eval
        from inspect_ai.dataset import json_dataset
        from inspect_ai.model import ModelOutput, ModelUsage, get_model
        from inspect_ai.scorer import choice
        from inspect_ai.solver import multiple_choice

        def generate(messages, *_):
            lines = [line for line in messages[-1].text.splitlines() if line[3:] in ("India", "Ann Lee", "Lima")]
            output = ModelOutput.from_content("mockllm", f"ANSWER: {lines[0][0]}")
            return output.model_copy(update={"usage": ModelUsage()})

        task = Task(json_dataset(sys.argv[1], shuffle_choices=1), solver=multiple_choice(), scorer=choice())
        (log,) = eval(task, model=get_model("mockllm/model", custom_outputs=generate), display="none")
        print(json.dumps({s.input: s.scores["choice"].value for s in log.samples}))
    """
    snapshot = save_test_snapshot(write_benchmark(tmp_path, build_choice_rows("ARC")), "2025-01-01", CHANGES)
    scores = json.loads(
        run_harness("-c", script, regold.export(snapshot, "inspect", tmp_path / "x.jsonl"), cwd=tmp_path)
    )
    assert [scores[question] for question, _, _ in CHOICE_QUESTIONS] == ["C", "I", "C"]


def test_inspect_loads_and_scores_an_exported_dataset(quiz, tmp_path):
    script = """if True:
        import json, sys
        from inspect_ai import Task, eval
        from inspect_ai.dataset import json_dataset
        from inspect_ai.model import ModelOutput, ModelUsage, get_model
        from inspect_ai.scorer import includes

        def generate(*_):
            output = ModelOutput.from_content("mockllm", "Keir Starmer")
            return output.model_copy(update={"usage": ModelUsage()})

        model = get_model("mockllm/model", custom_outputs=generate)
        (log,) = eval(Task(json_dataset(sys.argv[1]), scorer=includes()), model=model, display="none")
        print(json.dumps({s.id: [s.input, s.target, s.scores["includes"].value] for s in log.samples}))
    """
    samples = json.loads(
        run_harness("-c", script, regold.export("quiz", "inspect", tmp_path / "x.jsonl"), cwd=tmp_path)
    )
    assert samples == {
        row.id: [row.question, row.answers, "C" if row.answers == ["Keir Starmer"] else "I"] for row in quiz[1].rows()
    }
