import json
import os
import subprocess
import sys

import pytest

from support.claude_session import code
from support.cleanup import (
    act,
    add_remote,
    apply,
    files_in,
    head,
    log,
    on_main,
    plan_of,
    refused,
    review,
    save,
    succeed,
    three_commits,
)  # fmt: skip
from support.world import suspect
from suspect_commits.contracts import check_output

AI = "Co-Authored-By: Claude Opus <noreply@anthropic.com>"


def validate(world, *options):
    ran = review(world, "validate", "--json", *options)
    assert ran.status == (not ran.json["passed"])
    return {check["name"]: check for check in ran.json["checks"]} | ran.json


def test_every_check_runs_and_all_are_reported_together(world):
    marked = world.commit(f"Added a.\n\nFor SHOP-12.\n\n{AI.lower()}", {"a.py": "one\n<<<<<<< HEAD\n"})
    world.commit("fixup! Added a.", {"a.py": "one\n", ".suspect.yaml": "review:\n  tracker_patterns: ['SHOP-\\d+']\n"})
    world.write({"a.py": "dirty\n"})
    result = validate(world, "--test-cmd", "false")
    assert [check["status"] for check in result["checks"]] == ["failed"] * 5 + ["warning"] * 2
    assert result["conflict_markers"]["details"] == [f"{marked[:8]} a.py:2"]
    assert "failed validation" in review(world, "validate").out


def test_a_marker_that_a_merge_left_is_found(world):
    world.commit("Add a", {"a": "1\n"})
    on_main(world, "Add b", {"b": "1\n"})
    world.git("merge", "-q", "--no-commit", "main")
    merge = world.commit("Merge branch 'main'", {"a": ">>>>>>> main\n"})
    assert validate(world)["conflict_markers"]["details"] == [f"{merge[:8]} a:1"]


@pytest.mark.parametrize(
    ("options", "status", "check"),
    [
        ((), "no_tests", "skipped"),
        (("--test-cmd", "true"), "passed", "passed"),
        (("--test-cmd", "exit 1"), "failed", "failed"),
        (("--test-cmd", "no-such-runner"), "unrunnable", "failed"),
        (("--test-cmd", "sleep 5", "--timeout", "0.1"), "timed_out", "failed"),
    ],
)
def test_a_project_file_does_not_prove_that_tests_exist(world, options, status, check):
    world.commit("Add a project", {"pyproject.toml": ""})
    result = validate(world, *options)
    assert result["tests"] == {"status": status, "command": options[1] if options else "pytest"}
    assert result["checks"][1]["status"] == check


def test_hyphenated_words_are_not_tracker_ids(world):
    world.commit("Add a dry-run for UTF-8 (ENG-7)", {".suspect.yaml": "review:\n  tracker_patterns: ['ENG-\\d+']\n"})
    assert validate(world)["tracker_ids"]["details"] == [f"{head(world)[:8]} ENG-7"]


def test_the_offered_plan_removes_an_ai_coauthor_and_keeps_a_person_named_claude(world):
    person = "Co-authored-by: Claude <claude@example.com>"
    world.commit(
        f"Add a\n\nWhy.\n\n{AI}\n{person}", {".suspect.yaml": "review:\n  human_coauthors: [claude@example.com]\n"}
    )
    validate(world, "--plan", world.home / "fix.yaml")
    assert succeed(world, "apply", world.home / "fix.yaml")["after"][0]["removed_trailers"] == ["Co-Authored-By: …"]
    assert log(world, "%B") == [f"Add a\n\nWhy.\n\n{person}"]
    assert validate(world)["passed"]


def test_validation_keeps_the_base_of_the_clean_up(world):
    a, b, c = three_commits(world)
    apply(world, act(b), act(c, "fixup"), base=a)
    assert validate(world)["base"] == a


def test_nothing_is_merged_or_tagged_unasked(world):
    three_commits(world)
    refs = world.git("for-each-ref")
    assert succeed(world, "finish")["merged"] is None
    assert world.git("for-each-ref") == refs
    assert "not merged" in refused(world, "finish", "--delete-branch")


def test_a_failed_validation_comes_before_the_merge_and_the_tag(world):
    three_commits(world)
    assert "Nothing was merged" in refused(world, "finish", "--merge", "ff", "--tag", "v1", "--test-cmd", "false")


def test_what_is_already_pushed_is_validated_before_trunk_gets_it(world):
    world.commit("fixup! Something", {"a": "1\n"})
    add_remote(world, "main", "work")
    assert "still to fold" in refused(world, "finish", "--merge", "ff")


@pytest.mark.parametrize("tag", ["v0", "two words", "v1..2"])
def test_the_tag_is_checked_before_anything_happens(world, tag):
    world.git("tag", "v0")
    three_commits(world)
    assert "choose another" in refused(world, "finish", "--merge", "ff", "--tag", tag, "--test-cmd", "touch ran")


def test_merge_tag_and_delete(world):
    tip = three_commits(world)[-1]
    ran = review(world, "finish", "--merge", "ff", "--tag", "v1", "--delete-branch")
    assert "Deleted work." in ran.out
    assert (world.git("branch"), head(world), world.git("describe")) == ("* main", tip, "v1")


@pytest.mark.parametrize(("how", "parents"), [("rebase", 1), ("commit", 2)])
def test_a_diverged_trunk_stops_a_fast_forward_and_can_be_integrated(world, how, parents):
    three_commits(world)
    moved = on_main(world, "Move on", {"other": "x\n"})
    assert "--merge rebase (recommended)" in refused(world, "finish", "--merge", "ff")
    assert succeed(world, "finish", "--merge", how)["merged"] == how
    assert world.git("rev-parse", "main") == head(world)
    assert moved in world.git("rev-list", "main")
    assert len(world.git("log", "-1", "--format=%P").split()) == parents
    assert (world.repo / "other").exists() and not world.git("status", "--short")


@pytest.mark.parametrize("how", ["rebase", "commit"])
def test_the_integrated_result_is_validated_again_before_trunk_moves(world, how):
    tip = three_commits(world)[-1]
    moved = on_main(world, "Move on", {"breaks": "x\n"})
    ran = review(world, "finish", "--merge", how, "--tag", "v1", "--test-cmd", "test ! -e breaks", "--json")
    assert (ran.status, ran.json["outcome"]) == (1, "validation_failed")
    assert (world.git("rev-parse", "main"), world.git("tag")) == (moved, "")
    assert succeed(world, "undo")["new_head"] == tip


@pytest.mark.parametrize("how", ["rebase", "commit"])
def test_a_conflict_with_trunk_stops_the_flow(world, how):
    three_commits(world)
    on_main(world, "Another cart", {"shop/cart.py": "other\n"})
    assert "conflicts with trunk in shop/cart.py" in refused(world, "finish", "--merge", how)


@pytest.mark.parametrize("main_holds", ["main", "elsewhere"])
def test_trunk_is_merged_in_its_own_worktree_and_the_branchs_worktree_goes_first(world, main_holds):
    tip, linked = three_commits(world)[-1], world.home / "linked"
    world.git("checkout", "-q", "-B", main_holds, "main")
    world.git("worktree", "add", "-q", linked, "work")
    world.write({".git/info/exclude": ".env\n", linked / ".env": "secret\n"})

    def finish(*options):
        return suspect("review", "finish", "--repo", linked, "--merge", "ff", "--delete-branch", *options)

    assert "ignored files (.env)" in finish().err
    if main_holds == "main":
        world.write({"README.md": "dirty\n"})
        assert "commit or stash" in finish("--remove-worktree").err
        world.git("checkout", "README.md")
    assert finish("--remove-worktree").status == 0
    assert (world.git("rev-parse", "main"), world.git("branch", "--list", "work")) == (tip, "")
    assert (linked.exists(), world.git("status", "--short")) == (False, "")
    assert (world.repo / "shop/cart.py").exists() == (main_holds == "main")


def test_a_branch_ahead_of_its_upstream_is_never_force_deleted(world):
    add_remote(world, "main", "work")
    three_commits(world)
    ran = review(world, "finish", "--merge", "ff", "--delete-branch", "--json")
    assert (ran.status, ran.json["outcome"], world.git("branch", "--show-current")) == (1, "branch_kept", "work")


def test_after_a_reset_nothing_is_staged_and_a_forgotten_group_fails_validation(world):
    world.commit("Mixed", {"api/a.py": "a\n", "web/b.js": "b\n", "tests/test_a.py": "t\n"})
    old = world.commit("More", {"api/a.py": "aa\n"})
    groups = succeed(world, "reset")["groups"]
    assert [group["files"] for group in groups] == [["api/a.py", "tests/test_a.py"], ["web/b.js"]]
    for group in groups:
        assert not validate(world)["passed"]
        world.git("add", "--", *group["files"])
        world.git("commit", "-q", "-m", f"Add {group['name']}")
        assert files_in(world, "HEAD") == group["files"]
    assert validate(world)["same_tree"]["status"] == "passed"
    succeed(world, "undo")
    assert (head(world), world.git("status", "--short")) == (old, "")


def test_a_reset_is_undone_at_once_but_not_over_new_work(world):
    old = three_commits(world)[-1]
    assert "shop/prices.py" in review(world, "reset").out
    succeed(world, "undo")
    assert (head(world), world.git("status", "--short")) == (old, "")
    succeed(world, "reset")
    world.commit("All, and more", {"new.py": "x\n"})
    assert "has moved" in refused(world, "undo")


def test_a_reset_is_refused_when_a_sparse_checkout_lacks_a_changed_file(world):
    world.commit("Mixed", {"api/a.py": "a\n", "web/b.js": "b\n"})
    world.git("sparse-checkout", "set", "api")
    assert "not checked out (web/b.js)" in refused(world, "reset")


def unattended(world, *options):
    ran = review(world, "apply", "--unattended", "--result", world.home / "result.json", *options)
    assert json.loads((world.home / "result.json").read_text()) == ran.json
    assert ran.status == (ran.json["outcome"] == "failed")
    assert ran.json["new_head"] in (None, head(world))
    return ran.json


def test_unattended_folds_only_explicit_markers(world):
    three_commits(world)
    assert unattended(world, "--base", "main")["outcome"] == "unchanged"
    world.commit("fixup! Add prices", {"shop/tax.py": "x\n"})
    result = unattended(world, "--base", "main", "--test-cmd", "true")
    assert (result["outcome"], result["validation"]["passed"], len(result["decisions"])) == ("applied", True, 1)
    assert log(world) == ["Add the cart", "Add prices", "Fix the cart total"]


def test_an_unattended_failure_is_json_too_and_leaves_the_head(world):
    a, b, c = three_commits(world)
    assert "needs --base" in unattended(world)["reason"]
    assert "cannot be read" in unattended(world, "--base", "main", "missing.yaml")["reason"]
    assert (
        "never drops"
        in unattended(world, "--base", "main", save(world, plan_of(world, act(a), act(b, "drop"), act(c))))["reason"]
    )
    plan = save(world, plan_of(world, act(a), act(b, "fixup"), act(c)))
    assert "Validation failed (tests)" in unattended(world, "--base", "main", "--test-cmd", "false", plan)["reason"]
    assert (head(world), world.git("for-each-ref", "refs/suspect")) == (c, "")


def test_an_unattended_run_leaves_json_after_wrong_options_and_after_a_kill(world):
    three_commits(world)
    assert "--dry-run does not go" in unattended(world, "--base", "main", "--dry-run")["reason"]
    tip, result = world.commit("fixup! Add prices", {"shop/tax.py": "x\n"}), world.home / "result.json"
    options = "--unattended", "--base", "main", "--result", result, "--test-cmd", "kill -KILL $PPID"
    command = [sys.executable, "-m", "suspect_commits", "review", "apply", *options]
    assert subprocess.run(command, cwd=world.repo, env=os.environ | {"TMPDIR": str(world.home)}).returncode < 0
    left = json.loads(result.read_text())
    check_output("review_unattended.output", left)
    assert (left["outcome"], head(world)) == ("failed", tip)
    assert "overwrite the plan" in refused(world, "apply", "--unattended", "--result", result, result)


def test_a_marker_is_found_in_a_file_that_git_is_told_not_to_diff(world):
    sha = world.commit("Add a lock file", {".gitattributes": "*.lock -diff\n", "a.lock": "a\r\n<<<<<<< HEAD\r\n"})
    world.commit("Add a picture", {"a.png": "\0\1\n<<<<<<<<\n"})
    assert validate(world)["conflict_markers"]["details"] == [f"{sha[:8]} a.lock:2"]


def test_a_key_that_failing_tests_print_is_masked_on_all_its_lines(world):
    world.write({world.home / "key": "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN\n"})
    assert "MIIE" not in str(validate(world, "--test-cmd", "cat ~/key; false"))


@pytest.mark.parametrize(
    ("on_trunk", "on_branch"),
    [
        ("git mv lib/a.py one.py", "git mv lib/a.py two.py"),
        ("git mv lib/a.py one.py", "git rm -q lib/a.py"),
        ("git mv lib src", "echo new > lib/c.py"),
    ],
)
def test_a_rebase_onto_trunk_never_settles_a_conflict_of_renames(world, on_trunk, on_branch):
    world.commit("Add a library", {"lib/a.py": code("a"), "lib/b.py": code("b")})
    world.git("branch", "-f", "main")
    for branch, command in (("main", on_trunk), ("work", on_branch)):
        world.git("switch", "-q", branch)
        subprocess.run(command, shell=True, cwd=world.repo, check=True)
        world.commit(f"Change {branch}")
    assert "conflicts with trunk" in refused(world, "finish", "--merge", "rebase")


def test_commits_that_a_stale_trunk_has_yet_to_pull_are_not_validated(world):
    pulled = world.commit(f"Add theirs\n\n{AI}", {"theirs": "1\n"})
    add_remote(world, "work:main")
    tip = three_commits(world)[-1]
    later = world.git("commit-tree", "-p", pulled, "-m", "Later", f"{pulled}^{{tree}}")
    world.git("update-ref", "refs/remotes/origin/main", later)
    result = succeed(world, "finish", "--merge", "ff")
    assert (result["validation"]["base"], world.git("rev-parse", "main")) == (pulled, tip)
    assert "pull before you push" in result["notes"][0]


@pytest.mark.parametrize("accepted_by", ["the advice", "a push"])
def test_content_changed_on_purpose_after_a_reset_does_not_fail_validation_for_ever(world, accepted_by):
    three_commits(world)
    succeed(world, "reset")
    world.commit("Add a shop", {"shop/prices.py": "changed\n"})
    advice = validate(world)["same_tree"]["summary"].split("`")[1]
    if accepted_by == "a push":
        add_remote(world, "main", "work")
    else:
        world.git(*advice.split()[1:])
    assert validate(world)["passed"]
    assert succeed(world, "reset", "--allow-published")["backup"].endswith("/2/old")
