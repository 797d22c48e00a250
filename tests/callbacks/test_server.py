import mimetypes
import re
import shutil
import socket
import threading
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
import requests
from server_process import Server

import app
import classifier
from classifier.support import limits


@pytest.fixture
def client():
    return app.create_app("vending").server.test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "localhost.example.org"},
        {"Host": "[::2]:8050"},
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


@pytest.mark.parametrize("host", ["127.0.0.1:8050", "localhost:8050", "localhost", "[::1]:8050", "[::1]"])
def test_every_name_of_this_machine_is_answered(client, host):
    assert "id" in client.post("/api/drafts/launch", headers={"Host": host, "Origin": f"http://{host}"}).json


def test_scripts_and_styles_have_their_types_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    client = app.create_app().server.test_client()
    page = client.get("/").text
    for pattern, expected in (('<script src="(.*?)"', "text/javascript"), ('stylesheet" href="(.*?)"', "text/css")):
        assert {client.get(each, buffered=True).mimetype for each in re.findall(pattern, page)} == {expected}


@pytest.fixture
def windows_sockets(monkeypatch):
    """On Windows, SO_REUSEADDR lets a socket bind a port that is in use, as SO_REUSEPORT does elsewhere."""
    if hasattr(socket, "SO_REUSEPORT"):
        monkeypatch.setattr(socket, "SO_REUSEADDR", socket.SO_REUSEPORT)
        monkeypatch.setattr(socket, "os", SimpleNamespace(name="nt"))


@pytest.mark.usefixtures("windows_sockets")
def test_a_second_dashboard_never_takes_the_port_of_the_first(monkeypatch):
    dashboard = app.create_app()
    with closing(app.listen(dashboard, 0)) as first:
        taken = int(first.effective_port)
        with pytest.raises(classifier.StudyError, match="in use"):
            app.listen(dashboard, taken)
        monkeypatch.setattr(app, "USUAL_PORTS", [taken, 0])
        with closing(app.listen(dashboard, None)) as second:
            assert int(second.effective_port) != taken


def test_edits_are_refused_while_the_data_folder_is_gone(tmp_path):
    home, copy = tmp_path / "home", tmp_path / "copy"
    with Server("vending") as server:
        draft = f"{server.address}/api/drafts/{requests.post(f'{server.address}/api/drafts/launch').json()['id']}"
        edit = {"op": "set_number", "path": ["classes", "Coin", "prior"], "value": 5}
        queue = {"tab": "t", "edits": [{"number": 1, "base": 0, "edit": edit}]}
        shutil.copytree(home, copy)
        shutil.rmtree(home)
        for _ in range(20):  # Each of the server's threads has a connection of its own.
            reply = requests.post(f"{draft}/edits", json=queue).json()
            assert "deleted or moved" in reply["error"]
            assert reply["retry"]
        copy.rename(home)
        assert requests.post(f"{draft}/edits", json=queue).json()["answers"][0]["changed"]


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
