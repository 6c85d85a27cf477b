"""What people's scripts really do must work when confined."""

import os
import py_compile
import shutil
import subprocess

import pytest

from tests.sandbox.conftest import available

FILE_WORK = """
    import errno, os, pathlib, shutil, sqlite3, stat, tarfile, tempfile
    def failure(action, *args):
        try:
            action(*args)
        except OSError as error:
            return errno.errorcode[error.errno]
    os.umask(0o027)
    os.makedirs("out/deep")
    pathlib.Path("out/deep/a.txt").write_text("one")
    with open("out/deep/a.txt", "a") as file:
        file.write(" two")
    print(oct(os.stat("out").st_mode), oct(os.stat("out/deep/a.txt").st_mode))
    os.rename("out/deep/a.txt", "b.txt")
    os.rename("b.txt", "api/b.txt")
    shutil.copy2("api/b.txt", "c.txt")
    os.symlink("c.txt", "soft")
    os.link("c.txt", "hard")
    os.truncate("soft", 5)
    os.chmod("soft", 0o755)
    with open("hard") as file:
        os.fchmod(file.fileno(), 0o700)
        print(file.read(), oct(os.stat("c.txt").st_mode), os.get_inheritable(file.fileno()))
    os.chmod("hard", 0o600, follow_symlinks=False) if os.chmod in os.supports_follow_symlinks else 0
    os.utime("soft", (1, 2))
    os.utime("soft", (3, 4), follow_symlinks=False)
    os.utime(os.open("api", os.O_RDONLY), (5, 6))
    pathlib.Path("api/b.txt").touch()
    print(os.stat("soft").st_mtime, os.lstat("soft").st_mtime, os.stat("api").st_mtime)
    os.mkfifo("pipe")
    os.symlink("loop", "loop")
    print(failure(open, "absent"), failure(open, "absent/x", "w"), failure(open, "c.txt", "x"))
    print(failure(open, "loop"), failure(os.rmdir, "out"), failure(os.mkdir, "api"))
    print(failure(open, "x" * 5000), failure(open, "out", "w"), failure(os.chmod, "absent", 0))
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write("moved")
    shutil.move(file.name, "moved.txt")
    with tempfile.TemporaryFile(dir=".") as file, tempfile.TemporaryDirectory(dir=".") as folder:
        pathlib.Path(folder, "x").touch()
    database = sqlite3.connect("data.db")
    database.executescript("pragma journal_mode=wal; create table t(n); insert into t values (7)")
    print(database.execute("select n from t").fetchall())
    database.close()
    with tarfile.open("all.tar", "w") as archive:
        archive.add("moved.txt", "out/again.txt")
    with tarfile.open("all.tar") as archive:
        archive.extractall()
    print(open("out/again.txt").read())
    shutil.rmtree("out")
    print(sorted(os.listdir()))
"""
FILE_WORK_OUTPUT = """\
0o40750 0o100640
one t 0o100700 False
2.0 4.0 6.0
ENOENT ENOENT EEXIST
ELOOP ENOTEMPTY EEXIST
ENAMETOOLONG EISDIR ENOENT
[(7,)]
moved
['.env', '.git', 'all.tar', 'api', 'c.txt', 'data.db', 'hard', 'loop', 'moved.txt', 'pipe', \
'script.py', 'soft']
"""


@pytest.fixture
def project(site):
    """With these in it, tier B can't grant the workspace whole, and its broker does the work."""
    for name in (".env", ".git/config", "api/.env"):
        site.put(name, "x")
    return site


@pytest.mark.parametrize("tier", ["A", "B", "A1", "B1", "none"])
async def test_file_work_gives_the_same_result_under_every_tier(project, tier):
    assert await project.output(available(tier), FILE_WORK) == FILE_WORK_OUTPUT


async def test_pools_asyncio_threads_and_subprocesses_work(project, any_kernel):
    source = """
        import asyncio, getpass, mimetypes, multiprocessing, subprocess, sys, uuid
        from concurrent.futures import ThreadPoolExecutor
        async def main():
            child = await asyncio.create_subprocess_shell("echo shell", stdout=subprocess.PIPE)
            return (await child.communicate())[0], await asyncio.to_thread(abs, -3)
        if __name__ == "__main__":
            for method in (None, "spawn"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.map(abs, [-1, -2]))
            print(asyncio.run(main()), sum(ThreadPoolExecutor(80).map(abs, range(100))))
            subprocess.run(["python", "-c", "print('child')"], check=True)
            print(mimetypes.guess_type("a.csv")[0], bool(getpass.getuser()), "é€")
    """
    assert await project.output(any_kernel, source) == (
        "[1, 2]\n[1, 2]\n(b'shell\\n', 3) 4950\nchild\ntext/csv True é€\n"
    )


async def test_a_script_can_talk_to_itself_over_a_unix_socket(project, sandbox):
    if not sandbox.has_unix_sockets:
        pytest.skip("this kernel can't tell the script's Unix sockets from others")
    source = """
        import multiprocessing
        if __name__ == "__main__":
            with multiprocessing.Manager() as manager:
                print(manager.list([1, 2]))
    """
    assert await project.output(sandbox, source) == "[1, 2]\n"


async def test_tier_a_has_a_loopback_of_its_own(site):
    source = """
        import socket
        server = socket.create_server(("127.0.0.1", 0))
        socket.create_connection(("localhost", server.getsockname()[1])).send(b"hello")
        print(server.accept()[0].recv(5))
    """
    assert await site.output(available("A"), source) == "b'hello'\n"


async def test_unittest_and_pytest_work_inside_an_outer_project_and_leave_no_litter(site, sandbox):
    site.put("../pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--no-such-option'")
    site.put("../conftest.py", "raise SystemExit('outside')")
    site.put("pkg/sums.py", "def add(a, b): return a + b")
    site.put(
        "test_sums.py",
        """
        import unittest
        from pkg.sums import add
        class Sums(unittest.TestCase):
            def test_add(self): self.assertEqual(add(1, 2), 3)
        def test_files(tmp_path): (tmp_path / "a").touch()
        """,
    )
    source = """
        import os, unittest, pytest
        unittest.main("test_sums", exit=False)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        raise SystemExit(pytest.main(["-q"]))
    """
    result = await site.run(sandbox, source)
    assert "Ran 1 test" in result.stderr
    assert "2 passed in" in result.stdout
    left = {str(path.relative_to(site.workspace)) for path in site.workspace.rglob("*")}
    assert left == {"pkg", "pkg/sums.py", "script.py", "test_sums.py"}


@pytest.mark.slow
async def test_numpy_works_and_a_plot_is_saved(project, sandbox):
    source = """
        import matplotlib.pyplot as plt, numpy as np
        print(np.linalg.det(np.eye(3) * 2).round())
        plt.plot([1, 4, 9])
        plt.savefig("plot.png")
    """
    result = await project.run(sandbox, source)
    assert (result.stdout, result.exit_code) == ("8.0\n", 0), result.text
    assert "rror" not in result.stderr
    assert (project.workspace / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert list(project.home.glob("script-cache/*/fontlist*"))


@pytest.mark.skipif(not shutil.which("git", path="/usr/bin"), reason="needs git")
async def test_git_can_report_on_the_workspace(site, sandbox):
    subprocess.run(["git", "init", "-q", site.workspace], check=True)
    source = "import subprocess; subprocess.run(['git', 'status', '--short'], check=True)"
    assert await site.output(sandbox, source) == "?? script.py\n"


async def test_shell_tools_keep_a_files_mode(project, sandbox):
    project.put("a.sh", "one").chmod(0o754)
    source = "import os; os.system('cp -p a.sh b.sh && sed -i s/one/two/ b.sh && cat b.sh')"
    assert (await project.run(sandbox, source)).text == "STDOUT:\ntwo"
    assert (project.workspace / "b.sh").stat().st_mode & 0o777 == 0o754


async def test_an_edit_in_the_second_of_the_last_compile_is_seen(site, any_tier):
    module = site.put("rates.py", "RATE = 1")
    os.utime(module, (1000.1, 1000.1))
    timestamped = py_compile.PycInvalidationMode.TIMESTAMP
    os.utime(py_compile.compile(module, invalidation_mode=timestamped), (1000.2, 1000.2))
    site.put("rates.py", "RATE = 2")
    os.utime(module, (1000.3, 1000.3))
    assert await site.output(any_tier, "import rates; print(rates.RATE)") == "2\n"


async def test_a_workspace_reached_by_a_link_with_odd_characters_works(site, sandbox):
    odd = site.root / os.fsdecode(b"my 'files' $x, \xff\n")
    site.workspace.rename(odd)
    site.workspace.symlink_to(odd)
    site.put("a b/.env", "x")
    assert await site.output(sandbox, "print(open('new', 'w').write('abc'))") == "3\n"


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
async def test_root_can_work_in_a_folder_that_another_user_owns(project, sandbox):
    os.chown(project.workspace, 12345, 12345)
    project.workspace.chmod(0o700)
    assert await project.output(sandbox, "print(open('new', 'w').write('abc'))") == "3\n"
