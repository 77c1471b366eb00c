import json
import os
from contextlib import closing

import pytest

from support.world import suspect
from suspect_commits.scout import client, limits

from .server import Server
from .stand_in import TOKEN, StandIn

CONTRACT_FOLDER = os.environ.get("SCOUT_CONTRACT")  # set by `make scout-contract`


@pytest.fixture(scope="session")
def contract():
    if not CONTRACT_FOLDER:
        return None
    from .contract import Contract

    return Contract(CONTRACT_FOLDER)


@pytest.fixture(autouse=True)
def hub(home, monkeypatch, contract):
    """Every test has it, so that none can reach the real service."""
    with closing(StandIn()) as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        yield server
    assert all(request.method == "GET" or request.path == "/api/graphql" for request in server.requests)
    if contract:
        answered = (request for request in server.requests if request.reply and not request.faulted)
        assert [problem for request in answered for problem in contract.problems(request)] == []


@pytest.fixture(autouse=True)
def registry(home, monkeypatch):
    """npm and PyPI, and any host that is not the API's."""
    with closing(Server()) as server:
        monkeypatch.setenv("SUSPECT_NPM_URL", server.origin)
        monkeypatch.setenv("SUSPECT_PYPI_URL", server.origin)
        yield server
    assert not any("authorization" in request.headers for request in server.requests)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that scout would have slept for rate limits."""
    asked = []

    async def note(seconds):
        asked.append(seconds)

    monkeypatch.setattr(limits, "sleep", note)
    monkeypatch.setattr(client, "BACKOFF_SECONDS", 0)
    return asked


@pytest.fixture
def token(home, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)


@pytest.fixture(params=["anonymous", "token"])
def has_token(request):
    """Runs a test twice."""
    if request.param == "token":
        request.getfixturevalue("token")
    return request.param == "token"


@pytest.fixture
def repo(hub):
    return hub.repo("acme/widget")


@pytest.fixture
def issue(repo):
    """Nothing stands in its way."""
    return repo.issue(123)


@pytest.fixture
def scout():
    """Runs a command that must succeed, and returns its JSON, which the command has held to its schema."""

    def run(*words):
        status, out, err = suspect("scout", *words, "--json")
        result = json.loads(out)
        assert (status, err) == ({"VERIFY": 10, "SKIP": 20}.get(result.get("verdict"), 0), "")
        return result

    return run


@pytest.fixture
def check(scout, issue):
    """Checks `issue`, and returns the verdict, the disposition and the codes of the reasons."""

    def run(*options):
        run.result = result = scout("check", issue.target, *options)
        return (result["verdict"], result["disposition"], *(reason["code"] for reason in result["reasons"]))

    return run
