"""Keeping all workspaces' snapshots under one cap, by dropping the least recently used contents."""

import math
import time
from collections import Counter
from contextlib import suppress

from tallystick.workspace.lock import locked_if_free
from tallystick.workspace.states import digests
from tallystick.workspace.store import Limits, Record, Store
from tallystick.workspace.tree import Tree, digests_in

_CHECK_EVERY_SECONDS = 60
_PRUNE_TO = 0.8


def prune_if_over_cap(own: Store, limits: Limits, *, spare_since: int) -> None:
    """Call this with `own`'s lock held, after adding to it. Other stores in use are skipped."""
    added = own.count_added()
    if not added or not _is_due(own, urgent=added * 100 >= limits.store_bytes):
        return
    stores = [Store(folder) for folder in own.folder.parent.iterdir() if folder.is_dir()]
    if sum(store.read("usage", int) or 0 for store in stores) <= limits.store_bytes:
        return
    cutoff = min(_cutoff(stores, limits), spare_since - 1)
    for store in stores:
        if store.folder == own.folder:
            collect_garbage(store, cutoff)
            continue
        with locked_if_free(store.folder) as is_ours:
            if is_ours and not store.has_open_call:
                collect_garbage(store, cutoff)


def collect_garbage(store: Store, cutoff: float = 0) -> None:
    """Drop the contents that nothing newer than `cutoff` refers to. Needs the store's lock."""
    with suppress(FileNotFoundError):
        if (store.folder / "tree").stat().st_mtime_ns <= cutoff:
            store.remove("tree")
    last_used = _last_used(store)
    usage = 0
    for digest, size in store.objects().items():
        if last_used.get(digest, 0) <= cutoff:
            store.discard(digest)
        else:
            usage += size
    store.write_using_reserve("usage", usage)


def _is_due(own: Store, *, urgent: bool) -> bool:
    marker = own.folder.parent / "checked"
    with suppress(FileNotFoundError):
        if not urgent and abs(time.time() - marker.stat().st_mtime) < _CHECK_EVERY_SECONDS:
            return False
    marker.touch(0o600)
    return True


def _cutoff(stores: list[Store], limits: Limits) -> float:
    by_time: Counter[int] = Counter()
    for store in stores:
        last_used = _last_used(store)
        for digest, size in store.objects().items():
            by_time[last_used.get(digest, 0)] += size
    excess = by_time.total() - limits.store_bytes * _PRUNE_TO
    cutoff = -math.inf
    for moment, size in sorted(by_time.items()):
        if excess <= 0:
            break
        cutoff, excess = moment, excess - size
    return cutoff


def _last_used(store: Store) -> dict[str, int]:
    last_used: dict[str, int] = {}
    for path in [store.folder / "tree", *store.folder.glob("runs/*/*")]:
        with suppress(FileNotFoundError):
            moment = path.stat().st_mtime_ns
            if path.name == "tree":
                used = digests_in(store.read("tree", Tree) or {})
            else:
                record = store.read(str(path.relative_to(store.folder)), Record)
                used = digests(record.outcome.changes if record else ())
            for digest in used:
                last_used[digest] = max(moment, last_used.get(digest, 0))
    return last_used
