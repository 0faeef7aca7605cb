import json

from support.repositories import Repository


def test_docs_change_fails_the_ci_command_and_cites_its_commit(cli, tmp_path):
    repository = Repository(tmp_path / "project")
    repository.commit_files("2020-01-01", {"docs/company.md": "# Elm Group\n\nCEO: Ann Lee\n"})
    (tmp_path / "qa.csv").write_text("question,answer\nWho is the CEO of Elm Group?,Ann Lee\n")
    arguments = ["refresh", tmp_path / "qa.csv", "--gold-date=2021-01-01", "--corpus", repository.root / "docs"]
    arguments += ["--exit-code", "--out", tmp_path / "rows.jsonl"]
    cli(*arguments)
    assert json.loads((tmp_path / "rows.jsonl").read_text())["status"] == "confirmed"

    commit = repository.commit_files("2023-01-01", {"docs/company.md": "# Elm Group\n\nCEO: ~~Ann Lee~~ Bo Chen\n"})
    cli(*arguments, code=1)
    row = json.loads((tmp_path / "rows.jsonl").read_text())
    assert (row["status"], row["answers"][0]) == ("changed", "Bo Chen")
    assert (row["evidence"][0]["url"], row["evidence"][0]["revision"]) == ("docs/company.md", commit)
