"""What every journal must do."""

import pytest

from tallystick.core.errors import RunBusy, RunNotFound
from tallystick.core.events import ModelReplied, Options, RunResumed, RunStarted, RunStopped
from tallystick.core.messages import Call, Reply

OPTIONS = Options(model="m")


def started(workspace="/w", **fields):
    return RunStarted("Goal", workspace, OPTIONS, **fields)


async def test_events_come_back_whole_and_in_order(journal, open_journal):
    awkward = Call("t", {"z": "nul \0 \u2028 🙂 '; DROP", "a": 2**70, "m": [1.5, None]})
    events = [started(), ModelReplied(Reply(calls=(awkward,))), RunStopped("completed", "Done")]
    run_id = await journal.create(events[0])
    async with journal.claim(run_id) as lease:
        assert [(await lease.append(each)).seq for each in events[1:]] == [2, 3]
        await lease.check()
    other = await open_journal()
    entries = await other.entries(run_id)
    assert [(entry.seq, entry.event) for entry in entries] == list(enumerate(events, 1))
    assert list(entries[1].event.reply.calls[0].args) == ["z", "a", "m"]
    assert await other.entries(run_id, after=2) == entries[2:]
    assert await other.entries("missing") == []


async def test_a_run_has_one_driver_at_a_time(journal, open_journal):
    run_id, other = await journal.create(started()), await open_journal()
    async with journal.claim(run_id):
        for rival in (journal, other):
            with pytest.raises(RunBusy):
                await rival.claim(run_id).__aenter__()
            with pytest.raises(RunBusy):
                await rival.delete(run_id)
    async with other.claim(run_id) as lease:
        assert (await lease.append(RunStopped("failed"))).seq == 2
    with pytest.raises(RunNotFound):
        await journal.claim("missing").__aenter__()


async def test_runs_are_listed_newest_first_by_any_filter(journal):
    a = await journal.create(started("/one", owner="ann"))
    b = await journal.create(started("/two", parent=a))
    c = await journal.create(started("/one"))

    async def ids(**filters):
        return [row.id for row in await journal.runs(**filters)]

    assert await ids() == [c, b, a]
    assert await ids(workspace="/one") == [c, a]
    assert await ids(owner="ann") == [a]
    assert await ids(prefix=b[:10]) == await ids(prefix=b) == [b]
    assert await ids(prefix="%") == await ids(prefix="_") == []
    assert await ids(limit=2) + await ids(limit=2, before=b) == [c, b, a]
    assert (await journal.runs(prefix=b))[0].parent == a


async def test_a_runs_status_follows_its_events(journal):
    run_id = await journal.create(started())
    async with journal.claim(run_id) as lease:
        await lease.append(RunStopped("paused"))
        assert [row.id for row in await journal.runs(status="paused")] == [run_id]
        await lease.append(RunResumed(OPTIONS))
        assert [row.status for row in await journal.runs()] == ["running"]


async def test_an_idempotency_key_belongs_to_its_owner(journal):
    owners = ["ann", "ann", "bob", None, None]
    ids = [await journal.create(started(owner=each), idempotency_key="k") for each in owners]
    assert [ids.index(each) for each in ids] == [0, 0, 2, 3, 3]
    assert [row.id for row in await journal.runs(owner="bob", idempotency_key="k")] == [ids[2]]
    assert await journal.runs(idempotency_key="other") == []


async def test_odd_references_find_nothing(journal):
    run_id = await journal.create(started())
    assert await journal.entries("nul\0") == await journal.entries(run_id, after=2**62) == []
    assert await journal.runs(prefix="\0") == await journal.runs(before="'\0") == []
    with pytest.raises(RunNotFound):
        await journal.delete("\0")


async def test_a_deleted_run_is_gone(journal):
    kept, gone = await journal.create(started()), await journal.create(started())
    await journal.delete(gone)
    assert ([row.id for row in await journal.runs()], await journal.entries(gone)) == ([kept], [])
