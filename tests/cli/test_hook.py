import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support.claude_session import code
from support.world import suspect
from suspect_commits.folders import index_path, shipped


@pytest.fixture
def remote(world):
    """A bare `origin` that has `main`, and the hook installed as the README says."""
    path = world.repo.parent / "origin.git"
    world.git("init", "-q", "--bare", path)
    world.git("remote", "add", "origin", path)
    world.git("push", "-q", "origin", "main")
    subprocess.run("suspect --hook > .git/hooks/pre-push", shell=True, cwd=world.repo, check=True)
    return path


def push(world, *args, cwd=None, **variables):
    """What the hook printed. The push must succeed."""
    done = subprocess.run(
        ["git", "push", "-q", *map(str, args)], cwd=cwd or world.repo, env=os.environ | variables,
        capture_output=True, text=True, timeout=120,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(autouse=True)
def patient_hook(monkeypatch):
    """A busy machine must not turn an answer into `unfinished`."""
    monkeypatch.setenv("SUSPECT_HOOK_SECONDS", "100")


def untested(world, name, cwd=None):
    session = world.claude(cwd)
    session.write(f"{name}.py", code(name))
    return session.commit(f"Add {name}")


def test_the_script(snapshot, request):
    printed = suspect("--hook").out.replace(shutil.which("suspect"), "/opt/suspect/bin/suspect")
    snapshot.snapshot_dir = request.path.parent / "snapshots"
    snapshot.assert_match(printed, "pre-push")


def test_a_new_branch_is_flagged_and_pushed(world, remote):
    sha = untested(world, "cart")
    printed = push(world, "origin", "work")
    assert f"{sha[:8]}  Add cart" in printed
    assert "Start" not in printed and "unknown" not in printed
    assert world.git("rev-parse", "work", cwd=remote) == sha


def test_only_what_the_remote_lacks_is_reported(world, remote):
    untested(world, "cart")
    push(world, "origin", "work")
    untested(world, "stock")
    untested(world, "tax")
    printed = push(world, "origin", "HEAD~1:refs/heads/b")
    assert ("Add cart" in printed, "Add stock" in printed, "Add tax" in printed) == (False, True, False)


def test_branches_other_than_the_one_checked_out(world, remote):
    untested(world, "cart")
    world.git("switch", "-c", "second", "main")
    untested(world, "stock")
    world.git("switch", "main")
    assert "2 commits on second, work" in push(world, "origin", "second", "work")


def test_proven_commits_deletions_and_empty_pushes_are_silent(world, remote):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass()
    session.commit()
    assert [push(world, "origin", *refs) for refs in (["work"], ["work"], ["--delete", "work"])] == ["", "", ""]


def test_an_annotated_tag_and_a_tag_of_a_file(world, remote):
    untested(world, "cart")
    world.git("tag", "-a", "v1", "-m", "First")
    world.git("tag", "key", "HEAD:cart.py")
    assert push(world, "origin", "key") == ""
    assert "Add cart" in push(world, "origin", "v1")


def test_the_remote_moved_and_was_not_fetched(world, remote):
    elsewhere = world.repo.parent / "elsewhere"
    world.git("clone", "-q", remote, elsewhere)
    world.commit("Work elsewhere", cwd=elsewhere)
    world.git("push", "-q", "origin", "HEAD:refs/heads/work", cwd=elsewhere)
    untested(world, "cart")
    assert "1 commit on work" in push(world, "--force", "origin", "work")


def test_a_dry_run_to_a_url_does_not_scan_all_history(world, remote):
    untested(world, "cart")
    printed = push(world, "--dry-run", remote, "work")
    assert "Add cart" in printed and "unknown" not in printed


def test_the_first_push_to_an_empty_remote(world, remote):
    world.git("update-ref", "-d", "refs/remotes/origin/main")
    untested(world, "cart")
    printed = push(world, "origin", "work")
    assert "Add cart" in printed and "1 commit matched no session" in printed


def test_a_push_from_a_linked_worktree(world, remote):
    worktree = world.repo.parent / "feature"
    world.git("worktree", "add", "-q", "-b", "feature", worktree)
    untested(world, "cart", worktree)
    assert "1 commit on feature" in push(world, "origin", "feature", cwd=worktree)


def test_sha256(world):
    world.repo = world.new_repo("wide", "--object-format=sha256")
    world.git("init", "-q", "--bare", "--object-format=sha256", "../wide.git")
    subprocess.run("suspect --hook > .git/hooks/pre-push", shell=True, cwd=world.repo, check=True)
    untested(world, "cart")
    assert "Add cart" in push(world, "../wide.git", "work")


def test_the_hook_finds_suspect_without_the_shells_path(world, remote):
    untested(world, "cart")
    assert "Add cart" in push(world, "origin", "work", PATH=os.path.dirname(shutil.which("git")))


def test_suspect_has_been_uninstalled(world, remote):
    shutil.copy(shipped("hooks", "pre-push"), world.repo / ".git/hooks/pre-push")
    untested(world, "cart")
    assert "not installed" in push(world, "origin", "work", PATH=os.path.dirname(shutil.which("git")))


def test_the_installation_is_broken(world, remote, home):
    (home / "suspect").write_text("#!/no/such/python\n")
    (home / "suspect").chmod(0o755)
    untested(world, "cart")
    assert "was not checked" in push(world, "origin", "work", PATH=f"{home}:{os.environ['PATH']}")


def test_a_broken_config_is_named_and_does_not_block(world, remote):
    world.commit("Configure", {".suspect.yaml": "ignroe: []\n"})
    assert "did you mean 'ignore'?" in push(world, "origin", "work")


def test_past_its_budget_it_says_one_line_and_the_next_run_answers(world, remote):
    suspect("scan")
    untested(world, "cart")
    with closing(sqlite3.connect(index_path())) as blocker:
        blocker.execute("BEGIN IMMEDIATE")  # the hook waits for this lock far longer than its budget
        [line] = push(world, "--dry-run", "origin", "work", SUSPECT_HOOK_SECONDS="0.01").splitlines()
    assert "unfinished" in line
    assert "Add cart" in push(world, "origin", "work")
