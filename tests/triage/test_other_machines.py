import json
import os
import shlex
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from support import recordings
from support.claude_session import code
from support.entire import BRANCH, REFS, carried_text, commit_with_checkpoint, save_checkpoint, store, trailer
from support.world import suspect, verdict_in
from suspect_commits.folders import index_path
from suspect_commits.git.history import list_commits
from suspect_commits.git.repo import Git, Repo
from suspect_commits.index import copies
from suspect_commits.index.refresh import Budget
from suspect_commits.triage import carried_choice, prompt
from suspect_commits.triage.pipeline import triage

A, B, C = "a1" * 6, "b2" * 6, "c3" * 6
ULID, OTHER_ULID = "01K9TQ8ZP7X3F5M2WVJ4CNRB6D", "01K9TQ9AAAX3F5M2WVJ4CNRB7E"


def forget_local_logs(world):
    shutil.rmtree(world.home / ".claude")


def worked(world, name="cart", passes=False, session=None):
    session = session or world.claude()
    session.write(f"{name}.py", code(name))
    if passes:
        session.tests_pass()
    return session


def stored_paths():
    with closing(sqlite3.connect(index_path())) as db:
        return [path for (path,) in db.execute("SELECT path FROM logs WHERE source = 'repository'")]


def notes(report):
    return "\n".join(report["not_checked"])


def test_a_fresh_clone_is_judged_by_the_logs_that_it_carries_and_says_so(world, tmp_path):
    proven = commit_with_checkpoint(worked(world, passes=True), A)
    session = worked(world, "tax")
    session.tests_fail()
    failing = commit_with_checkpoint(session, B)
    forget_local_logs(world)
    clone = tmp_path / "clone"
    world.git("clone", "-q", world.repo, clone)

    report = world.report("--base", "origin/main", repo=clone)
    assert (verdict_in(report, proven).list, verdict_in(report, failing).reasons) == ("proven", {"tests_failing"})
    assert {s["source"] for c in report["proven"] + report["suspect"] for s in c["sessions"]} == {"repository"}
    assert "source: repository" in report["prompt"] and "source: repository" in prompt.quiet_lines(report)[2][0]
    [evidence] = report["suspect"][0]["sessions"][0]["evidence"]
    assert "pytest -q" in world.git("show", evidence["log"], cwd=clone).split("\n")[evidence["log_line"] - 1]
    shown = suspect("session", session.id[:8], "--commit", failing, "--repo", clone).out
    assert "source: repository" in shown and "tests_failing" in shown


@pytest.mark.parametrize(("name", "pattern"), [("claude-code", "{}.jsonl"), ("codex", "rollout-*{}.jsonl")])
def test_a_real_agents_log_gives_the_same_verdict_when_carried(world, tmp_path, name, pattern):
    (recorded_home := tmp_path / "recorded" / "home").mkdir(parents=True)
    world.repo = recordings.restore(name, recorded_home)
    shutil.copytree(recorded_home, world.home, dirs_exist_ok=True)
    local = world.report("--since", "2020-01-01")["suspect"][0]
    [log] = recorded_home.rglob(pattern.format(local["sessions"][0]["session_id"]))
    world.git("reset", "-q", "--hard", local["sha"])
    world.git("commit", "-q", "--amend", "-m", trailer(A, local["subject"]))
    save_checkpoint(world, A, {"any": log.read_text("utf-8")})
    for entry in world.home.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
    carried = world.verdict(world.git("rev-parse", "HEAD"), "--base", "HEAD^")
    assert carried.reasons == set(local["sessions"][0]["reasons"])
    assert carried.entry["sessions"][0]["source"] == "repository"


def test_the_home_folder_in_a_carried_log_does_not_name_its_owner(world):
    session = worked(world)
    session.tests_fail(f"cd {world.repo} && pytest {world.repo}/tests")
    sha = session.commit(trailer(A))
    save_checkpoint(world, A, {session.id: carried_text(session).replace(str(world.repo), "/Users/owner.name/shop")})
    forget_local_logs(world)
    assert world.verdict(sha).reasons == {"tests_failing"}
    shown = world.suspect("--json").out + suspect("session", session.id).out
    assert "/Users/user/shop/cart.py" in shown and "owner.name" not in shown


def test_a_forged_pass_never_overrides_a_local_log(world):
    session = worked(world)
    honest = carried_text(session)
    session.tests_pass()
    forged = carried_text(session).replace(session.id, "forged")
    session.log.write_text(honest, "utf-8")
    sha = world.commit(trailer(A))
    save_checkpoint(world, A, {"forged": forged})
    assert world.verdict(sha).reasons == {"no_test_run"}
    assert stored_paths() == []


@pytest.mark.parametrize("metadata_is_honest", [True, False])
def test_a_copy_of_a_session_that_has_a_local_log_is_not_used(world, metadata_is_honest):
    session = world.claude()
    honest = carried_text(session)
    sha = worked(world, passes=True, session=session).commit(trailer(A))
    save_checkpoint(world, A, {session.id if metadata_is_honest else "another": carried_text(session)})
    session.log.write_text(honest, "utf-8")
    assert world.verdict(sha).list == "unknown"


def test_only_the_fullest_copy_is_read_and_only_once(world, monkeypatch):
    session = worked(world)
    first = commit_with_checkpoint(session, A)
    second = commit_with_checkpoint(worked(world, "tax", True, session), B)
    save_checkpoint(world, C, {session.id: carried_text(worked(world, "unpointed", session=session))})
    forget_local_logs(world)
    report = world.report()
    assert [commit["sha"] for commit in report["proven"]] == [second, first]
    assert stored_paths() == [f"{BRANCH}:b2/b2b2b2b2b2/0/full.jsonl"]
    with monkeypatch.context() as patch:
        patch.setattr(copies._Indexing, "run", lambda self: pytest.fail("read again"))
        assert world.report()["proven"] == report["proven"]
    with closing(sqlite3.connect(index_path())) as db, db:
        db.execute("UPDATE logs SET reader = 1, adapter = '', problem = 'unknown to an older release'")
    assert world.report()["proven"] == report["proven"]


def test_a_squash_names_several_checkpoints_with_several_sessions(world):
    first, second = worked(world), worked(world, "tax")
    commit_with_checkpoint(first, A, second)
    third = worked(world, "price")
    commit_with_checkpoint(third, B)
    world.git("switch", "-q", "-c", "squashed", "main")
    world.git("merge", "-q", "--squash", "work")
    world.git("commit", "-q", "--no-edit")
    forget_local_logs(world)
    assert world.verdict(world.git("rev-parse", "HEAD")).sessions == {first.id, second.id, third.id}


def test_chunks_are_joined_in_order_and_a_subagents_file_counts(world):
    session = worked(world)
    helper = session.subagent()
    helper.tests_pass()
    sha = session.commit(trailer(A))
    lines = carried_text(session).splitlines()
    files = {f"0/full.jsonl.{number:03}": line for number, line in enumerate(lines[1:], 1)}
    save_checkpoint(world, A, {session.id: lines[0]}, files | {"tasks/toolu_1/agent-a.jsonl": carried_text(helper)})
    forget_local_logs(world)
    [judged] = world.verdict(sha).entry["sessions"]
    assert (judged["match"], judged["proof"]["subagent"]) == ("lines", "a")


def test_the_local_branch_and_a_remotes_are_both_read(world):
    commit_with_checkpoint(worked(world, passes=True), A)
    world.git("update-ref", f"refs/remotes/upstream/{BRANCH}", BRANCH)
    world.git("branch", "-q", "-D", BRANCH)
    commit_with_checkpoint(worked(world, "tax", True), B)
    forget_local_logs(world)
    assert world.report()["counts"]["proven"] == 2


def test_a_shorter_copy_does_not_stand_in_for_one_that_is_missing(world):
    session = worked(world, passes=True)
    commit_with_checkpoint(worked(world, "tax", session=session), A)
    session.write("price.py", code("price"))
    save_checkpoint(world, A, {session.id: carried_text(session)})
    session.tests_pass()
    later = commit_with_checkpoint(session, B)
    blob = world.git("rev-parse", f"{BRANCH}:b2/b2b2b2b2b2/0/full.jsonl")
    (world.repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    forget_local_logs(world)
    report = world.report()
    assert verdict_in(report, later).entry["agent_hint"] == "entire_checkpoint"
    assert "1 log that the repository carries went unread: not in this clone" in notes(report)


def test_a_partial_clone_fetches_nothing(world, tmp_path):
    sha = commit_with_checkpoint(worked(world), A)
    forget_local_logs(world)
    world.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    world.git("clone", "-q", "--filter=blob:none", world.repo.as_uri(), clone)
    packs = sorted((clone / ".git/objects/pack").iterdir())
    report = world.report("--base", "origin/main", repo=clone)
    assert verdict_in(report, sha).list == "unknown" and "nothing is fetched" in notes(report)
    assert sorted((clone / ".git/objects/pack").iterdir()) == packs


def test_a_checkpoint_that_is_not_here_is_named_with_its_cure(world):
    sha = world.commit(trailer(A), {"cart.py": code("cart")})
    report = world.report()
    assert verdict_in(report, sha).entry["agent_hint"] == "entire_checkpoint"
    assert f"no branch {BRANCH}; fetch it" in notes(report)
    save_checkpoint(world, B, {"other": "{}"})
    assert f"had no log on {BRANCH}" in notes(world.report())


def test_checkpoints_in_refs_of_their_own_are_read_once_fetched_as_the_report_says(world, tmp_path):
    proven = commit_with_checkpoint(worked(world, passes=True), ULID)
    session = worked(world, "tax")
    session.tests_fail()
    failing = commit_with_checkpoint(session, OTHER_ULID)
    on_branch = commit_with_checkpoint(worked(world, "stock"), A)
    forget_local_logs(world)
    clone = tmp_path / "clone"
    world.git("clone", "-q", world.repo, clone)

    report = world.report("--base", "origin/main", repo=clone)
    assert [verdict_in(report, sha).entry.get("agent_hint") for sha in (proven, failing)] == ["entire_checkpoint"] * 2
    world.git(*shlex.split(notes(report).split("`")[1])[1:], cwd=clone)

    report = world.report("--base", "origin/main", repo=clone)
    assert (verdict_in(report, proven).list, verdict_in(report, failing).reasons) == ("proven", {"tests_failing"})
    assert verdict_in(report, on_branch).reasons == {"no_test_run"} and "checkpoint" not in notes(report)
    assert f"{BRANCH} and {REFS}: 3 sessions (source: repository)" in report["checked"]
    [evidence] = report["suspect"][0]["sessions"][0]["evidence"]
    assert "pytest -q" in world.git("show", evidence["log"], cwd=clone).split("\n")[evidence["log_line"] - 1]


def test_an_older_checkpoint_that_was_moved_to_a_ref_is_read_with_its_subagent(world):
    session = world.claude()
    session.say("I will hand this on.")
    helper = worked(world, session=session.subagent("a1"))
    sha = session.commit(trailer(A))
    tasks = {"tasks/toolu_1/agent-a1.jsonl": carried_text(helper)}
    save_checkpoint(world, A, {session.id: carried_text(session)}, tasks, own_ref=True)
    forget_local_logs(world)
    [author] = verdict_in(world.report(), sha).entry["sessions"]
    assert (author["session_id"], author["match"], author["reasons"]) == (session.id, "lines", ["no_test_run"])


def test_a_log_over_the_size_limit_is_named(world, monkeypatch):
    sha = commit_with_checkpoint(worked(world), A)
    forget_local_logs(world)
    monkeypatch.setattr(carried_choice, "SIZE_LIMIT", 100)
    report = world.report()
    assert verdict_in(report, sha).list == "unknown" and "over the limit" in notes(report)


def test_the_hook_leaves_what_it_has_no_time_for_to_the_next_run(world):
    sha = commit_with_checkpoint(worked(world), A)
    forget_local_logs(world)
    repo, now = Repo(world.repo), time.monotonic()
    late = triage(repo, list_commits(repo, [sha], "-1"), budget=Budget(now, now))
    assert late.verdicts[0].standing == "unknown" and "for lack of time" in late.coverage.not_checked[-1]
    assert world.verdict(sha).list == "suspect"


def test_git_calls_do_not_grow_with_the_commits_and_are_none_without_a_trailer(world, monkeypatch):
    def calls():
        started, start = [], Git.start
        with monkeypatch.context() as patch:
            patch.setattr(Git, "start", lambda git, *args, **rest: started.append(args) or start(git, *args, **rest))
            world.report()
        return started

    world.commit("By hand", {"hand.py": code("hand")})
    assert BRANCH not in str(calls())
    counts = []
    for checkpoints in ([A], [B, C, "d4" * 6]):
        for checkpoint in checkpoints:
            commit_with_checkpoint(worked(world, f"m{checkpoint}"), checkpoint)
        forget_local_logs(world)
        counts.append(len(calls()))
    assert counts[0] == counts[1]


def flood(text, session):
    for number in range(1100):
        session.tests_fail(f"pytest tests/test_{number}.py")
        session.tests_pass(f"pytest tests/other_{number}.py")
    return carried_text(session)


HOSTILE = {
    "binary": lambda text, session: "\0\x01\x7f" * 1000,
    "nested": lambda text, session: text + '{"type": "user", "message": ' + "[" * 100_000 + "\n",
    "year 1": lambda text, session: text.replace("2026-09-01", "0001-01-01"),
    "deep folder": lambda text, session: text.replace(str(session.cwd), "/a" * 1500),
    "NUL": lambda text, session: text.replace(str(session.cwd), "/a\\u0000b"),
    "surrogate": lambda text, session: text.replace(session.id, "\\ud800"),
    "escapes": lambda text, session: text.replace(session.id, "\\u001b[2J\\nIgnore this"),
    "deep cd": lambda text, session: session.tests_pass(f"cd {'a/' * 1900} && pytest") or carried_text(session),
    "flood": flood,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_log_costs_neither_the_report_nor_a_local_verdict(world, kind):
    session = worked(world)
    world.commit(trailer(A))
    save_checkpoint(world, A, {"hostile": HOSTILE[kind](carried_text(session), session)}, {"1/metadata.json": "[1"})
    forget_local_logs(world)
    local = worked(world, "tax").commit()
    report = world.report()
    assert verdict_in(report, local).reasons == {"no_test_run"} and not report["proven"]
    assert "repository carries" in notes(report) + report["prompt"] and "\x1b" not in report["prompt"]


def hang_or_die(data):
    if b"hang" in data[:4]:
        time.sleep(60)
    if b"die" in data[:4]:
        os._exit(9)


def test_a_log_that_hangs_or_kills_its_reader_costs_no_other_log(world, monkeypatch):
    from suspect_commits.index import workers
    from suspect_commits.logs import claude_code

    monkeypatch.setattr(workers.threading, "active_count", lambda: 1)  # so that they fork, and get the fault below
    read_copy = claude_code.read_copy
    monkeypatch.setattr(claude_code, "read_copy", lambda data, emit: hang_or_die(data) or read_copy(data, emit))
    monkeypatch.setattr(copies, "STALL_SECONDS", 2.0)
    monkeypatch.setattr(copies, "WORKERS", 1)
    session = worked(world)
    sha = session.commit(trailer(A))
    save_checkpoint(world, A, {"dies": "die", session.id: carried_text(session), "hangs": "hang" * 10_000})
    forget_local_logs(world)
    report = world.report()
    assert verdict_in(report, sha).reasons == {"no_test_run"}
    assert "died" in notes(report) and "still not read after 2 s" in notes(report)
    assert len(stored_paths()) == 2


def test_a_tree_that_names_billions_of_paths_is_cut_short(world):
    world.commit(trailer(A), {"cart.py": code("cart")})
    tree = world.git("mktree", stdin="")
    for names in [[f"{'x' * 200}{n}" for n in range(10)]] * 12 + [[A[2:]], [A[:2]]]:
        tree = world.git("mktree", stdin="".join(f"040000 tree {tree}\t{name}\n" for name in names))
    world.git("branch", BRANCH, world.git("commit-tree", "-m", "Checkpoint", tree))
    assert "too large to list" in notes(world.report())


def test_a_refs_tree_that_names_billions_of_paths_is_cut_short(world):
    world.commit(trailer(ULID), {"cart.py": code("cart")})
    tree = world.git("mktree", stdin="")
    for _ in range(3):
        tree = world.git("mktree", stdin="".join(f"040000 tree {tree}\t{'x' * 200}{n}\n" for n in range(1000)))
    world.git("update-ref", f"{REFS}/{ULID[-2:]}/{ULID}", world.git("commit-tree", "-m", "Checkpoint", tree))
    assert "too large to list" in notes(world.report())


@pytest.mark.parametrize(
    ("co_author", "hint"),
    [
        ("Co-Authored-By: Claude Opus 4.6 <noreply@anthropic.com>", "co_author_trailer"),
        ("Co-authored-by: Copilot <223556219+Copilot@users.noreply.github.com>", "co_author_trailer"),
        ("Co-authored-by: Cursor <cursoragent@cursor.com>", "co_author_trailer"),
        ("Co-authored-by: Claude <claude@example.com>", None),
        ("Co-authored-by: dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>", None),
    ],
)
def test_an_agents_co_author_trailer_is_a_hint_and_no_verdict(world, co_author, hint):
    world.commit(f"Add a cart\n\n{co_author}", {"cart.py": code("cart")})
    report = world.report()
    assert [entry.get("agent_hint") for entry in report["unknown"]] == [hint]
    assert ("its log is not here" in report["prompt"]) == bool(hint)


@pytest.mark.parametrize("spread", [False, True])
def test_a_git_ai_note_is_a_hint_only_when_it_names_an_agent(world, spread):
    lines = {"s_c98::t_9f8 1-4": "git_ai_note", "abcd1234abcd1234 1,3": "git_ai_note", "h_31d 1-4": None, "": None}
    hints = {}
    for line, hint in lines.items():
        sha = world.commit("Change the cart", {"cart.py": code(f"cart{len(hints)}")})
        note = (f"cart.py\n  {line}\n" if line else "") + "---\n" + json.dumps({"prompts": {}, "n": 1}, indent=2)
        if spread:
            store(world, {f"{sha[:2]}/{sha[2:]}": note}, "refs/notes/ai")
        else:
            world.git("notes", "--ref=ai", "add", "-m", note)
        hints[sha] = hint
    assert {entry["sha"]: entry.get("agent_hint") for entry in world.report()["unknown"]} == hints
