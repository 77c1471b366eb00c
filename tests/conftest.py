import os
import sys

import pytest

from support.world import World

KEPT_VARIABLES = ("TMPDIR", "SYSTEMROOT", "PYTEST_", "PIP_", "SSL_", "REQUESTS_CA")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch HOME and a bare environment, so that no test can reach a real agent's logs or settings."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            monkeypatch.delenv(name)
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    sealed = {"HOME": folder, "USERPROFILE": folder, "PATH": path, "TZ": "UTC", "GIT_CONFIG_NOSYSTEM": 1}
    for name, value in sealed.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def world(home):
    """A repository on branch `work`, forked from `main` and its one commit."""
    return World(home)


@pytest.fixture
def anyio_backend():
    return "asyncio"
