"""Checks on a hosted service, or by another checkout's script."""

import pytest

from support.claude_session import FAILED, PASSED, code
from support.world import reasons


@pytest.mark.parametrize(
    ("command", "is_pushed", "expected"),
    [
        ("glab ci status", True, {"no_outcome_detected"}),
        ("glab ci status", False, {"no_test_run"}),
        ("glab ci lint", True, {"no_test_run"}),
        ("sleep 60 && aws --profile shop amplify get-job --job-id 4", True, {"no_outcome_detected"}),
        ("aws amplify list-apps", True, {"no_test_run"}),
        ("az pipelines runs show --id 4", True, {"no_outcome_detected"}),
        ("npx vercel inspect shop.example.com --wait", True, {"no_outcome_detected"}),
    ],
)
def test_a_hosted_build_is_looked_at(world, command, is_pushed, expected):
    session = world.claude()
    session.write("cart.py", code("cart"))
    sha = session.commit()
    if is_pushed:
        session.run("git push")
    session.run(command, "SUCCEED\n")
    assert reasons(world, sha) == expected


def test_looking_at_a_hosted_build_clears_no_failure(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_fail()
    sha = session.commit()
    session.run("git push && glab ci status", "Pipeline state: running\n")
    assert reasons(world, sha) == {"tests_failing"}


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        ("bash .worktrees/other/scripts/test.sh", PASSED, 0, {"no_outcome_detected"}),
        ("../sibling/test.sh", PASSED, 0, {"no_outcome_detected"}),
        ("../sibling/test.sh", FAILED, 1, {"tests_failing"}),
        ("bash scripts/test.sh", PASSED, 0, "proven"),
        ("sh ../gone/test.sh", PASSED, 0, "proven"),
    ],
)
def test_a_script_of_another_checkout_may_have_tested_that_one(world, command, output, exit_code, expected):
    world.git("worktree", "add", "--detach", "../sibling")
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.run(command, output, exit_code)
    assert reasons(world, session.commit()) == expected
