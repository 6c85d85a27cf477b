"""Listing, uploading and downloading."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from urllib.parse import quote, unquote

from tallystick.server.limits import MAX_LISTED_FILES
from tests.doubles.gemini import call
from tests.server.serving import KEY, eventually

NAMES = [
    "plain.csv",
    "Ann's report (final) 100%.txt",
    'a "quoted"; name?#.txt',
    "<img src=x onerror=alert(1)>.html",
    "données/报告 😀.csv",
    "back\\slash",
    "two\r\nlines",
    "plain.csv\n",
    ".env.example",
]


def route(path):
    return f"/agent/workspace/{quote(path)}"


def listed(client, **params):
    return [file["path"] for file in client.get("/agent/workspace", params=params).json()["files"]]


def test_any_name_and_any_bytes_come_back_as_they_went(client, folder):
    for name in NAMES:
        content = name.encode() + bytes(range(256)) * 2000
        created = client.put(route(name), content=content)
        assert created.status_code == 201, name
        assert created.json() == {"path": name, "size": len(content), "is_dir": False}
        fetched = client.get(route(name))
        assert fetched.content == (folder / name).read_bytes() == content
        assert fetched.headers["content-type"] == "application/octet-stream"
        disposition, base = fetched.headers["content-disposition"], name.split("/")[-1]
        assert disposition.startswith('attachment; filename="') and disposition.count('"') == 2
        assert disposition.endswith(f'"{base}"') or unquote(disposition).endswith(f"''{base}")
    assert listed(client) == sorted([*NAMES, "données"])


def test_an_upload_replaces_a_file_and_may_be_empty(client, folder):
    (folder / "run.sh").write_text("old")
    (folder / "run.sh").chmod(0o750)
    assert client.put(route("run.sh"), content=b"").status_code == 200
    assert client.get(route("run.sh")).content == b""
    assert (folder / "run.sh").stat().st_mode & 0o777 == 0o750


def test_a_listing_is_of_everything_or_of_one_folder(client, folder):
    for path in ("a/b/c.txt", "top.txt", ".git/config"):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("x")
    (folder / "a/loop").symlink_to("..")
    (folder / "broken").symlink_to("nowhere")
    assert listed(client) == [".git", "a", "a/b", "a/b/c.txt", "a/loop", "top.txt"]
    assert listed(client, directory=".") == [".git", "a", "top.txt"]
    assert listed(client, directory="a/b") == ["a/b/c.txt"]
    for directory in ("missing", "top.txt"):
        assert client.get("/agent/workspace", params={"directory": directory}).status_code == 404


def test_a_name_that_is_not_utf8_can_be_fetched_as_it_is_listed(client, folder):
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("x")
    (name,) = listed(client)
    assert client.get(route(name)).text == "x"


def test_a_long_listing_says_that_it_is_cut(client, folder):
    (folder / "many").mkdir()
    for n in range(MAX_LISTED_FILES):
        (folder / "many" / str(n)).touch()
    whole = client.get("/agent/workspace").json()
    assert whole["truncated"] and len(whole["files"]) == MAX_LISTED_FILES
    assert not client.get("/agent/workspace", params={"directory": "many"}).json()["truncated"]


def test_paths_are_confined_as_the_tools_are(client, folder):
    outside = folder.parent / "outside.txt"
    outside.write_text("private")
    (folder / "link").symlink_to(outside)
    (folder / ".env").write_text("SECRET=1")
    for path in ("%2e%2e/outside.txt", "a/..%2f..%2foutside.txt", str(outside), "link"):
        for method in ("GET", "PUT"):
            response = client.request(method, f"/agent/workspace/{path}", content=b"x")
            assert (response.status_code, response.json()) == (400, {"detail": "Invalid file path"})
    for method, path, cause in [
        ("GET", ".env", "may hold secrets"),
        ("PUT", ".env", "may hold secrets"),
        ("PUT", ".git/hooks/pre-commit", "read-only"),
        ("GET", "a\0b", "not a valid path"),
        ("PUT", "folder/", "needs a file's name"),
        ("PUT", "", "needs a file's name"),
        ("PUT", "x" * 300, "too long"),
    ]:
        response = client.request(method, route(path), content=b"x")
        assert response.status_code == 400 and cause in response.json()["detail"]
    assert outside.read_text() == "private" and listed(client) == [".env"]


def test_what_is_not_a_file(client, folder):
    (folder / "sub").mkdir()
    (folder / "file").touch()
    os.mkfifo(folder / "pipe")
    for path in ("missing", "sub", "pipe", "file/below", ""):
        response = client.get(route(path))
        assert (response.status_code, response.json()) == (404, {"detail": "File not found"})
    for path, status in (("sub", 409), ("pipe", 409), ("file/below", 400)):
        assert client.put(route(path), content=b"x").status_code == status


def test_a_form_is_not_mistaken_for_the_file(client, folder):
    response = client.put(route("a.csv"), files={"file": ("a.csv", b"1,2")})
    assert response.status_code == 415 and not list(folder.iterdir())


def test_an_upload_that_stalls_or_breaks_off_blocks_nothing_and_leaves_nothing(
    client, gemini, folder
):
    (folder / "a.txt").write_text("kept")
    head = f"PUT /agent/workspace/a.txt HTTP/1.1\r\nHost: x\r\nX-API-Key: {KEY}\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(f"{head}Content-Length: 100\r\n\r\nhalf".encode())
        gemini.script(call("write_file", file_path="b.txt", content="b"), "Done.")
        assert client.run()["changes"] == [{"path": "b.txt", "kind": "created"}]
    eventually(lambda: 'status="499"' in client.get("/metrics").text)
    assert sorted(os.listdir(folder)) == ["a.txt", "b.txt"]
    assert (folder / "a.txt").read_text() == "kept"


def test_an_upload_waits_for_a_script_so_that_undo_does_not_take_it(client, gemini, folder):
    (folder / "wait.py").write_text(
        "import os, time\nopen('began', 'w').close()\n"
        "while os.path.exists('hold'): time.sleep(0.02)\n"
    )
    (folder / "hold").touch()
    gemini.script(call("run_python_file", file_path="wait.py"), "Done.")
    run_id = client.start()
    eventually((folder / "began").exists)
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(client.put, route("mine.txt"), content=b"mine")
        assert not wait([upload], timeout=0.3).done
        (folder / "hold").unlink()
        assert upload.result().status_code == 201
    assert "mine.txt" not in str(client.ending(run_id)["changes"])
    client.post(f"/runs/{run_id}/undo")
    assert (folder / "mine.txt").exists() and not (folder / "began").exists()
