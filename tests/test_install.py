"""The last commit, installed in a new environment outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from support.project import Project

ROOT, UV = Path(__file__).parents[1], find_uv_bin()


@pytest.mark.optin
@pytest.mark.parametrize("method", ["wheel", "git"])
def test_an_installed_regold_starts_a_project_and_runs_it(tmp_path, method):
    subprocess.run([UV, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    scripts = tmp_path / "venv/bin"
    shell = Project(tmp_path, tmp_path)
    shell.environment |= {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(scripts.parent)}
    shell.environment.pop("PYTHONPATH", None)
    source = f"regold @ git+{ROOT.as_uri()}"
    if method == "wheel":
        shell.run_command("git", "clone", ROOT, "clone")
        shell.run_command(UV, "build", "clone", "--out-dir", ".")  # It builds the wheel from the sdist.
        (source,) = tmp_path.glob("regold-*.whl")
    shell.run_command(UV, "pip", "install", "--constraint", ROOT / "constraints.txt", source)
    installed = shell.run_command(UV, "pip", "list").lower()
    assert "torch" not in installed and "nvidia" not in installed

    shell.run_command("regold", "init", "demo")
    shell.directory = tmp_path / "demo"
    assert shell.run_repro()[-1] == "report"
    assert shell.run_command("regold", "validate", "data/snapshots").count("is valid") == 2
    assert (shell.directory / "schemas/row.json").exists()
    shell.run_command("regold", "publish", "sample", "--repo", "team/fresh", "--dry-run", "hub")
