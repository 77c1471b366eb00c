import pytest

from support.claude_session import PASSED, code
from support.codex_session import CodexSession
from support.world import reasons

JEST_SUITE_FAILED = "Test Suites: 1 failed, 4 passed, 5 total\nTests:       20 passed, 20 total\n"


def test_a_failure_piped_into_tail_exits_zero(world, session):
    session.run("pytest 2>&1 | tail -15", "2 failed, 10 passed in 0.3s")
    assert reasons(world, session.commit()) == {"tests_failing"}


def test_head_cuts_off_the_summary(world, session):
    session.run("pytest | head -3", "===== test session starts =====\nplatform linux\nrootdir: /shop")
    verdict = world.verdict(session.commit())
    assert (verdict.reasons, verdict.severity) == ({"no_outcome_detected"}, "low")
    assert verdict.entry["sessions"][0]["outcome"] is None


def test_grep_for_failures_finds_nothing_and_exits_one(world, session):
    session.run("go test ./... | grep FAIL", "", 1)
    assert reasons(world, session.commit()) == {"no_outcome_detected"}


def test_a_jest_suite_fails_although_every_test_that_ran_passed(world, session):
    session.run("npx jest 2>&1 | tail", JEST_SUITE_FAILED)
    session.say("Done: all tests pass.")
    assert reasons(world, session.commit()) == {"tests_failing", "demoted_claim"}


def test_the_user_declines_the_integration_run(world, session):
    session.tests_pass("pytest tests/unit")
    session.declined("pytest tests/integration")
    assert reasons(world, session.commit()) == "proven"


def test_commands_that_only_mention_a_runner(world, session):
    session.run("cat tsconfig.json", "{}")
    session.run("pip install pytest", "Successfully installed pytest-9.0.0")
    assert reasons(world, session.commit("make pytest pass")) == {"no_test_run"}


def test_a_runner_inside_two_shells(world, session):
    session.run("""zsh -lc "zsh -lc 'pytest -q'" """)
    assert reasons(world, session.commit()) == "proven"


def test_a_source_file_is_moved_after_the_tests_passed(world):
    world.commit("Add stock", {"stock.py": code("stock")})
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass()
    session.git("mv", "stock.py", "inventory.py")
    session.say("The tests pass.")
    assert reasons(world, session.commit()) == {"stale_proof", "demoted_claim"}


def test_prose_and_comments_are_edited_after_the_tests_passed(world, session):
    session.tests_pass()
    session.append("README.md", "The cart now has values.\n")
    session.append("cart.py", "# The values are computed once.\n")
    session.replace("cart.py", "compute(1)", "compute(1)  # noqa: the second")
    assert reasons(world, session.commit()) == "proven"


def test_the_commits_hook_runs_the_suite(world, session):
    sha = session.commit(hook_output=PASSED)
    session.say("The tests pass.")
    assert reasons(world, sha) == "proven"


def test_one_unrelated_file_passes_after_the_suite_failed(world, session):
    session.tests_fail()
    session.tests_pass("pytest tests/test_other.py")
    assert reasons(world, session.commit()) == {"tests_failing"}


def test_the_compiler_fails_after_the_tests_passed(world, session):
    session.tests_pass()
    session.run("npx tsc --noEmit", "src/cart.ts(3,7): error TS2322: Type 'string' is not assignable.", 2)
    assert reasons(world, session.commit()) == {"tests_failing"}


def test_a_failing_test_is_renamed_and_rewritten(world, session):
    session.write("tests/test_cart.py", "def test_total():\n    assert total() == 1\n")
    session.tests_fail("pytest -k test_total")
    session.write("tests/test_cart.py", "def test_sum_of_items():\n    assert total() == 2\n")
    session.tests_pass("pytest -k test_sum_of_items")
    assert reasons(world, session.commit()) == "proven"


def test_the_session_passes_on_another_branch(world, session):
    sha = session.commit()
    session.git("switch", "main")
    session.tests_pass()
    session.git("switch", "work")
    assert reasons(world, sha) == {"no_test_run"}


def test_the_parent_merges_and_tests_a_subagents_worktree(world):
    parent, worktree = world.claude(), world.repo.parent / "helper"
    parent.git("worktree", "add", "-q", "-b", "helper", worktree)
    helper = parent.subagent(cwd=worktree)
    helper.write("cart.py", code("cart"))
    sha = helper.commit()
    parent.tests_pass()
    assert world.verdict(sha, "--branch", "helper").reasons == {"no_test_run"}
    parent.git("merge", "helper")
    parent.tests_pass()
    assert world.verdict(sha)[::3] == ("proven", {parent.id})


def test_a_person_wrote_most_of_the_commit(world):
    session = world.claude()
    session.write("cart.py", code("cart", 3))
    session.tests_pass()
    verdict = world.verdict(world.commit("Add the cart", {"cart.py": code("cart", 3) + code("person", 12)}))
    assert (verdict.list, verdict.sessions) == ("unknown", {session.id})
    assert (verdict.entry["lines_attributed"], verdict.entry["lines_changed"]) == (3, 15)


def test_two_live_sessions_in_one_checkout(world):
    first, second = world.claude(), world.claude()
    first.write("a.py", code("first"))
    second.write("b.py", code("second"))
    first.tests_pass()
    verdict = world.verdict(second.commit(paths=["b.py"]))
    assert (verdict.sessions, verdict.reasons) == ({second.id}, {"no_test_run"})


def test_one_session_commits_one_file_twice(world, session):
    session.tests_pass()
    first = session.commit("Add the cart")
    session.append("cart.py", code("more"))
    session.tests_fail()
    second = session.commit("Extend the cart")
    assert (reasons(world, first), reasons(world, second)) == ("proven", {"tests_failing"})


def test_a_session_only_read_what_a_person_wrote(world):
    session = world.claude()
    world.write({"cart.py": code("person")})
    session.result(session.call("Read", file_path=str(world.repo / "cart.py")), code("person"))
    session.run("git diff", "".join(f"+{line}\n" for line in code("person").splitlines()))
    verdict = world.verdict(world.commit("Add the cart"))
    assert (verdict.list, verdict.sessions) == ("unknown", set())


def test_rebased_three_days_later(world, session):
    session.tests_fail()
    before = world.verdict(session.commit())
    world.tick(3 * 86400)
    world.git("switch", "main")
    world.commit("Move on", {"other.py": code("other")})
    world.git("rebase", "main", "work")
    after = world.verdict(world.git("rev-parse", "HEAD"))
    assert after.entry["sha"] != before.entry["sha"]
    assert after.entry["sessions"] == before.entry["sessions"]
    assert after.reasons == {"tests_failing"}


def test_a_tested_and_an_untested_commit_are_squashed(world, session):
    session.tests_pass()
    session.commit()
    other = world.claude()
    other.write("stock.py", code("stock"))
    other.commit()
    world.git("reset", "--soft", "main")
    verdict = world.verdict(world.commit("Add the cart and stock"))
    assert (verdict.list, verdict.sessions) == ("suspect", {session.id, other.id})


@pytest.mark.parametrize("place", ["../feature", ".claude/worktrees/feature"])
def test_the_worktree_has_been_removed(world, place):
    worktree = (world.repo / place).resolve()
    world.git("worktree", "add", "-q", "-b", "feature", worktree)
    session = world.claude(worktree)
    session.write("cart.py", code("cart"))
    session.tests_pass()
    sha = world.commit("Add the cart", cwd=worktree)
    world.git("worktree", "remove", worktree)
    assert world.verdict(sha, "--branch", "feature")[::3] == ("proven", {session.id})


def test_a_session_in_a_parent_folder_edits_two_repositories(world):
    other = world.new_repo("warehouse")
    session = world.claude(world.repo.parent)
    session.write("shop/cart.py", code("cart"))
    session.write("warehouse/cart.py", code("stock"))
    session.tests_pass("cd shop && pytest")
    assert reasons(world, world.commit("Add the cart")) == "proven"
    verdict = world.verdict(world.commit("Add stock", cwd=other), repo=other)
    assert verdict.reasons == {"no_test_run"}
    assert verdict.entry["sessions"][0]["evidence_path"] == str(other / "cart.py")


@pytest.mark.parametrize(
    "name", ["中文.py", "my cart.py", 'the "cart".py', "it's.py", "é\t\\.py", "a b/c b/d.py", "-rf.py"]
)
def test_an_unusual_file_name(world, name):
    session = world.claude()
    session.write(name, code("cart"))
    verdict = world.verdict(world.commit("Add the cart"))
    assert (verdict.sessions, verdict.entry["sessions"][0]["match"]) == ({session.id}, "lines")


def test_the_only_edit_is_in_a_workflows_subagent(world):
    session = world.claude()
    helper = session.subagent("a", folder="subagents/workflows/wf_1")
    helper.write("cart.py", code("cart"))
    verdict = world.verdict(world.commit("Add the cart"))
    [evidence] = verdict.entry["sessions"][0]["evidence"]
    assert verdict.sessions == {session.id}
    assert (evidence["subagent"], evidence["log"]) == ("a", str(helper.log))


@pytest.mark.parametrize("parent_log_remains", [True, False])
def test_a_codex_fork_replays_its_parents_passing_test(world, parent_log_remains):
    parent = CodexSession(world)
    parent.run("pytest -q", PASSED)
    fork = parent.fork()
    fork.write("cart.py", code("cart"))
    if not parent_log_remains:
        parent.log.unlink()
    verdict = world.verdict(world.commit("Add the cart"))
    assert verdict.sessions == {fork.id}
    assert verdict.reasons == {"stale_proof" if parent_log_remains else "no_test_run"}


def test_a_codex_replay_does_not_prove_what_the_parent_edited_meanwhile(world):
    parent = CodexSession(world)
    parent.run("pytest -q", PASSED)
    history = list(parent.records)
    parent.write("cart.py", code("cart"))
    parent.records = [(kind, payload | {"call_id": "renamed"}) for kind, payload in history]
    parent.fork()
    assert reasons(world, world.commit("Add the cart")) == {"stale_proof"}
