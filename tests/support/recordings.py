"""Lays out a recording (real agents against a scripted model) in a scratch folder, with its paths mapped."""

import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import zstandard

RECORDINGS = Path(__file__).parent.parent / "recordings"
RECORDED_AT = "/home/dev/shop"


def expected(name):
    return json.loads((RECORDINGS / name / "expected.json").read_text())


def restore(name, home):
    """The clone, on branch `work`; its logs go into `home`."""
    recording, repo = RECORDINGS / name, home.parent / "shop"
    subprocess.run(["git", "clone", "-qn", recording / "repo.bundle", repo], check=True, capture_output=True)
    subprocess.run(["git", "-C", repo, "checkout", "-qB", "work", expected(name)["commits"][-1]["sha"]], check=True)
    for log in (recording / "home").rglob("*"):
        if log.is_file():
            target = home / _relocated(str(log.relative_to(recording / "home")), repo)
            target.parent.mkdir(parents=True, exist_ok=True)
            _copy(log, target, repo)
    return repo


def _relocated(text, repo):
    """Agents write the folder as it is, as a slug, and as a hash."""
    for spell in (
        str,
        lambda path: re.sub(r"[\W_]", "-", path),
        lambda path: hashlib.sha256(path.encode()).hexdigest(),
    ):
        text = text.replace(spell(RECORDED_AT), spell(str(repo)))
    return text


def _copy(log, target, repo):
    if log.suffix == ".db":
        shutil.copyfile(log, target)
        with closing(sqlite3.connect(target)) as db, db:
            columns = db.execute(
                "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
            )
            for table, column in columns.fetchall():
                change = (
                    f'UPDATE "{table}" SET "{column}" = replace("{column}", :old, :new) WHERE instr("{column}", :old)'
                )
                db.execute(change, {"old": RECORDED_AT, "new": str(repo)})
    elif log.suffix == ".zst":
        text = zstandard.ZstdDecompressor().decompressobj().decompress(log.read_bytes()).decode()
        target.write_bytes(zstandard.compress(_relocated(text, repo).encode()))
    else:
        target.write_text(_relocated(log.read_text("utf-8"), repo), "utf-8")
