import os
import shutil
import sys

import pytest


@pytest.fixture(autouse=True)
def sealed_machine(home, tmp_path, monkeypatch):
    """The records lie outside the folders that the tests compare, and PATH holds none of this machine's agents."""
    monkeypatch.setenv("SUSPECT_DB", str(tmp_path / "data" / "index.db"))
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in "bash basename cat cp dirname env find git grep mkdir mktemp mv rm sh".split():
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), str(programs)]))
    return programs
