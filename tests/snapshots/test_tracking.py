import shutil
from datetime import date

from regold.snapshots.store import Store
from regold.snapshots.tracking import track_snapshot
from support.project import Project
from support.reviews import record_decision
from support.snapshots import UK, save_test_snapshot, write_benchmark


def test_dvc_restores_a_snapshot_that_no_stage_wrote(tmp_path, monkeypatch):
    project = Project.create_sample(tmp_path)
    project.commit_all()
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", project.environment["DVC_SITE_CACHE_DIR"])
    monkeypatch.setenv("REGOLD_STORE", str(project.directory / "data/snapshots"))
    snapshot = save_test_snapshot(write_benchmark(tmp_path), "2025-01-01")
    track_snapshot(Store(), snapshot.manifest)
    assert project.list_changes() == ["data/quiz-2025-01-01.dvc"]
    reviewed = record_decision("quiz", UK, "drop")
    shutil.rmtree(Store().root)
    project.run_command("dvc", "checkout", "data/quiz-2025-01-01.dvc")
    assert Store().list_ids("quiz") == [snapshot.manifest.id, reviewed.manifest.id]

    stage_output = snapshot.manifest.model_copy(update={"name": "sample", "as_of": date.fromisoformat("2022-01-01")})
    assert track_snapshot(Store(), stage_output) is None
    assert not list(project.directory.glob("data/sample-*.dvc"))


def test_store_outside_a_project_is_not_tracked(tmp_path):
    store = tmp_path / "data/snapshots"
    snapshot = save_test_snapshot(write_benchmark(tmp_path), "2025-01-01", store=store)
    assert track_snapshot(Store(store), snapshot.manifest) is None
