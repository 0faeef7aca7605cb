"""Download published snapshots into the local cache."""

from contextlib import suppress
from pathlib import Path

from regold.errors import InputError, ServiceError
from regold.snapshots.files import get_manifest_path, read_manifest, read_snapshot, write_snapshot
from regold.snapshots.format import CorruptFileError, Snapshot
from regold.snapshots.names import HASH_LENGTH, VersionRef, parse_ref
from regold.storage.files import get_cache_directory
lazy from regold.snapshots.hub import Release, Repository

HUB_PREFIX = "hf://"


def fetch_snapshot(version: str) -> tuple[Path, Snapshot]:
    """Return the cached file and snapshot of `version`. Only a full id is served without a request to the Hub."""
    repository, ref = parse_hub_version(version)
    cache = get_cache_directory() / "hub" / repository.name
    if len(ref.hash) == HASH_LENGTH and (cache_entry := _read_cached_snapshot(cache, str(ref))):
        return cache_entry
    try:
        with repository.open_session(f"cannot fetch {version}"):
            head, _ = repository.list_refs()
            releases = {release.id: release for release in _read_releases(repository, ref, head)}
            snapshot_id = ref.resolve_id(list(releases), repository.name)
            if cache_entry := _read_cached_snapshot(cache, snapshot_id):
                return cache_entry
            snapshot = repository.download_snapshot(releases[snapshot_id], head)
    except ServiceError as error:
        if others := sorted(cache.glob(f"{ref}*.parquet" if ref.as_of else f"{ref}@*.parquet")):
            cached = f"{HUB_PREFIX}{repository.name}/{others[-1].stem}"
            raise ServiceError(f"{error}. It may have a later build; to use a cached one, ask for {cached}") from error
        raise
    write_snapshot(snapshot, path := cache / f"{snapshot_id}.parquet")
    return path, snapshot


def list_releases(version: str) -> list[Release]:
    """Return every release of the version's benchmark, oldest date first."""
    repository, ref = parse_hub_version(version)
    with repository.open_session(f"cannot list {version}"):
        return _read_releases(repository, ref, repository.list_refs()[0])


def _read_releases(repository: Repository, ref: VersionRef, head: str | None) -> list[Release]:
    if releases := repository.read_index(ref.name, head).sort_by_date():
        return releases
    raise InputError(f"no snapshot {ref} in {repository.name}; {repository.get_url('main')} lists its benchmarks")


def _read_cached_snapshot(cache: Path, snapshot_id: str) -> tuple[Path, Snapshot] | None:
    path = cache / f"{snapshot_id}.parquet"
    with suppress(CorruptFileError, FileNotFoundError):
        snapshot = read_snapshot(path, read_manifest(get_manifest_path(path)))
        if snapshot.manifest.id == snapshot_id:
            return path, snapshot
    return None


def parse_hub_version(version: str) -> tuple[Repository, VersionRef]:
    parts = version.removeprefix(HUB_PREFIX).rstrip("/").split("/")
    parts = parts[1:] if len(parts) == 4 and parts[0] == "datasets" else parts
    if not version.startswith(HUB_PREFIX) or len(parts) != 3:
        raise InputError(f"{version[:120]!r} is not a version on the Hub; write hf://OWNER/REPO/NAME[@DATE]")
    return Repository("/".join(parts[:2])), parse_ref(parts[2])
