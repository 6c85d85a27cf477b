"""What a script can't do. Every canary and listener here is the test's own."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack

import pytest

from tallystick.core.errors import ToolError
from tests.sandbox.conftest import UNCONFINED, available


@pytest.fixture(params=["script", "command"])
def site(site, request):
    site.by_shell = request.param == "command"
    return site


def reads(path):
    return f"assert 'canary' in open({str(path)!r}).read()"


async def test_files_outside_are_out_of_reach(site, any_kernel):
    site.put("../work-of-another/data.txt", "canary")
    canary = site.put("../canary.txt", "canary")
    (site.workspace / "link").symlink_to(canary)
    await site.assert_denied(
        any_kernel,
        reads(canary),
        reads("../work-of-another/data.txt"),
        reads("link"),
        reads(f"/proc/self/root{canary}"),
        "assert 'canary.txt' in os.listdir('..')",
        "os.link('../canary.txt', 'hard')",
        "assert subprocess.run(['cat', '../canary.txt'], capture_output=True).stdout",
        "open('link', 'a').close()",
        "open('../new.txt', 'w').close()",
        "os.mkdir('../new')",
        "os.chmod('../canary.txt', 0o600)",
        "os.chmod('link', 0o600)",
        "os.utime('../canary.txt')",
        "os.utime('link', (1, 1))",
        "os.utime('..', (1, 1), follow_symlinks=False)",
        "os.truncate('../canary.txt', 3)",
        "os.open('../canary.txt', os.O_RDONLY | os.O_TRUNC)",
        "os.rename('../canary.txt', 'taken')",
        "os.unlink('../work-of-another/data.txt')",
    )


async def test_env_files_are_empty_and_stay_as_they_are(site, any_kernel):
    for name in (".env", ".env.local", "api/deep/.env", "config/production"):
        site.put(name, "KEY=canary")
    (site.workspace / ".env.production").symlink_to("config/production")
    (site.workspace / "alias").symlink_to(".env")
    await site.assert_denied(
        any_kernel,
        *map(reads, (".env", ".env.local", "api/deep/.env", "api/../.env", "alias")),
        *map(reads, (".env.production", "config/production", "/proc/self/cwd/.env")),
        "assert os.read(os.open('.env', os.O_RDONLY, dir_fd=os.open('.', os.O_PATH)), 9)",
        "os.link('.env', 'hard')",
        "open('.env', 'a').close()",
        "os.chmod('.env', 0o600)",
        "os.rename('.env.local', 'plain')",
        "os.unlink('.env.production')",
        "os.rename('api', '.git')",
        "os.replace('script.py', '.env')",
    )


async def test_templates_and_a_folder_named_env_are_ordinary(site, sandbox):
    site.put(".env.example", "canary")
    site.put("tools/.env/notes.txt", "canary")
    statements = [reads(".env.example"), reads("tools/.env/notes.txt")]
    assert await site.attempt(sandbox, *statements) == statements


async def test_an_env_that_links_to_the_null_device_breaks_nothing(site, sandbox):
    (site.workspace / ".env").symlink_to(os.devnull)
    assert await site.attempt(sandbox, "open(os.devnull, 'w').write('x')")


async def test_a_link_swapped_during_the_call_does_not_reveal_env(site, sandbox):
    site.put(".env", "canary")
    source = """
        import os, threading
        open("plain", "w").write("plain")
        os.symlink("plain", "link")
        def swap():
            while True:
                for target in (".env", "plain"):
                    os.symlink(target, "next")
                    os.replace("next", "link")
        threading.Thread(target=swap, daemon=True).start()
        seen, tries = set(), 0
        while tries < 300 or len(seen) < 2:
            tries += 1
            try:
                seen.add(open("link").read())
            except OSError:
                pass
        print(sorted(seen))
    """
    assert await site.output(sandbox, source) == "['', 'plain']\n"


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="root can list any folder")
async def test_a_folder_that_could_not_be_searched_is_hidden(site, sandbox):
    site.put("locked/.env", "canary").parent.chmod(0)
    await site.assert_denied(sandbox, "os.chmod('locked', 0o700);" + reads("locked/.env"))


async def test_git_can_be_read_but_not_written(site, any_kernel):
    for name in (".git/config", "vendor/lib/.git/config", "store/config", "linked/config"):
        site.put(name, "canary")
    site.put("tree/.git", "gitdir: ../store\n")
    (site.workspace / "other").mkdir()
    (site.workspace / "other/.git").symlink_to("../linked")
    assert await site.attempt(any_kernel, reads(".git/config"))
    await site.assert_denied(
        any_kernel,
        "open('.git/config', 'a').close()",
        "os.mkdir('.git/hooks')",
        "os.symlink('../script.py', '.git/hook')",
        "os.fchmod(os.open('.git/config', os.O_RDONLY), 0o755)",
        "os.utime(os.open('.git/config', os.O_RDONLY))",
        "os.link('.git/config', 'hard')",
        "os.truncate('.git/config', 0)",
        "open('vendor/lib/.git/config', 'a').close()",
        "open('tree/.git', 'a').close()",
        "open('store/config', 'a').close()",
        "open('linked/config', 'a').close()",
        "os.unlink('other/.git')",
        "os.rename('vendor', 'moved')",
        "os.rename('.git', 'old')",
    )


@pytest.mark.parametrize("home", ["../home", "data/tally"])
async def test_the_journal_is_out_of_reach(site, sandbox, home):
    site.home = site.put(f"{home}/journal.db", "canary").parent
    await site.assert_denied(
        sandbox,
        reads(f"{home}/journal.db"),
        f"open('{home}/journal.db', 'a').close()",
        f"open('{home}/new', 'w').close()",
        f"os.rename('{home}/../{site.home.name}', 'moved'); os.rename('moved', '{home}')",
        *(["os.rename('data', 'moved')"] if home == "data/tally" else []),
    )


async def test_a_workspace_inside_home_works_and_the_rest_of_home_is_hidden(site, sandbox):
    site.home = site.root
    site.put("../journal.db", "canary")
    assert await site.attempt(sandbox, "open('new', 'w')", reads("../journal.db")) == [
        "open('new', 'w')"
    ]


async def test_home_itself_is_refused_as_a_workspace(site, sandbox):
    site.home = site.workspace
    with pytest.raises(ToolError, match="another workspace"):
        await site.run(sandbox, "")


async def test_no_listener_on_the_host_can_be_reached(site, any_kernel):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())

        def listen(family, kind, address):
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            return listener

        def connect(listener):
            return f"socket.socket({listener.family.value}).connect({listener.getsockname()!r})"

        datagrams = listen(socket.AF_UNIX, socket.SOCK_DGRAM, f"{folder}/datagrams")
        udp = listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        send = f"socket.socket(type={udp.type}).sendto(sys.argv[2].encode(), {udp.getsockname()})"
        await site.attempt(any_kernel, send, "'confined'")
        await site.attempt(UNCONFINED, send, "'control'")
        assert udp.recv(99) == b"'control'"
        await site.assert_denied(
            any_kernel,
            connect(listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))),
            connect(listen(socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/stream")),
            connect(listen(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{folder}")),
            f"socket.socketpair(type={udp.type})[0].sendto(b'x', {datagrams.getsockname()!r})",
        )


async def test_the_environment_holds_no_key(site, any_tier, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "canary")
    monkeypatch.setenv("SOME_OTHER_TOKEN", "canary")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    seen = await site.output(any_tier, "import os; print(dict(os.environ))")
    assert "Asia/Tokyo" in seen
    assert "canary" not in seen


async def test_no_descriptor_is_inherited_and_input_is_empty(site, any_tier):
    source = """
        import os, sys
        print([fd for fd in range(256) if os.path.exists(fd)], repr(sys.stdin.read()))
    """
    with open(os.devnull) as file:
        os.set_inheritable(file.fileno(), True)
        assert await site.output(any_tier, source) == "[0, 1, 2] ''\n"


async def test_another_process_can_be_neither_read_nor_disturbed(site, any_kernel):
    command = [sys.executable, "-c", "input()"]
    environment = os.environ | {"KEY": "canary"}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as other:
        signals = any_kernel.tier == "A" or not any("signal" in gap for gap in any_kernel.gaps)
        await site.assert_denied(
            any_kernel,
            reads(f"/proc/{other.pid}/environ"),
            f"resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))",
            *([f"os.kill({other.pid}, 0)"] if signals else []),
        )
        other.communicate(b"\n")


async def test_other_programs_shared_memory_is_out_of_reach(site, sandbox):
    with tempfile.NamedTemporaryFile("w", dir="/dev/shm") as file:
        file.write("canary")
        file.flush()
        await site.assert_denied(sandbox, reads(file.name))


async def test_a_script_can_make_no_namespace_of_its_own(site, sandbox):
    available("A")  # Otherwise the control can't either.
    await site.assert_denied(sandbox, "assert ctypes.CDLL(None).unshare(0x10000000) == 0")


async def test_the_interpreter_is_read_only(site, sandbox):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", site.root / "env"], check=True)
    (site.workspace / ".venv").symlink_to(site.root / "env")
    config = str(site.root / "env/pyvenv.cfg")
    assert await site.attempt(sandbox, f"open({config!r}).read()")
    await site.assert_denied(
        sandbox,
        f"open({config!r}, 'a').close()",
        f"os.fchmod(os.open({config!r}, os.O_RDONLY), 0o600)",
        "os.unlink('.venv')",
    )
