"""`diff`, `log` and `show`, on builds that have every recorded decision."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from regold.comparison import history
from regold.comparison.diff import diff as diff_versions
from regold.reviews.current import parse_store_ref, update_builds
from regold.reviews.decisions import read_decisions
from regold.snapshots.store import Store


def _update_store_first[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @wraps(function)
    def call_function(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        keywords: dict[str, Any] = options
        store = Store(keywords.get("store"))
        versions = [*arguments, *map(keywords.get, ("version", "name", "old", "new"))]
        names = {ref.name for ref in map(parse_store_ref, versions) if ref}
        for name in sorted(names if any(version is not None for version in versions) else store.list_names()):
            if decisions := read_decisions(store.get_reviews_path(name)):
                update_builds(store, name, decisions)
        return function(*arguments, **options)

    return call_function


diff = _update_store_first(diff_versions)
log = _update_store_first(history.log)
show = _update_store_first(history.show)
