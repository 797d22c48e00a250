import threading
from contextlib import suppress

import pytest
import requests
from server_process import Server

import app
import classifier
from classifier import limits


@pytest.fixture
def client():
    return app.create_app("vending").server.test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
@pytest.mark.parametrize("path", ["/api/drafts/launch", "/_dash-update-component"])
def test_other_sites_are_refused(client, headers, path):
    assert client.post(path, json={}, headers=headers).status_code in (400, 403)
    assert "id" in client.post("/api/drafts/launch", headers={"Origin": "http://localhost"}).json


def test_pages_may_load_only_from_this_server(client):
    assert client.get("/explore").headers["Content-Security-Policy"].startswith("default-src 'self'")
    server = app.listen(app.create_app(), 0)
    assert server.effective_host == "127.0.0.1"
    server.close()


def test_an_example_is_a_name_and_never_a_path(client):
    assert "no example" in client.post("/api/drafts/example", json={"name": "../examples/vending"}).json["error"]


def test_a_file_past_the_limit_is_refused(client):
    assert "limit of 20 MB" in client.post("/api/drafts/file", data=b" " * (limits.STUDY_BYTES + 1)).json["error"]


def test_a_server_killed_amid_edits_and_saves_keeps_every_answered_edit_and_a_whole_file(tmp_path, vending):
    classifier.save(vending, path := tmp_path / "mine.toml")
    with Server(path) as server:
        draft = f"{server.address}/api/drafts/{requests.post(f'{server.address}/api/drafts/launch').json()['id']}"
        answered, enough = [], threading.Event()

        def edit_and_save():
            with suppress(requests.RequestException):
                for number in range(1, 10_000):
                    edit = {"op": "set_number", "path": ["classes", "Coin", "prior"], "value": 100 + number}
                    requests.post(
                        f"{draft}/edits", json={"tab": "t", "edits": [{"number": number, "base": 0, "edit": edit}]}
                    )
                    answered.append(100 + number)
                    requests.post(f"{draft}/save")
                    if number == 25:
                        enough.set()

        (editing := threading.Thread(target=edit_and_save)).start()
        assert enough.wait(120)
        server.kill()
        editing.join()
        assert classifier.load(path).classes[0].prior >= answered[-2]
        server.start()
        assert requests.post(f"{draft}/save").json() == {"notice": "Saved to mine.toml."}
        assert classifier.load(path).classes[0].prior >= answered[-1]
