import inspect
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import regold
from regold.cli.main import COMMANDS
from support.predictions import run_cli

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_a_function_of_its_name(command):
    assert run_cli(command, "--help").stdout.startswith("Usage:")
    assert command == "stage" or inspect.isfunction(getattr(regold, command))


def test_help_loads_no_heavy_library():
    script = f"""
import sys
from regold.cli.main import main
for command in {[[], *([name] for name in COMMANDS)]}:
    main([*command, "--help"], standalone_mode=False)
sys.exit(" ".join(sys.modules.keys() & {{"pydantic", "pyarrow", "numpy", "datasets", "dvc", "rich"}}) or 0)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""


def test_a_mistyped_command_gets_a_suggestion():
    result = run_cli("refersh")
    assert result.exit_code == 2 and "refresh" in result.stderr


def test_the_schemas_and_the_command_reference_are_up_to_date():
    files = runpy.run_path(str(ROOT / "tools/generate.py"))["generate_files"]()
    stale_files = [name for name, text in files.items() if (ROOT / name).read_text(encoding="utf-8") != text]
    assert not stale_files, "run `make generated`"
    assert {f"schemas/{path.name}" for path in (ROOT / "schemas").iterdir()} < files.keys()
