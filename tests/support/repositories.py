"""Git repositories with dated commits."""

import os
import subprocess


class Repository:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.run_git("init", "--initial-branch=main")

    def run_git(self, *arguments, day="2020-01-01"):
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
            environment |= {f"GIT_{role}_DATE": f"{day}T00:00:01Z"}
        command = ["git", "-C", self.root, *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()

    def commit_files(self, day, text_by_path):
        """A text of None deletes the file. Return the commit id."""
        write_files(self.root, text_by_path)
        self.run_git("add", "--all")
        self.run_git("commit", "--allow-empty", "--message=Edit", day=day)
        return self.run_git("rev-parse", "HEAD")


def write_files(directory, text_by_path):
    for name, text in text_by_path.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
