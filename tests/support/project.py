"""A DVC project, driven as a user would drive it."""

import os
import re
import subprocess
import sysconfig

import regold


class Project:
    def __init__(self, directory, temporary_directory):
        self.directory, self._temporary_directory = directory, temporary_directory
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "REGOLD_STORE"))},
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "REGOLD_CACHE": str(temporary_directory / "cache"),
            "DVC_SITE_CACHE_DIR": str(temporary_directory / "dvc"),
        }

    @classmethod
    def create_sample(cls, temporary_directory):
        return cls(regold.init(temporary_directory / "my project"), temporary_directory)

    def run_command(self, *command, succeeds=True, stdin=""):
        result = subprocess.run(
            command, cwd=self.directory, env=self.environment, input=stdin, capture_output=True, text=True
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result.stdout + result.stderr

    def run_repro(self):
        """The stages that ran."""
        return re.findall(r"Running stage '(.*)'", self.run_command("dvc", "repro"))

    def edit_file(self, old, new, file="params.yaml"):
        text = (self.directory / file).read_text(encoding="utf-8")
        assert old in text
        (self.directory / file).write_text(text.replace(old, new, 1), encoding="utf-8")

    def commit_all(self):
        self.run_command("git", "add", ".")
        self.run_command(
            "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "--no-gpg-sign", "-mRun"
        )

    def list_changes(self):
        """The files that git would offer to commit."""
        return [line[3:] for line in self.run_command("git", "status", "--porcelain", "-uall").splitlines()]

    def clone_to(self, directory):
        self.run_command("git", "clone", "--quiet", ".", str(directory))
        return Project(directory, self._temporary_directory)

    def read_stored_files(self):
        """The bytes of each snapshot's rows and manifest."""
        store = self.directory / "data/snapshots"
        return {str(path.relative_to(store)): path.read_bytes() for path in store.glob("*/*/*.[pm]*")}
