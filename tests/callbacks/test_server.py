import pytest

import app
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
