"""A developer's machine in a temporary folder: real git repositories, a HOME, and a clock."""

import contextlib
import io
import json
import os
import subprocess
from typing import NamedTuple

from support.claude_session import ClaudeSession
from suspect_commits.cli.main import main

START = 1788271200  # 2026-09-01T14:00:00Z


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def suspect(*args):
    """Runs the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(arg) for arg in args])
    return Ran(status, out.getvalue(), err.getvalue())


class Verdict(NamedTuple):
    list: str
    severity: str | None
    reasons: set
    sessions: set
    entry: dict


def verdict_in(report, sha):
    [(name, entry)] = [(name, c) for name in ("suspect", "proven", "unknown") for c in report[name] if c["sha"] == sha]
    sessions = entry.get("sessions", [])
    reasons = {reason for session in sessions for reason in session["reasons"]}
    return Verdict(name, entry.get("severity"), reasons, {session["session_id"] for session in sessions}, entry)


def reasons(world, sha):
    """The commit's reasons, or else the name of its list."""
    verdict = world.verdict(sha)
    return verdict.reasons or verdict.list


class World:
    def __init__(self, home):
        self.home = home
        self.now = START
        self.sessions_started = 0
        self.repo = self.new_repo("shop")

    def new_repo(self, name, *init_options):
        root = self.home.parent / name
        root.mkdir(parents=True)
        self.git("init", "-q", *init_options, cwd=root)
        self.commit("Start", {"README.md": f"# {name}\n"}, cwd=root)
        self.git("switch", "-q", "-c", "work", cwd=root)
        return root

    def tick(self, seconds=10):
        self.now += seconds
        return self.now

    def git(self, *args, cwd=None, stdin=None):
        dates = {f"GIT_{who}_DATE": f"{self.now} +0000" for who in ("AUTHOR", "COMMITTER")}
        done = subprocess.run(
            ["git", *map(str, args)], cwd=cwd or self.repo, env=os.environ | dates, input=stdin,
            capture_output=True, encoding="utf-8",
        )  # fmt: skip
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files, cwd=None):
        for name, text in files.items():
            path = (cwd or self.repo) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")

    def commit(self, message, files=None, cwd=None):
        """A person writes `files` and commits everything."""
        self.write(files or {}, cwd)
        self.tick()
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-q", "--allow-empty", "-m", message, cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def session_id(self):
        self.sessions_started += 1
        return f"{self.sessions_started:02}5e5510-0000-4000-8000-000000000000"

    def claude(self, cwd=None):
        return ClaudeSession(self, cwd or self.repo, self.session_id())

    def suspect(self, *args):
        return suspect(*args, "--repo", self.repo)

    def report(self, *args, repo=None):
        ran = suspect("--repo", repo or self.repo, "--json", *args)
        assert ran.status == 0, ran.err
        return ran.json

    def verdict(self, sha, *args, repo=None):
        return verdict_in(self.report(*args, repo=repo), sha)
