"""What a session sees once the commit is made."""

import pytest

from support.claude_session import FAILED, PASSED, code
from support.world import reasons


@pytest.fixture
def session(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    return session


@pytest.fixture
def proven(session):
    session.tests_pass("pytest -q tests/test_tax.py")
    return session.commit()


def test_a_wider_suite_fails_on_the_same_code(world, session, proven):
    session.tests_fail()
    verdict = world.verdict(proven)
    assert (verdict.reasons, verdict.entry["severity"]) == ({"tests_failing"}, "high")


def test_that_failure_is_then_fixed_and_committed(world, session, proven):
    session.tests_fail()
    session.write("stock.py", code("stock"))
    session.tests_pass()
    session.commit()
    assert reasons(world, proven) == "proven"


@pytest.mark.parametrize(
    "command", ["echo 'rate = 2' > tax.py", "git pull", "git stash pop", "git checkout main -- tax.py"]
)
def test_the_code_changes_before_the_suite_fails(world, session, proven, command):
    session.run(command)
    session.tests_fail()
    assert reasons(world, proven) == "proven"


@pytest.mark.parametrize(("name", "expected"), [("tax.py", "proven"), ("NOTES.md", {"tests_failing"})])
def test_someone_else_commits_before_the_suite_fails(world, session, proven, name, expected):
    world.commit("Describe the cart", {"README.md": "A cart holds what is to be bought.\n"})
    world.commit("Add tax", {name: code("tax")})
    session.tests_fail()
    assert reasons(world, proven) == expected


def test_the_session_itself_commits_a_record_before_the_suite_fails(world, session, proven):
    world.write({"roadmap.json": '{"step": 2}\n'})
    session.commit()
    session.tests_fail()
    assert reasons(world, proven) == {"tests_failing"}


def test_someone_else_commits_after_the_suite_failed(world, session, proven):
    session.tests_fail()
    world.commit("Add tax", {"tax.py": code("tax")})
    assert reasons(world, proven) == {"tests_failing"}


def test_an_untested_commit_is_not_blamed_for_a_failure_on_someone_elses_later_commit(world, session):
    sha = session.commit()
    world.commit("Add tax", {"tax.py": code("tax")})
    session.tests_fail()
    assert reasons(world, sha) == {"no_test_run"}


def test_a_later_failure_that_shows_no_red_test_takes_no_proof_away(world, session, proven):
    session.run("make build", "make: *** [build] Error 1\n", 2)
    assert reasons(world, proven) == "proven"


@pytest.mark.parametrize(
    ("rerun", "output", "expected"), [("pytest -q", PASSED, "proven"), ("pytest -q | head -1", "", {"tests_failing"})]
)
def test_a_commit_made_on_a_red_suite_needs_a_pass_that_is_seen(world, session, rerun, output, expected):
    session.run("mypy .", "Success: no issues found in 1 source file\n")
    session.run("pytest -q", FAILED, 1)
    sha = session.commit()
    session.write("stock.py", code("stock"))
    session.run(rerun, output)
    session.commit()
    verdict = world.verdict(sha)
    assert (reasons(world, sha), verdict.entry.get("severity")) == (expected, None if output else "medium")
