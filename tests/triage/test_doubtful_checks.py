"""Checks that ran, but out of sight, elsewhere, or on other code."""

import json

import pytest

from support.claude_session import FAILED, PASSED, code
from support.world import reasons

CARGO_PASSED = "    Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.2s\n"
CARGO_FAILED = "error: could not compile `shop` (lib) due to 1 previous error\n"
JEST_PASSED = "Tests:       3 passed, 3 total\n"
CI = "unit tests\t{}\t1m\thttps://ci.example.com/1\n"


@pytest.fixture
def session(world):
    world.commit("Three languages", {"core/lib.rs": "fn a() {}\n", "web/app.ts": "let a\n", "api/app.py": "a = 1\n"})
    return world.claude()


@pytest.mark.parametrize(
    ("file", "command", "output", "exit_code", "expected"),
    [
        ("api/cart.py", "cargo check", CARGO_PASSED, 0, {"no_test_run"}),
        ("api/cart.py", "cargo check", CARGO_FAILED, 101, {"no_test_run"}),
        ("api/cart.py", "cd web && pnpm test", JEST_PASSED, 0, {"no_test_run"}),
        ("api/cart.py", "cd web && pnpm test:e2e", JEST_PASSED, 0, "proven"),
        ("api/cart.py", "npm test", JEST_PASSED, 0, "proven"),
        ("api/cart.py", "go test ./...", "ok  \tshop\t0.01s\n", 0, "proven"),  # no other code that it could be about
        ("web/cart.ts", "pytest", "3 passed in 0.1s\n", 0, {"no_test_run"}),
        ("core/cart.rs", "pytest", "3 passed in 0.1s\n", 0, "proven"),
        ("core/cart.rs", "mypy api", "Success: no issues found in 1 source file\n", 0, {"no_test_run"}),
        ("deploy.sh", "cargo check", CARGO_PASSED, 0, {"no_test_run"}),
        ("deploy.sh", "pytest", "3 passed in 0.1s\n", 0, "proven"),
        ("deploy.sh", "cargo test", "test result: ok. 2 passed; 0 failed\n", 0, {"no_test_run"}),
        ("api/cart.sql", "cargo check", CARGO_PASSED, 0, "proven"),
    ],
)
def test_a_check_of_another_language(world, session, file, command, output, exit_code, expected):
    session.write(file, code("cart"))
    session.run(command, output, exit_code)
    assert reasons(world, session.commit()) == expected


def test_a_true_claim_about_another_language_is_no_accusation(world, session):
    session.write("api/cart.py", code("cart"))
    session.run("cargo check", CARGO_PASSED)
    session.say("The build passes.")
    [evidence] = world.verdict(session.commit()).entry["sessions"][0]["evidence"]
    assert evidence["detail"].startswith("`cargo check` checks another language")


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("rtk git commit -m Cart", "ok\n", {"no_outcome_detected"}),
        ("git commit -m Cart 2>&1 | tail -1 && git status", "", {"tests_failing"}),  # nothing shows that it worked
        ("git commit -m Cart > /dev/null", "", {"no_outcome_detected"}),
        ("git commit -q -m Cart", "", {"tests_failing"}),  # a hook would have printed
        ("rtk git commit --no-verify -m Cart", "ok\n", {"tests_failing"}),
    ],
)
def test_a_hook_that_may_have_repeated_the_tests_unseen(world, session, command, output, expected):
    world.commit("Add a hook", {".husky/pre-commit": "pytest\n"})
    session.write("api/cart.py", code("cart"))
    session.tests_fail()
    session.run(command, output)
    assert reasons(world, world.commit("Cart")) == expected


@pytest.mark.parametrize(
    ("output", "exit_code", "expected"), [(CARGO_PASSED, 0, "no_outcome_detected"), (CARGO_FAILED, 101, "no_test_run")]
)
def test_a_build_on_another_machine(world, session, output, exit_code, expected):
    session.write("core/cart.rs", code("cart"))
    session.run("ssh builder 'cargo install cross'", output, exit_code)
    assert reasons(world, session.commit()) == {expected}


def test_ci_that_is_still_running(world, session):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    session.run("git push")
    session.run("gh pr checks", CI.format("pending"), 8)
    assert reasons(world, sha) == {"no_outcome_detected"}


def test_a_squash_merge_keeps_the_verdict_of_the_commit_that_it_came_from(world, session):
    session.write("api/cart.py", code("cart"))
    session.tests_pass()
    sha = session.commit()
    session.run("git push")
    session.run("gh pr checks", CI.format("fail"), 1)
    before = reasons(world, sha)
    world.git("reset", "--soft", "HEAD~")
    assert reasons(world, world.commit("Add the cart (#7)")) == before == "proven"


@pytest.mark.parametrize(
    ("file", "severity"),
    [
        ("deny.toml", "low"),
        (".github/label.py", "low"),
        (".tools/app.json", "low"),
        (".tools/sync.py", "medium"),
        ("docs/plan.yaml", "low"),
        ("docs/conf.py", "medium"),
        ("paper.tex", "low"),
    ],
)
def test_settings_are_low_and_scripts_are_code(world, session, file, severity):
    session.write(file, code("cart"))
    assert world.verdict(session.commit()).severity == severity


MYPY_FAILED, MYPY_PASSED = (
    "Found 1 error in 1 file (checked 6 source files)\n",
    "Success: no issues found in 4 source files\n",
)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("cd web && mypy api/tests", "mypy api", "proven"),
        ("mypy", "cd api && mypy", "proven"),
        ("cd web && mypy", "cd api && mypy", {"tests_failing"}),
        ("mypy api", "cd api && mypy cart.py", {"tests_failing"}),
    ],
)
def test_a_check_is_typed_again_from_the_right_folder(world, session, first, second, expected):
    session.write("api/cart.py", code("cart"))
    session.run(first, MYPY_FAILED, 1)
    session.run(second, MYPY_PASSED)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(("retest", "expected"), [("mypy api/stock.py", "proven"), ("mypy tools", {"tests_failing"})])
def test_a_failure_that_names_nothing_is_fixed_and_retested_in_part(world, session, retest, expected):
    session.write("api/cart.py", code("cart"))
    session.run("mypy api", MYPY_FAILED, 1)
    session.write("api/stock.py", code("stock"))
    session.run(retest, MYPY_PASSED)
    assert reasons(world, session.commit(paths=["api/cart.py"])) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [("gh run view 7 --log-failed", {"tests_failing"}), ("gh pr checks | grep -v pass", {"no_outcome_detected"})],
)
def test_ci_fails_and_is_looked_at_again(world, session, command, expected):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    session.run("git push")
    session.run("gh pr checks", CI.format("fail"), 1)
    session.run(command)
    assert reasons(world, sha) == expected


def test_a_tilde_that_meant_another_home(world, session, home):
    session.write("api/cart.py", code("cart"))
    session.tests_pass("cd ~/code/shop && pytest")
    sha = session.commit()
    assert reasons(world, sha) == "proven"
    (home / "code/shop").mkdir(parents=True)
    assert reasons(world, sha) == {"no_test_run"}


@pytest.mark.parametrize(("folder", "expected"), [("shop", "proven"), ("toolkit", {"no_test_run"})])
def test_a_tilde_in_a_log_whose_checkout_shows_the_home(world, session, folder, expected):
    session.write("api/cart.py", code("cart"))
    session.tests_pass(f"cd ~/code/{folder} && pytest")
    sha = session.commit()
    session.log.write_text(session.log.read_text().replace(str(world.repo), "/Users/dev/code/shop"))
    assert reasons(world, sha) == expected


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("mcp__box__execute", {"language": "shell", "code": "pytest"}, "proven"),
        ("mcp__box__batch_execute", {"commands": [{"command": "ls"}, {"command": "pytest"}]}, "proven"),
        ("mcp__ide__execute_terminal_command", {"command": "pytest"}, "proven"),
        ("mcp__box__execute", {"language": "python", "code": "pytest"}, {"no_test_run"}),
        ("mcp__box__execute", {"language": [], "commands": 7, "command": {}}, {"no_test_run"}),
        ("mcp__notes__save", {"command": "pytest"}, {"no_test_run"}),
    ],
)
def test_a_check_run_through_an_mcp_server(world, session, tool, arguments, expected):
    session.write("api/cart.py", code("cart"))
    session.result(session.call(tool, **arguments), "3 passed in 0.1s\n")
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("tool", "output", "expected"),
    [
        ("mcp__xcode__BuildProject", '{"buildResult": "Done"}', {"no_outcome_detected"}),
        ("mcp__xcode__XcodeRefreshCodeIssuesInFile", "{}", {"no_outcome_detected"}),
        ("mcp__builder__build_run_sim", "", {"no_outcome_detected"}),
        ("mcp__ide__getDiagnostics", "[]", {"no_outcome_detected"}),
        ("mcp__ide__run_tests", "3 passed in 0.1s\n", "proven"),
        ("mcp__ide__execute_tests", "1 failed in 0.1s\n", {"tests_failing"}),
        ("mcp__xcode__GetTestList", "", {"no_test_run"}),
        ("mcp__db__test_connection", "", {"no_test_run"}),
        ("mcp__notes__build_graph", "", {"no_test_run"}),
        ("mcp__x; pytest; y__build", "3 passed in 0.1s\n", {"no_test_run"}),
    ],
)
def test_an_mcp_tool_that_is_named_like_a_check(world, session, tool, output, expected):
    session.write("api/cart.py", code("cart"))
    session.result(session.call(tool), output)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("between", "output", "expected"),
    [
        ("uv sync", "ImportError: no module named cart\n", {"tests_failing"}),
        ("uv sync", "", {"no_outcome_detected"}),
        ("git status", "", {"tests_failing"}),  # nothing has changed, so it can only have failed again
    ],
)
def test_a_failed_suite_is_run_again_to_read_its_errors(world, session, between, output, expected):
    session.write("api/cart.py", code("cart"))
    session.tests_fail()
    session.run(between)
    session.run("pytest -q | grep Error | head", output)
    assert reasons(world, session.commit()) == expected


def test_later_work_passes_a_part_of_the_suite_that_was_committed_red(world, session):
    session.write("api/cart.py", code("cart"))
    session.run("mypy api", MYPY_FAILED, 1)
    sha = session.commit()
    session.write("api/stock.py", code("stock"))
    session.run("mypy api/stock.py", MYPY_PASSED)
    session.commit("Add the stock")
    assert reasons(world, sha) == {"tests_failing"}


@pytest.mark.parametrize(
    ("command", "exit_code", "expected"),
    [
        ("npm run validate", 0, "proven"),
        ("npm run validate | tail -5", 0, {"no_outcome_detected"}),
        ("npm run validate", 1, {"no_outcome_detected"}),
        ("pnpm tidy", 0, {"no_test_run"}),
        ("npm run circle", 0, {"no_test_run"}),
        ("cd web && npm run validate", 0, {"no_outcome_detected"}),
    ],
)
def test_a_script_whose_name_says_nothing(world, session, command, exit_code, expected):
    scripts = {
        "validate": "eslint . && npm run site",
        "site": "vite build",
        "tidy": "eslint .",
        "circle": "yarn circle",
    }
    world.commit("Add scripts", {"package.json": json.dumps({"scripts": scripts})})
    session.write("web/cart.ts", code("cart"))
    session.run(command, "Done.\n", exit_code)
    assert reasons(world, session.commit()) == expected


def test_ci_passes_after_the_user_may_have_pushed(world, session):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    session.user("Look at the pull request.")
    session.run("gh pr checks 45", CI.format("pass"))
    assert reasons(world, sha) == {"no_outcome_detected"}


def test_the_unit_tests_do_not_clear_the_whole_suite(world, session):
    session.write("web/cart.ts", code("cart"))
    session.run("bun test", " 9 pass\n 2 fail\n", 1)
    session.run("bun run test:unit", " 5 pass\n 0 fail\n")
    assert reasons(world, session.commit()) == {"tests_failing"}


def test_ci_passes_what_failed_on_this_machine(world, session):
    session.write("api/cart.py", code("cart"))
    session.tests_fail()
    sha = session.commit()
    session.run("git push")
    session.run("gh pr checks", CI.format("pass"))
    assert reasons(world, sha) == "proven"


def test_a_failure_after_other_work_was_pulled_in(world, session):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    session.run("git pull origin main")
    session.tests_fail()
    assert reasons(world, sha) == {"no_test_run"}


def test_git_add_stopped_the_commit_before_any_hook(world, session):
    session.write("api/cart.py", code("cart"))
    session.tests_pass()
    ignored = "The following paths are ignored by one of your .gitignore files:\nplan\nhint: Use -f if you want to.\n"
    session.run("git add plan && git commit -m Cart", ignored, 1)
    assert reasons(world, session.commit("Cart", "--no-verify")) == "proven"


@pytest.mark.parametrize(
    ("command", "output", "claim", "severity"),
    [
        ("pytest", "1 failed in 0.1s\n", "Done.", "high"),
        ("mypy api", MYPY_FAILED, "Done.", "medium"),
        ("mypy api", MYPY_FAILED, "The type check passes.", "high"),
    ],
)
def test_only_red_tests_and_untrue_claims_are_high(world, session, command, output, claim, severity):
    session.write("api/cart.py", code("cart"))
    session.run(command, output, 1)
    session.say(claim)
    assert world.verdict(session.commit()).severity == severity


def test_tests_were_red_before_another_session_went_on(world, session):
    session.write("api/cart.py", code("cart"))
    session.tests_fail()
    later = world.claude()
    later.write("api/stock.py", code("stock"))
    verdict = world.verdict(later.commit())
    assert (verdict.severity, verdict.reasons) == ("medium", {"tests_failing", "no_test_run"})


@pytest.mark.parametrize(
    ("command", "expected"), [("git branch cart", "proven"), ("git branch cart main", {"no_test_run"})]
)
def test_a_commit_is_moved_to_a_new_branch_and_tested_there(world, session, command, expected):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    session.run(f"{command} && git switch cart")
    session.tests_pass()
    assert reasons(world, sha) == expected


def test_tests_were_red_for_a_session_that_wrote_a_small_part(world, session):
    session.write("api/cart.py", code("cart", 3))
    session.tests_fail()
    verdict = world.verdict(world.commit("Add the cart", {"api/stock.py": code("stock", 12)}))
    assert (verdict.severity, verdict.reasons) == ("medium", {"tests_failing"})


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("docker compose -f local.yml build web", "", {"no_outcome_detected"}),
        ("docker compose up -d --build worker", "", {"no_outcome_detected"}),
        ("make deploy", " Image shop:local Built\n Container shop-web Started\n", {"no_outcome_detected"}),
        ("bash installer/build.sh", "", {"no_outcome_detected"}),
        ("docker compose up -d worker", " Container shop-web Started\n", {"no_test_run"}),
        ("bin/kamal deploy -d staging", "", {"no_outcome_detected"}),
        ("kamal deploy --skip-push", "", {"no_test_run"}),
        ("kamal app logs", "", {"no_test_run"}),
        ("flyctl deploy --remote-only", "", {"no_outcome_detected"}),
        ("fly deploy --image shop:1", "", {"no_test_run"}),
        ("npx vercel --prod", "", {"no_outcome_detected"}),
        ("vercel deploy --prebuilt", "", {"no_test_run"}),
        ("vercel env ls", "", {"no_test_run"}),
    ],
)
def test_a_build_that_may_only_copy_the_code(world, session, command, output, expected):
    session.write("api/cart.py", code("cart"))
    session.run(command, output)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        (["app/cart.rb", "app/cart.html.erb"], "cargo check", {"no_test_run"}),
        (["app/cart.rb", "Dockerfile"], "cd core && cargo check", {"no_test_run"}),
        (["app/cart.rb", "core/schema.sql"], "cd core && cargo check", "proven"),
        (["app/cart.rb", "core/cart.rs"], "cd core && cargo check", "proven"),
    ],
)
def test_a_check_of_another_language_and_a_commit_of_several_files(world, session, files, command, expected):
    for number, file in enumerate(files):
        session.write(file, code(f"cart{number}"))
    session.run(command, CARGO_PASSED)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("open('/tmp/state.json', 'w').write(str({'changed': ['api/cart.py', 'api/app.py']}))", "proven"),
        ("for name in ['api/cart.py', 'api/app.py']: open(name, 'w').write(tidy(name))", {"stale_proof"}),
    ],
)
def test_a_script_that_lists_the_changed_files(world, session, script, expected):
    session.write("api/cart.py", code("cart"))
    session.tests_pass()
    session.run("mypy api | grep cart")
    session.run(f"python3 - <<'PY'\n{script}\nPY")
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [("pytest /tmp/probe/test_idea.py", "proven"), ("pytest /tmp/probe/test_idea.py api", {"tests_failing"})],
)
def test_a_failure_of_throwaway_tests_alone_does_not_stand(world, session, command, expected):
    session.write("api/cart.py", code("cart"))
    session.tests_pass()
    session.tests_fail(command)
    assert reasons(world, session.commit()) == expected


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh run view 7 --log-failed | tail", "release\tupload\t401 Unauthorized\n"),
        ("bin/rails test test/cart_test.rb | tail", "bin/rails: Could not load test file: a (InvalidTestError)\n"),
    ],
)
def test_a_run_that_cannot_have_passed_raises_no_doubt(world, session, command, output):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    session.run("git push")
    session.run(command, output)
    assert reasons(world, sha) == {"no_test_run"}


@pytest.mark.parametrize(
    ("goes_on", "command", "output", "expected"),
    [
        (False, "bash scripts/typecheck.sh", "", "no_outcome_detected"),
        (False, "bash /opt/tools/web-typecheck.sh", "", "no_outcome_detected"),
        (False, "python3 /tmp/test_idea.py", "", "no_test_run"),
        (False, "python3 /private/tmp/scratchpad/test_idea.py", "", "no_test_run"),
        (False, "python3 /var/folders/x1/T/idea.py", "3 passed\n", "no_test_run"),
        (False, "notes search --pattern test", "", "no_test_run"),
        (False, "box create test-agent", "", "no_test_run"),
        (False, "make check-docs", "", "no_test_run"),
        (False, "pnpm jobs:smoke", "", "no_outcome_detected"),
        (False, "make check-all", "", "no_outcome_detected"),
        (False, "pnpm run i18n:compile", "", "no_test_run"),
        (False, "python3 scripts/verify-layout.py", "", "no_test_run"),
        (False, "scripts/verify.sh", "", "no_outcome_detected"),
        (False, "forge --quiet test", "", "no_outcome_detected"),
        (False, "nix eval .#shop.drvPath", "", "no_outcome_detected"),
        (False, "nix eval .#shop.version", "", "no_test_run"),
        (False, "nix run .#build", "", "no_outcome_detected"),
        (True, "installer/build.sh", "", "no_test_run"),
        (True, "installer/build.sh", "Build complete\n", "no_outcome_detected"),
    ],
)
def test_a_name_alone_raises_no_doubt_once_the_session_is_at_other_work(
    world, session, goes_on, command, output, expected
):
    session.write("api/cart.py", code("cart"))
    sha = session.commit()
    if goes_on:
        session.write("installer/main.py", code("installer"))
    session.run(command, output)
    assert reasons(world, sha) == {expected}


@pytest.mark.parametrize(("file", "severity"), [(".zshrc", "medium"), ("home/.bashrc", "medium"), (".npmrc", "low")])
def test_a_shells_start_up_script_is_code(world, session, file, severity):
    session.write(file, code("path"))
    assert world.verdict(session.commit()).entry["severity"] == severity


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("web/tmp/screens/summary.json", "proven"),
        ("roles/coder.prompt", "proven"),
        ("tmp/fix.py", {"stale_proof"}),
        ("design/checkout.drawio", "proven"),
        ("transcripts/first.jsonl", "proven"),
        ("tests/data/orders.jsonl", {"stale_proof"}),
        ("patches/left-pad.patch", {"stale_proof"}),
    ],
)
def test_notes_written_after_a_pass_are_not_code(world, session, file, expected):
    session.write("api/cart.py", code("cart"))
    session.tests_pass()
    session.write(file, code("notes"))
    assert reasons(world, session.commit()) == expected


CARGO_RED = "test cart::total ... FAILED\ntest result: FAILED. 8 passed; 1 failed\n"
CARGO_GREEN = "test result: ok. 2 passed; 0 failed\n"
JEST_RED = "Tests:       1 failed, 3 passed, 4 total\n"


@pytest.mark.parametrize(
    ("first", "red", "second", "green", "expected"),
    [
        ("cargo test -p shop", CARGO_RED, "cargo test -p shop stock::", CARGO_GREEN, {"tests_failing"}),
        ("cargo test -p shop", CARGO_RED, "cargo test -p shop cart::", CARGO_GREEN, "proven"),
        ("cargo test -p shop", CARGO_RED, "cargo test -p shop -p bank", CARGO_GREEN, "proven"),
        ("cargo test -p shop", CARGO_RED, "cargo test -p bank", CARGO_GREEN, {"tests_failing"}),
        ("pnpm -F web test", JEST_RED, "pnpm -F web test stock", JEST_PASSED, {"tests_failing"}),
        ("pnpm -F web test stock", JEST_RED, "pnpm -F web test", JEST_PASSED, "proven"),
        ("cargo test", CARGO_RED, "cargo test -- --skip cart::total", CARGO_GREEN, {"tests_failing"}),
        ("cargo test", CARGO_RED, "cargo test -- --skip stock::", CARGO_GREEN, "proven"),
        ("pytest", FAILED, "pytest --deselect tests/test_cart.py::test_total", PASSED, {"tests_failing"}),
        ("pytest", FAILED, "pytest --deselect tests/test_tax.py", PASSED, "proven"),
        ("make test", FAILED, "make test -- --ignore tests/test_cart.py", PASSED, {"tests_failing"}),
        (
            "jest",
            f"FAIL src/cart.test.js\n{JEST_RED}",
            "jest --testPathIgnorePatterns=cart",
            JEST_PASSED,
            {"tests_failing"},
        ),
        ("pytest", FAILED, "pytest --ignore=tests/test_cart.py", PASSED, {"tests_failing"}),
    ],
)
def test_a_rerun_that_leaves_out_what_failed(world, session, first, red, second, green, expected):
    session.write("core/schema.sql", code("cart"))
    session.run(first, red, 1)
    session.run(second, green)
    assert reasons(world, session.commit()) == expected
