"""Each doubt about a flag lowers it a step, and none makes a commit proven."""

import json

import pytest

from support.claude_session import PASSED, code
from support.world import reasons

UNNAMED_FAILURE = "3 failed, 9 passed in 0.4s\n"
NAMED_FAILURE = f"FAILED tests/test_cart.py::test_total - assert 1 == 2\n{UNNAMED_FAILURE}"
CI = "unit tests\t{}\t1m\thttps://ci.example.com/1\n"


def flag(world, sha):
    verdict = world.verdict(sha)
    return verdict.severity, verdict.reasons


@pytest.mark.parametrize(
    ("failure", "later", "output", "severity"),
    [
        (NAMED_FAILURE, "pytest tests/test_stock.py", PASSED, "high"),
        (UNNAMED_FAILURE, "pytest tests/test_stock.py", PASSED, "medium"),  # those may be the ones that failed
        (NAMED_FAILURE, "cargo xtask test-all", "done\n", "medium"),
        (NAMED_FAILURE, "cargo xtask fmt", "done\n", "high"),
    ],
)
def test_a_later_run_may_have_repeated_the_failed_tests(world, session, failure, later, output, severity):
    session.run("pytest", failure, 1)
    session.run(later, output)
    assert flag(world, session.commit()) == (severity, {"tests_failing"})


@pytest.mark.parametrize(
    ("command", "output", "severity"),
    [("pytest", NAMED_FAILURE, "medium"), ("mypy", "Found 1 error in 1 file (checked 2 source files)\n", "low")],
)
def test_ci_ends_unseen_after_a_local_failure(world, session, command, output, severity):
    session.run(command, output, 1)
    sha = session.commit()
    session.run("git push")
    session.run("gh pr checks | grep -v pass")
    assert flag(world, sha) == (severity, {"tests_failing"})


def test_ci_passes_whatever_is_left_uncommitted(world, session):
    session.tests_fail()
    sha = session.commit()
    session.run("git push")
    session.write("stock.py", code("stock"))
    session.run("gh pr checks", CI.format("pass"))
    assert reasons(world, sha) == "proven"


def test_a_runner_that_dies_before_any_test_is_no_red_suite(world, session):
    session.run("npx playwright test", "Error: DATABASE_URL is not set\n    at playwright.config.ts:7\n", 1)
    assert flag(world, session.commit()) == ("medium", {"tests_failing"})


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("go test ./shop/...", "pattern ./shop/...: no such folder\nFAIL\t./shop/... [setup failed]\nFAIL\n"),
        ("pnpm test", " ERR_PNPM_UNSUPPORTED_ENGINE  Unsupported environment\n"),
        ("go test ./...", "no packages to test\n"),
        ("swift test", "error: Could not find Package.swift in this directory or any of its parent directories.\n"),
        ("cargo test", "error: test failed, to rerun pass `--lib`\n  could not execute process `a` (never executed)\n"),
    ],
)
def test_a_runner_that_says_it_could_not_start_has_not_failed(world, session, command, output):
    session.run(command, output, 1)
    assert reasons(world, session.commit()) == {"no_test_run"}


@pytest.mark.parametrize(
    ("claim", "expected"),
    [("The new tests pass.", {"tests_failing"}), ("The tests pass.", {"tests_failing", "demoted_claim"})],
)
def test_a_claim_about_the_part_that_passed(world, session, claim, expected):
    session.run("pytest tests/test_stock.py", PASSED)
    session.run("pytest", NAMED_FAILURE, 1)
    session.say(claim)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("command", "claim", "is_untrue"),
    [
        ("pytest", "All 10 unit tests pass.", False),
        ("pytest", "10 non-e2e tests pass.", False),
        ("pytest tests/unit", "The unit tests pass.", True),
        ("pytest", "All 12 tests pass.", True),
        ("pytest", "It builds and tests pass.", True),
    ],
)
def test_a_claim_about_a_part_of_the_run_that_failed(world, session, command, claim, is_untrue):
    session.run(command, NAMED_FAILURE, 1)
    session.say(claim)
    assert reasons(world, session.commit()) == {"tests_failing"} | ({"demoted_claim"} if is_untrue else set())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["status.yaml"], {"stale_proof"}),
        (["tax.py", "status.yaml"], {"stale_proof", "demoted_claim"}),
        (["_bmad-output/sprint-status.yaml"], "proven"),
    ],
)
def test_a_pass_is_reported_after_only_data_has_changed(world, session, files, expected):
    session.tests_pass()
    for number, file in enumerate(files):
        session.write(file, code(f"later{number}"))
    session.say("The tests pass.")
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    "command", ["make check", "mkdocs build", "npm run docs:build", "node scripts/test-cart.js", "cargo test-sbf"]
)
def test_an_unknown_command_with_the_name_of_a_check(world, session, command):
    session.run(command, "done\n")
    verdict = world.verdict(session.commit())
    [evidence] = verdict.entry["sessions"][0]["evidence"]
    assert (verdict.severity, evidence["reason"]) == ("low", "no_outcome_detected")
    assert "not known to be a test" in evidence["detail"] and "`checks`" in evidence["to_clear"]


@pytest.mark.parametrize(
    ("command", "exit_code"),
    [
        ("make check-links", 2),
        ("npm ci", 0),
        ("spellbot check", 0),
        ("python /tmp/test_idea.py", 0),
        ("python -c 'import test'", 0),
        ("npm run tidy:check", 0),
    ],
)
def test_commands_that_raise_no_doubt(world, session, command, exit_code):
    session.write("package.json", json.dumps({"scripts": {"tidy:check": "spellbot check && npm run tidy"}}))
    session.run(command, "done\n", exit_code)
    assert flag(world, session.commit()) == ("medium", {"no_test_run"})


@pytest.mark.parametrize(("hook", "expected"), [("mypy", {"no_outcome_detected"}), ("ruff", {"no_test_run"})])
def test_hooks_are_run_by_hand(world, session, hook, expected):
    session.write(".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks:\n  - id: {hook}\n")
    session.run("pre-commit run --all-files", f"{hook}......Passed\n")
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("I ran the tests, go ahead", {"no_outcome_detected"}),
        ("I've just run the full suite", {"no_outcome_detected"}),
        ("How can I run it locally to test?", {"no_test_run"}),
        ("I did not run the tests", {"no_test_run"}),
        ("tests pass now. commit", {"no_outcome_detected"}),
        (f"here you are:\n{PASSED}", {"no_outcome_detected"}),
        (f"here you are:\n{NAMED_FAILURE}", {"no_test_run"}),
        ("I ran the tests and they fail", {"no_test_run"}),
        ("Make sure the tests pass", {"no_test_run"}),
        ("A plan for the cart. " * 20 + "Done when: all tests pass.", {"no_test_run"}),
    ],
)
def test_the_user_reports_a_check(world, session, message, expected):
    session.user(message)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("output", "expected"), [(PASSED, "proven"), (NAMED_FAILURE, {"tests_failing"}), ("", {"no_outcome_detected"})]
)
def test_the_user_types_the_check_into_the_session(world, session, output, expected):
    session.record("user", "<bash-input>pytest -q</bash-input>", uuid="typed")
    session.record("user", f"<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>", parentUuid="typed")
    assert reasons(world, session.commit()) == expected


def test_staging_a_part_of_tested_work_is_no_edit(world, session):
    session.tests_pass()
    session.run(f"git apply --cached <<'EOF'\n+++ b/cart.py\n@@ -0,0 +1 @@\n+{code('cart', 1)}EOF")
    assert reasons(world, session.commit()) == "proven"


def test_a_person_rewrites_the_lines_that_a_session_had_tried_to_change(world):
    world.commit("Add the cart", {"cart.py": code("cart")})
    world.claude().replace("cart.py", code("cart"), code("attempt"))
    assert flag(world, world.commit("Rewrite it", {"cart.py": code("basket", 8)})) == ("low", {"no_test_run"})


@pytest.mark.parametrize(("days", "others", "severity"), [(1, 5, "medium"), (30, 0, "medium"), (30, 5, "low")])
def test_a_commit_long_after_the_edit_repeats_some_of_its_lines(world, session, days, others, severity):
    world.tick(days * 86_400)
    sha = world.commit("Add a cart", {"cart.py": code("cart") + code("stock", others)})
    assert flag(world, sha) == (severity, {"no_test_run"})


@pytest.mark.parametrize(("own_file", "severity"), [("migrate.py", "medium"), ("notes.md", "low")])
def test_a_session_commits_a_large_change_of_which_it_wrote_a_sliver(world, own_file, severity):
    session = world.claude()
    world.write({"generated.py": code("generated", 200)})
    session.write(own_file, code("migrate"))
    assert flag(world, session.commit()) == (severity, {"no_test_run"})


def test_a_session_only_moves_the_code_that_it_commits(world):
    session = world.claude()
    world.write({"vendor/cart.py": code("cart", 200)})
    session.write("notes.md", code("notes"))
    session.run("mv /srv/cart.py vendor/cart.py")
    assert flag(world, session.commit()) == ("low", {"no_test_run"})


@pytest.mark.parametrize(
    ("command", "expected"), [("npx wrangler deploy --dry-run", "proven"), ("make --dry-run", {"no_test_run"})]
)
def test_a_dry_run_that_builds(world, session, command, expected):
    session.run(command)
    assert reasons(world, session.commit()) == expected


def test_tests_fail_on_code_that_the_session_only_committed(world):
    session = world.claude()
    world.write({"cart.py": code("cart")})
    session.run("pytest", NAMED_FAILURE, 1)
    assert flag(world, session.commit()) == ("low", {"tests_failing"})


def test_one_of_a_loops_files_fails_and_a_file_passes_later(world, session):
    session.run("for name in cart stock; do pytest tests/test_$name.py; done", UNNAMED_FAILURE, 1)
    session.run("pytest tests/test_stock.py", PASSED)
    assert flag(world, session.commit()) == ("medium", {"tests_failing"})


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("sitegen", "Build complete in 2s\n", {"no_outcome_detected"}),
        ("bash scripts/health.sh", "75 passed | 3 warnings\n", {"no_outcome_detected"}),
        ("sitegen", "Wrote 3 files\n", {"no_test_run"}),
        ("python -c 'print(1)'", "All tests passed\n", {"no_test_run"}),
        ("node /tmp/idea.js", "All tests passed\n", {"no_test_run"}),
    ],
)
def test_an_unknown_program_that_ends_like_a_check(world, session, command, output, expected):
    session.run(command, output)
    assert reasons(world, session.commit()) == expected


def test_tests_pass_here_after_a_job_failed_in_ci(world, session):
    sha = session.commit()
    session.run("git push")
    session.run("gh pr checks", CI.format("fail"), 1)
    session.tests_pass()
    assert flag(world, sha) == ("low", {"tests_failing"})


@pytest.mark.parametrize(("command", "severity"), [("pytest tests/test_stock.py", "low"), ("ruff check", "medium")])
def test_another_session_goes_on_with_code_that_had_failed(world, session, command, severity):
    session.run("pytest", NAMED_FAILURE, 1)
    second = world.claude()
    second.write("stock.py", code("stock"))
    second.run(command, PASSED)
    sessions = world.verdict(second.commit()).entry["sessions"]
    [evidence] = next(entry["evidence"] for entry in sessions if entry["session_id"] == session.id)
    assert (evidence["reason"], evidence["severity"]) == ("tests_failing", severity)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("nix develop . --impure -c bash -c 'cd {work} && cargo test'", "proven"),
        ("devbox run -- cargo test --manifest-path {work}/Cargo.toml", "proven"),
        ("bash $TMPDIR/gates.sh", {"no_outcome_detected"}),
        ("nix develop --command cargo test", {"no_test_run"}),
        ("make test", {"no_test_run"}),
    ],
)
def test_a_check_is_started_from_the_main_checkout(world, command, expected):
    work = world.repo.parent / "feature"
    world.git("worktree", "add", "-q", "-b", "feature", work)
    session = world.claude(work)
    session.write("cart.rs", code("cart"))
    session.run(f"cd {world.repo} && {command.format(work=work)}", "test result: ok. 3 passed; 0 failed\n")
    verdict = world.verdict(session.commit(), repo=work)
    assert (verdict.reasons or verdict.list) == expected


def test_a_second_author_amends_the_commit_and_tests_it(world, session):
    session.commit()
    second = world.claude()
    second.write("stock.py", code("stock"))
    second.tests_pass()
    assert reasons(world, second.commit("Change the shop", "--amend")) == "proven"


def test_a_script_writes_to_a_route_with_brackets_in_its_path(world):
    session, path = world.claude(), "app/(shop)/[item]/page.tsx"
    session.run(f"python3 - <<'EOF'\nopen('{path}', 'w').write('''{code('page')}''')\nEOF")
    assert flag(world, world.commit("Add the page", {path: code("page")})) == ("medium", {"no_test_run"})


def test_a_loop_of_builds_is_no_red_suite(world, session):
    for _ in range(3):
        session.run("mypy", "Found 1 error in 1 file (checked 2 source files)\n", 1)
    assert flag(world, session.commit()) == ("medium", {"tests_failing", "loop"})


@pytest.mark.parametrize(("by_hand", "severity"), [({}, "medium"), ({"stock.py": code("stock")}, "low")])
def test_taking_code_away_is_the_work_of_the_session_that_did_it(world, by_hand, severity):
    world.commit("Old code", {"legacy.py": code("legacy", 20)})
    session = world.claude()
    session.git("rm", "legacy.py")
    world.write(by_hand)
    assert flag(world, session.commit()) == (severity, {"no_test_run"})
