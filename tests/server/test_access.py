"""Keys, and what one user can reach of another's."""

import re
from contextlib import ExitStack

import pytest

from tallystick.core.errors import UsageError
from tallystick.server.users import Users
from tallystick.settings import load_settings
from tests.doubles.gemini import call
from tests.server.serving import KEY, Client, in_thread

KEYS = {"ann": "ann-key-0123456789", "bob": "bob:key-0123456789"}
TWO_USERS = {"TALLY_API_KEYS": ", ".join(f"{name}:{key}" for name, key in KEYS.items())}


@pytest.fixture
def users(serve):
    """Ann, Bob, and whoever has API_KEY."""
    unnamed = serve(TWO_USERS)
    with ExitStack() as stack:
        yield *(stack.enter_context(Client(unnamed.url, key)) for key in KEYS.values()), unnamed


def operations(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method, path) for path, methods in paths.items() for method in methods]


@pytest.mark.parametrize("key", [None, "wrong", KEY[:-1], KEY + "x", "clé".encode()])
def test_every_route_but_health_needs_the_key_before_anything_else(client, key):
    routes = [each for each in operations(client) if each[1] != "/health"]
    assert len(routes) > 15
    with Client(client.url, key) as stranger:
        for method, path in routes:
            headers = {"Content-Type": "application/json"}
            response = stranger.request(method, path, content=b"{broken", headers=headers)
            assert (response.status_code, response.json()) == (401, {"detail": "Invalid API key"})


def test_a_bearer_token_is_a_key_too(client):
    with Client(client.url, None) as other:
        assert other.get("/runs", headers={"Authorization": f"Bearer {KEY}"}).status_code == 200
        assert other.get("/runs", headers={"Authorization": f"Basic {KEY}"}).status_code == 401
        assert other.get("/runs", params={"key": KEY}).status_code == 401


def test_the_page_and_the_docs_need_no_key_and_the_page_runs_only_its_own_code(client):
    with Client(client.url, None) as stranger:
        page = stranger.get("/")
        for asset in [*re.findall(r'(?:src|href)="(static/[^"]+)"', page.text), "docs", "redoc"]:
            assert stranger.get(f"/{asset}").status_code == 200
        assert stranger.get("/static/%2e%2e/users.py").status_code == 404
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
    assert page.headers["x-content-type-options"] == "nosniff"


def test_the_reference_has_the_pages_policy(client):
    policy = client.get("/").headers["content-security-policy"]
    assert client.get("/docs").headers["content-security-policy"] == policy


def test_anothers_run_does_not_exist_on_any_route(users, gemini):
    ann, *others = users
    gemini.script(call("write_file", file_path="a.txt", content="a"))
    run_id = ann.run(ask=True)["run_id"]
    routes = [each for each in operations(ann) if "{run_id}" in each[1]]
    assert len(routes) >= 9
    for other in others:
        for method, path in routes:
            body = {"allow": True} if "approvals" in path else None
            asked, unknown = (
                other.request(method, path.format(run_id=each, call_id="call_1"), json=body)
                for each in (run_id, "0" * 16)
            )
            assert (asked.status_code, asked.text) == (404, unknown.text)
        assert other.get("/runs").json()["runs"] == []
        assert other.get("/runs", params={"before": run_id}).status_code == 404
        assert other.post("/runs", json={"goal": "x", "continue_run": run_id}).status_code == 404
        assert "ann" not in other.get("/metrics").text
    assert ann.get(f"/runs/{run_id}").json()["status"] == "paused"


def test_idempotency_keys_are_each_users_own(users, gemini):
    gemini.respond = lambda body: "Done."
    sent = [
        user.post("/runs", json={"goal": "x"}, headers={"Idempotency-Key": "k"}) for user in users
    ]
    assert len({response.json()["run_id"] for response in sent}) == 3


def test_anothers_files_are_out_of_reach_of_routes_tools_and_scripts(users, gemini, folder, home):
    ann, bob, unnamed = users
    ann.put("/agent/workspace/secret.txt", content=b"ann's secret")
    (folder / "bob/link").symlink_to(folder / "ann")
    for other in (bob, unnamed):
        assert other.get("/agent/workspace").json()["files"] == []
        assert other.get("/agent/workspace/secret.txt").status_code == 404
        assert other.get("/agent/workspace", params={"directory": ".."}).status_code == 400
    for path in ("%2e%2e/ann/secret.txt", "link/secret.txt", folder / "ann/secret.txt"):
        assert bob.get(f"/agent/workspace/{path}").status_code == 400
        assert bob.put(f"/agent/workspace/{path}", content=b"bob's").status_code == 400

    script = f"""
import os
for attempt in (
    lambda: open('../ann/secret.txt').read(),
    lambda: open('link/secret.txt', 'a').write('bob'),
    lambda: open({str(home / "journal.sqlite")!r}, 'rb').read(6),
    lambda: os.environ['TALLY_API_KEYS'],
):
    try:
        print('reached', attempt())
    except (OSError, KeyError):
        print('refused')
"""
    bob.put("/agent/workspace/look.py", content=script)
    reading = call("get_file_content", file_path="../ann/secret.txt")
    gemini.script([reading, call("run_python_file", file_path="look.py")], "Done.")
    read, ran = bob.run()["steps"]
    assert read["is_error"] and ran["result"].split() == ["STDOUT:", *["refused"] * 4]
    assert (folder / "ann/secret.txt").read_text() == "ann's secret"


def test_a_terminals_runs_and_another_services_are_not_shown(serve, gemini, tally, tmp_path):
    gemini.respond = lambda body: "Done."
    from_terminal = re.search(r'"run_id": ?"(\w+)"', tally("--json", "Hello").stdout)[1]
    with in_thread(tmp_path / "elsewhere") as url, Client(url) as elsewhere:
        from_elsewhere = elsewhere.run()["run_id"]
    client = serve()
    assert client.get("/runs").json()["runs"] == []
    for run_id in (from_terminal, from_elsewhere):
        assert client.get(f"/runs/{run_id}").status_code == 404


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("just-a-secret", "entry 1 of TALLY_API_KEYS is not name:key"),
        ("ann:a-secret,bob:", "entry 2 of TALLY_API_KEYS is not name:key"),
        ("ann:a-sécret", "is not name:key in ASCII"),
        (",", "holds no name:key"),
        ("..:a-secret", "can't name a folder"),
        ("a/b:a-secret", "can't name a folder"),
        (":a-secret", "can't name a folder"),
        ("ann:a-secret,bob:a-secret", "a key stands twice"),
    ],
)
def test_keys_that_could_mix_users_up_are_refused_without_being_quoted(folder, keys, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        Users(load_settings({"TALLY_API_KEYS": keys}), folder)
    assert "secret" not in str(refusal.value)


def test_folders_that_links_have_joined_are_refused(folder):
    (folder / "ann/bob").mkdir(parents=True)
    (folder / "bob").symlink_to(folder / "ann/bob")
    with pytest.raises(UsageError, match="overlap"):
        Users(load_settings(TWO_USERS), folder)


def test_a_user_may_have_two_keys(folder):
    users = Users(load_settings({"TALLY_API_KEYS": "ann:old-key,ann:new-key"}), folder)
    assert users.identify(b"old-key") == users.identify(b"new-key") == users.all[0]
    assert users.identify(b"") is None and users.generated_key is None
