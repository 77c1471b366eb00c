"""A machine in a temporary folder, with logs that Claude Code wrote against a scripted model, and their commits."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from suspect_commits.folders import shipped
from suspect_commits.git.repo import Git

RECORDED_AT = "/home/dev/shop"
FIRST_COMMIT = "dd47fa7edd96069bd00871faa29feec7a3cea881"
LAST_COMMIT = "734887a8b7698da59a854003ab34eb7427b2ff76"
KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL")


@contextmanager
def demo_repository() -> Iterator[str]:
    """The checkout. Meanwhile this process sees none of the user's logs, index or settings."""
    outer = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="suspect-demo-") as scratch:
        home = Path(scratch).resolve()
        os.environ.clear()
        os.environ.update({name: outer[name] for name in KEPT_VARIABLES if name in outer})
        os.environ.update(HOME=str(home), USERPROFILE=str(home), SUSPECT_DB=str(home / "index.db"))
        try:
            yield _lay_out(home)
        finally:
            os.environ.clear()
            os.environ.update(outer)


def _lay_out(home: Path) -> str:
    recording, root, logs = Path(shipped("demo", "recording")), home / "shop", home / ".claude/projects/shop"
    root.mkdir()
    logs.mkdir(parents=True)
    for log in recording.glob("*.jsonl"):
        moved = log.read_text("utf-8").replace(RECORDED_AT, json.dumps(str(root))[1:-1])
        (logs / log.name).write_text(moved, "utf-8")
    git = Git(str(root))
    git.run("init", "--quiet")
    git.run("bundle", "unbundle", str(recording / "repo.bundle"))
    git.run("checkout", "--quiet", "-b", "feat/pricing", LAST_COMMIT)
    git.run("branch", "main", FIRST_COMMIT)
    (root / "VERSION").write_text("1.1.0\n", "utf-8")  # a person's commit, which no log explains
    git.run("add", "VERSION")
    person = {"NAME": "demo", "EMAIL": "demo@example.com", "DATE": "2026-12-25T16:00:00Z"}
    identity = {f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER") for field, value in person.items()}
    git.run("commit", "--quiet", "--no-gpg-sign", "--no-verify", "-m", "Bump version", env=identity)
    return str(root)
