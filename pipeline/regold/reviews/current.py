"""Open a version with every recorded decision applied. After `git pull`, the reviews file is newer than the store."""

import os
from contextlib import suppress
from datetime import date

import pyarrow.compute as pc
lazy from datasets import Dataset

from regold.benchmarks.benchmark import Benchmark
from regold.console import print_notice
from regold.errors import InputError
from regold.reviews.decisions import Decision, hash_decisions, read_decisions
from regold.snapshots.arrays import to_string_array
from regold.snapshots.format import Snapshot
from regold.snapshots.hub_cache import HUB_PREFIX
from regold.snapshots.names import VersionRef, parse_ref, parse_snapshot_date
from regold.snapshots.store import Store, StorePath
from regold.snapshots.tracking import track_snapshot
from regold.snapshots.versions import Version, is_plain_benchmark, open_version
lazy from regold.reviews.rebuild import rebuild_snapshot, resolve_decisions


def open_current_version(version: Version, store: StorePath = None) -> Snapshot:
    """As `open_version`, for every command that outputs rows or scores.

    A version that is pinned by its hash cannot change, so if it ignores a decision, `InputError` is raised.
    """
    snapshot = open_version(version, store)
    current = apply_recorded_decisions(snapshot, Store(store))
    if current.manifest.id != snapshot.manifest.id:
        message = f"{snapshot.manifest.id} ignores decisions in {Store(store).get_reviews_path(snapshot.manifest.name)}"
        if _is_pinned(version):
            raise InputError(f"{message}; omit the hash to apply them")
        print_notice(f"{message}; using {current.manifest.id}, which has them")
    return current


def load(version: Version, split: str = "full", *, store: StorePath = None) -> Dataset:
    """A version as a Hugging Face dataset. `split` is full, changed, confirmed, timeless or unresolved.

    Recorded decisions are applied, unless the version is pinned by its hash, so that a cited result can be reproduced.
    """
    return (open_version if _is_pinned(version) else open_current_version)(version, store).to_dataset(split)


def apply_recorded_decisions(snapshot: Snapshot, store: Store) -> Snapshot:
    """If `snapshot` is its date's latest build, the store is updated. Any other is rebuilt in memory."""
    manifest = snapshot.manifest
    decisions = read_decisions(store.get_reviews_path(manifest.name))
    if not decisions:
        return snapshot
    stored_ids = store.list_ids(manifest.name)
    _check_dates(decisions, max([manifest.as_of, *map(parse_snapshot_date, stored_ids)]))
    if manifest.id in store.list_latest_ids(manifest.name):
        return update_builds(store, manifest.name, decisions, until=manifest.as_of).get(manifest.as_of, snapshot)
    is_benchmark_file = manifest.id not in stored_ids and is_plain_benchmark(snapshot)
    if is_benchmark_file or manifest.decisions_hash == hash_decisions(decisions, manifest.as_of):
        return snapshot
    parent = store.load_build(manifest.parent) if manifest.parent and manifest.parent in stored_ids else None
    return rebuild_snapshot(snapshot, parent, decisions)


def update_builds(store: Store, name: str, decisions: list[Decision], until: date = date.max) -> dict[date, Snapshot]:
    """Add a build for each date, up to `until`, whose latest build ignores a decision. Returns the new builds."""
    latest_ids = {parse_snapshot_date(snapshot_id): snapshot_id for snapshot_id in store.list_latest_ids(name)}
    updated: dict[date, Snapshot] = {}
    for as_of, snapshot_id in latest_ids.items():
        if as_of > until or (decisions_hash := hash_decisions(decisions, as_of)) is None:
            continue
        manifest = store.load_manifest(snapshot_id)
        parent_date = parse_snapshot_date(manifest.parent) if manifest.parent else date.min
        if manifest.decisions_hash == decisions_hash and parent_date not in updated:
            continue
        snapshot, parent = store.load_build(snapshot_id), updated.get(parent_date)
        if parent is None and parent_date in latest_ids:
            parent = store.load_build(latest_ids[parent_date])
        if (rebuilt := rebuild_snapshot(snapshot, parent, decisions)) is not snapshot:
            is_writable = os.access(store.get_date_directory(name, as_of), os.W_OK)
            updated[as_of] = store.save_snapshot(rebuilt) if is_writable else rebuilt
            if is_writable:
                track_snapshot(store, rebuilt.manifest)
    return updated


def load_current_parent(store: Store, name: str, as_of: date) -> Snapshot | None:
    """The latest snapshot before `as_of`, with every recorded decision applied."""
    if (parent_id := store.find_parent_id(name, as_of)) is None:
        return None
    parent_date = parse_snapshot_date(parent_id)
    updated = update_builds(store, name, read_decisions(store.get_reviews_path(name)), until=parent_date)
    return updated.get(parent_date) or store.load_build(parent_id)


def check_history(benchmark: Benchmark, store: Store, as_of: date, *, is_named: bool) -> None:
    """Raise, before retrieval, the errors that the benchmark's history would cause after it.

    Unless the user chose the name (`is_named`), most questions must be those of the snapshots that have that name.
    """
    name = benchmark.info.name
    ids = to_string_array(*(question.id for question in benchmark.questions))
    parent_id = store.find_parent_id(name, as_of)
    history = store.load_build(parent_id) if parent_id else None
    if history is None:
        with suppress(InputError):  # The refresh may be meant to repair this build.
            history = store.load_snapshot(name)
    if history and not is_named:
        shared_count = pc.sum(pc.is_in(ids, history.table["id"])).as_py()
        if 2 * shared_count <= min(len(ids), history.table.num_rows) - (shared_count > 1):
            raise InputError(
                f"{benchmark.info.source} shares {shared_count:,} of its {len(ids):,} questions with "
                f"{history.manifest.id}, which has the same name; give it another with --name, "
                f"or continue that history with --name {name}"
            )
    if decisions := [one for one in read_decisions(store.get_reviews_path(name)) if one.as_of <= as_of]:
        questions = to_string_array(*(question.question for question in benchmark.questions))
        resolve_decisions(decisions, ids, questions, parse_snapshot_date(parent_id) if parent_id else None)


def parse_store_ref(version: object) -> VersionRef | None:
    """None unless `version` has the form `NAME[@DATE[.HASH]]`."""
    with suppress(InputError):
        return parse_ref(version) if isinstance(version, str) else None
    return None


def _is_pinned(version: Version) -> bool:
    is_remote = isinstance(version, str) and version.startswith(HUB_PREFIX)
    ref = parse_store_ref(str(version).rstrip("/").rpartition("/")[2] if is_remote else version)
    return ref is not None and bool(ref.hash)


def _check_dates(decisions: list[Decision], latest_date: date) -> None:
    later = [decision for decision in decisions if decision.as_of > latest_date]
    for decision in later:
        if decision.schema_version is None:
            raise InputError(
                f"{decision.location}: as_of is {decision.as_of}, and the latest snapshot is of {latest_date}; "
                "set as_of to the date of the snapshot that the decision is on"
            )
    if later:
        print_notice(
            f"{len(later):,} of the decisions are on a date after the latest snapshot, {latest_date}, and are not "
            f"applied (first: {later[0].location}); run `dvc pull`, or refresh that date"
        )
