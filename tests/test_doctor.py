import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client

from support.claude_session import code
from support.world import suspect
from suspect_commits.folders import index_path, records_path
from suspect_commits.install.hook_text import hook_script
from suspect_commits.server.app import build_server
from suspect_commits.tools import checkup

CALL = '#!/bin/sh\nsuspect pre-push "$@"\n'
PRE_COMMIT = """\
repos:
- repo: local
  hooks:
  - {id: suspect, name: suspect, entry: suspect pre-push, language: system, pass_filenames: false, %s}
"""
LEFTHOOK = "pre-push:\n  commands:\n    suspect:\n      run: suspect pre-push {1}\n"
unless_root = pytest.mark.skipif(os.geteuid() == 0, reason="root may read and write any file")


def doctor(*args):
    ran = suspect("doctor", "--json", *args)
    assert ran.status == 0, ran.err
    return ran.json


def said(result, area):
    return " ".join(f"{one['problem']} {one['cure']}" for one in result["problems"] if one["area"] == area)


def claude(result):
    return next(agent for agent in result["agents"] if agent["adapter"] == "claude_code")


def script(path, text, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)


def without_suspect_on_path(monkeypatch, tmp_path):
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))


def test_a_healthy_machine_shows_where_it_looked_and_what_it_found(world):
    world.claude(), world.claude().write("cart.py", code("cart"))
    script(world.repo / ".git/hooks/pre-push", hook_script())
    result = doctor("--repo", world.repo)
    assert (result["problems"], result["index"]["state"], result["records"]["state"]) == ([], "ok", "absent")
    assert claude(result)["folders"] == [{"path": "~/.claude/projects", "exists": True}]
    assert (claude(result)["sessions"], claude(result)["newest_session_at"]) == (2, "2026-09-01T14:00:16Z")
    assert result["git_version"] in world.git("version") and not os.path.exists(records_path())
    out = world.suspect("doctor").out
    assert "~/.codex/sessions (not there)" in out and "will run:" in out and "No problems found." in out


def test_outside_a_repository_it_examines_the_rest(tmp_path):
    result = doctor()
    assert result["hook"] is None and "No agent's logs were found" in said(result, "logs")
    assert suspect("doctor", "--repo", tmp_path).status == 2


@pytest.mark.parametrize(("git", "words"), [(None, "cannot be started"), ("echo git version 2.9.5", "too old")])
def test_a_missing_or_old_git_is_a_problem(tmp_path, monkeypatch, git, words):
    if git:
        script(tmp_path / "bin/git", f'#!/bin/sh\ncase "$*" in *version) {git};; *) exit 128;; esac\n')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert words in said(doctor(), "git")


def test_what_could_not_be_read_is_named_under_its_agent(world):
    log = world.claude().log
    log.write_text(log.read_text() + "{broken\n")
    for number in range(7):
        log.with_name(f"{number}.jsonl").symlink_to("gone")
    result = doctor()
    assert (claude(result)["unreadable_logs"], claude(result)["skipped_lines"]) == (7, 1)
    assert "0.jsonl could not be read" in said(result, "logs") and "Remove that link" in said(result, "logs")
    assert "2 more logs" in said(result, "logs")


def test_a_changed_format_is_said_by_doctor_and_by_the_report(world):
    session = world.claude()
    for _ in range(3):
        session.result(session.call("Shell", script="pytest"), "12 passed")
    result = doctor()
    assert claude(result)["format_changed"] and "Upgrade suspect" in said(result, "logs")
    assert any("format may have changed" in note for note in world.report()["not_checked"])


@pytest.mark.parametrize("table", ["sqlite_master", "edits"])
def test_a_damaged_index_is_rebuilt_even_where_no_query_has_met_the_damage(world, table):
    world.claude().write("cart.py", code("cart"))
    doctor()
    with closing(sqlite3.connect(index_path())) as db:
        pages = dict(db.execute("SELECT name, rootpage FROM sqlite_master"))
        [(size,)] = db.execute("PRAGMA page_size")
    with open(index_path(), "r+b") as file:
        file.seek((pages.get(table, 1) - 1) * size)
        file.write(b"\xff" * size)
    result = doctor()
    assert (result["index"]["state"], claude(result)["sessions"]) == ("rebuilt", 1)
    assert "index.db.damaged-" in said(result, "index")


def test_a_newer_index_is_left_untouched_and_the_rest_is_examined(world):
    world.claude()
    doctor()
    with closing(sqlite3.connect(index_path())) as db, db:
        db.execute("UPDATE versions SET version = 99")
    before = Path(index_path()).read_bytes()
    result = doctor("--repo", world.repo)
    assert (result["index"]["state"], claude(result)["logs"], claude(result)["sessions"]) == ("unusable", 1, None)
    assert "upgrade suspect" in said(result, "index") and said(result, "hook")
    assert Path(index_path()).read_bytes() == before


@unless_root
def test_a_read_only_index_is_found_out_although_no_log_is_new():
    doctor()
    os.chmod(index_path(), 0o400)
    assert doctor()["index"]["state"] == "unsaved"


def test_damaged_records_and_a_wrong_config_are_problems(world):
    doctor()
    Path(records_path()).write_bytes(b"not a database" * 100)
    world.write({".suspect.yaml": "tests: pytest\n"})
    result = doctor("--repo", world.repo)
    assert result["records"]["state"] == "unusable" and "move that file away" in said(result, "records")
    assert "did you mean 'test'" in said(result, "config")


def assert_agrees_with_a_real_push(world, words, checkout=None):
    """`words` are in the problem that doctor names; there is none exactly when git's push shows suspect's output."""
    checkout = checkout or world.repo
    world.git("init", "-q", "--bare", world.home / "remote.git")
    world.git("remote", "add", "origin", world.home / "remote.git")
    world.git("push", "-q", "--no-verify", "origin", "main")
    world.commit("By hand", {"cart.py": code("cart")}, cwd=checkout)
    push = subprocess.run(["git", "push", "origin", "HEAD"], cwd=checkout, capture_output=True, text=True, timeout=60)
    result = doctor("--repo", checkout)
    assert result["hook"]["will_run"] == ("matched no session" in push.stdout + push.stderr) == (not words)
    assert words in said(result, "hook")
    return result["hook"]


@pytest.mark.parametrize(
    ("text", "mode", "words"),
    [
        (CALL, 0o755, ""),
        (CALL, 0o644, "chmod +x"),
        (None, 0, "There is no hook"),
        ("#!/bin/sh\n# suspect pre-push\n", 0o755, "does not call"),
        ('#!/bin/sh\nexit 0\nsuspect pre-push "$@"\n', 0o755, "ends at `exit 0`"),
        ('#!/bin/sh\n/opt/gone/suspect pre-push "$@"\n', 0o755, "cannot find"),
    ],
)
def test_a_plain_hook(world, text, mode, words):
    if text:
        script(world.repo / ".git/hooks/pre-push", text, mode)
    assert_agrees_with_a_real_push(world, words)


@pytest.mark.parametrize(
    ("text", "words"), [(CALL.replace("\n", "\r\n"), "CRLF"), (CALL.replace("/bin/sh", "/gone/sh"), "first line")]
)
def test_a_hook_that_cannot_be_started(world, text, words):
    script(world.repo / ".git/hooks/pre-push", text)  # no push here, since such a hook can hang one
    assert words in said(doctor("--repo", world.repo), "hook")


def test_a_hook_that_install_joined_to_another(world):
    script(world.repo / ".git/hooks/pre-push", "#!/bin/sh\nexit 0\n")
    assert world.suspect("install", "--hook-only").status == 0
    assert_agrees_with_a_real_push(world, "")


@pytest.mark.parametrize(("is_shared", "words"), [(False, ""), (True, "cannot find")])
def test_a_program_that_is_not_on_the_path(world, monkeypatch, tmp_path, is_shared, words):
    script(world.repo / ".git/hooks/pre-push", hook_script(is_shared))
    without_suspect_on_path(monkeypatch, tmp_path)
    assert_agrees_with_a_real_push(world, words)


def test_a_program_whose_python_is_gone(world, monkeypatch, tmp_path):
    script(world.repo / ".git/hooks/pre-push", hook_script(is_shared=True))
    script(world.home / ".local/bin/suspect", "#!/gone/python\n")
    without_suspect_on_path(monkeypatch, tmp_path)
    assert_agrees_with_a_real_push(world, "/gone/python is gone")


@pytest.mark.parametrize(
    ("folder", "hooks_path", "is_linked", "words"),
    [
        (".git/hooks", None, True, ""),
        (".git/hooks", ".githooks", False, "core.hooksPath is .githooks"),
        (".githooks", ".githooks", False, ""),
        (".githooks", ".githooks", True, "only another worktree"),
    ],
)
def test_hooks_paths_and_linked_worktrees(world, tmp_path, folder, hooks_path, is_linked, words):
    world.git("worktree", "add", "-q", "-b", "linked", tmp_path / "linked")
    script(world.repo / folder / "pre-push", CALL)
    if hooks_path:
        world.git("config", "core.hooksPath", hooks_path)
    assert_agrees_with_a_real_push(world, words, tmp_path / "linked" if is_linked else None)


@pytest.mark.parametrize(
    ("settings", "stage", "words"),
    [
        ("stages: [pre-push], verbose: true", "pre-push", ""),
        ("stages: [pre-push], verbose: true", "pre-commit", "pre-commit install --hook-type pre-push"),
        ("stages: [pre-push]", "pre-push", "verbose: true"),
        ("stages: [manual], verbose: true", "pre-push", "stages: [pre-push]"),
    ],
)
def test_pre_commit(world, settings, stage, words):
    world.write({".pre-commit-config.yaml": PRE_COMMIT % settings})
    subprocess.run([sys.executable, "-m", "pre_commit", "install", "-t", stage], cwd=world.repo, check=True)
    assert assert_agrees_with_a_real_push(world, words)["manager"] == "pre-commit"


def test_a_hook_that_pre_commit_moved_aside_still_runs(world):
    script(world.repo / ".git/hooks/pre-push", CALL)
    world.write({".pre-commit-config.yaml": "repos: []\n"})
    subprocess.run([sys.executable, "-m", "pre_commit", "install", "-t", "pre-push"], cwd=world.repo, check=True)
    assert_agrees_with_a_real_push(world, "")


def test_husky(world, monkeypatch):
    world.write({".husky/pre-push": 'suspect pre-push "$@"\n'})
    assert "npx husky" in said(doctor("--repo", world.repo), "hook")
    script(world.repo / ".husky/_/pre-push", '#!/usr/bin/env sh\n. "$(dirname "$0")/h"')
    world.git("config", "core.hooksPath", ".husky/_")
    hook = doctor("--repo", world.repo)["hook"]
    assert (hook["manager"], hook["will_run"]) == ("husky", True)
    monkeypatch.setenv("HUSKY", "0")
    assert "HUSKY=0" in said(doctor("--repo", world.repo), "hook")


def test_lefthook(world):
    world.write({"lefthook.yml": "pre-commit: {}\n", "lefthook-local.yml": LEFTHOOK})
    problems = said(doctor("--repo", world.repo), "hook")
    assert "lefthook install" in problems and "use_stdin: true" in problems
    world.write({"lefthook-local.yml": LEFTHOOK + "      use_stdin: true\n"})
    script(world.repo / ".git/hooks/pre-push", '#!/bin/sh\ncall_lefthook run "pre-push" "$@"\n')
    hook = doctor("--repo", world.repo)["hook"]
    assert (hook["manager"], hook["will_run"]) == ("lefthook", True)


@pytest.mark.anyio
async def test_the_mcp_tool_gives_what_the_command_gives(world):
    expected = doctor("--repo", world.repo)
    async with Client(build_server(checkup.TOOLS)) as client:
        result = (await client.call_tool("doctor", {"repo": str(world.repo)})).structured_content
    assert (result["agents"], result["problems"]) == (expected["agents"], expected["problems"])
