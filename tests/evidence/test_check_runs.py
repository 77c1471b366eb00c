import pytest

from support.runs import facts_of, outcomes

PASS, FAIL = "3 passed in 0.10s\n", "1 failed, 2 passed in 0.10s\n"
GO_PASS = "ok  \tshop\t0.01s\n"
GO_LINT = "cart.go:3:2: Error return value is not checked (errcheck)\n"
REJECTED = "error: unrecognized subcommand 'bun'\n\nFor more information, try '--help'.\n"
TYPE_ERROR = "cart.ts(1,7): error TS2322: Wrong type.\n"

CASES = {
    "a counted failure beats exit 0": ("pytest", FAIL, 0, "failed test"),
    "its own zero status": ("pytest", "", 0, "passed test"),
    "its own failing status": ("pytest", "Segmentation fault\n", 1, "failed test"),
    "piped, with a pass": ("pytest | tail", PASS, 0, "passed test"),
    "piped, with a failure": ("pytest | tail", FAIL, 0, "failed test"),
    "piped, with no summary": ("pytest | head -3", "collecting\n", 0, "unknown test"),
    "grep finds no failure": ("go test ./... | grep FAIL", "", 1, "unknown test"),
    "errors are only counted": ("cargo check 2>&1 | grep -c error", "0\n", 1, "unknown build"),
    "semicolon": ("pytest; ls", "", 0, "unknown test"),
    "or true": ("pytest || true", "", 0, "unknown test"),
    "or exit": ("pytest || exit 1", "", 0, "passed test"),
    "ampersand": ("pytest &", "", 0, "unknown test"),
    "a later command fails": ("pytest && ruff check", PASS, 1, "passed test"),
    "pipefail": ("set -o pipefail; pytest | tail -1", "", 1, "failed test"),
    "errexit": ("set -e; pytest; ls", "", 0, "passed test"),
    "echoed status": ('pytest >/dev/null; echo "exit $?"', "exit 1\n", 0, "failed test"),
    "echoed pipe status": ('pytest | head -1; echo "exit ${PIPESTATUS[0]:-$?}"', "exit 1\n", 0, "failed test"),
    "echo after success": ("pytest >/dev/null && echo fine; ls", "fine\n", 0, "passed test"),
    "wrappers": ("cd api && env CI=1 timeout 60 uv run python -m pytest", "", 0, "passed test"),
    "nested shells": ("zsh -lc \"zsh -lc 'pytest -q'\"", "", 0, "passed test"),
    "a tool named before the command": ("mise x go -- go test ./...", "", 0, "passed test"),
    "a task in another folder": ("mise --cd api run test", "", 0, "passed test"),
    "two runners": ("pytest; tsc", PASS + TYPE_ERROR, 2, "passed test, failed build"),
    "one runner twice": ("pytest a; pytest b", FAIL + PASS, 0, "failed test, passed test"),
    "stopped by the first runner": ("tsc && pytest", TYPE_ERROR, 2, "failed build"),
    "runner not found": ("pytest", "bash: pytest: command not found\n", 127, "none"),
    "timed out": ("timeout 5 pytest", "", 124, "none"),
    "a placeholder script": ("npm test", '\n> shop@1.0.0 test\n> echo "none yet"\n\nnone yet\n', 0, "none"),
    "a quiet script": ("npm test", "\n> shop@1.0.0 test\n> node check.js\n", 0, "passed test"),
    "an output filter": ("rtk test bun run test | tail", " 3 pass\n 0 fail\n", 0, "passed test"),
    "a workspace's script": ("bun --filter @shop/core build", "", 0, "passed build"),
    "packing a crate compiles it": ("cargo package", "", 0, "passed build"),
    "listing a crate does not": ("cargo package --list", "", 0, "none"),
    "a script's first line": ("mise run build", "[build] $ VERSION=$(git describe)\n", 0, "passed build"),
    "a watched CI run's status": ("gh run watch 7 --exit-status", "Refreshing\n", 0, "passed ci"),
    "a watch that passes on no status": ("gh run watch 7", "Refreshing\n", 0, "unknown ci"),
    "CI filtered down to nothing": ("gh pr checks 7 | grep -v pass", "", 1, "unknown ci"),
    "CI as JSON": ("gh pr checks --json state -q length", "14\n", 0, "unknown ci"),
    "no CI": ("gh pr checks | grep -v pass", "no checks reported on the 'work' branch\n", 1, "none"),
    "no package here": ("pnpm exec tsc", "[ERR_PNPM_NO_PKG_MANIFEST] No package.json found in /a\n", 1, "none"),
    "the line after a long pipeline": ("ls | grep a | tail -1\npytest 2>&1 | tail", FAIL, 0, "failed test"),
    "and after a comment": ("ls | sort | tail # newest\ncd api && pytest", FAIL, 1, "failed test"),
    "a pipe after a here-document": ("pytest - <<'E' 2>&1 | tail -1\ntests\nE", "", 0, "unknown test"),
    "a step's name before each line": ("hk check", " cargo-check – Finished `dev` profile [x]\n", 0, "passed build"),
    "tsc without its config": ("tsc a.ts", "b.ts(2,5): error TS2802: Type 'Set' needs a target.\n", 2, "none"),
    "a runner is installed": ("pnpm add -D vitest", "devDependencies:\n+ vitest ^4.0.18\n", 0, "none"),
    "a secrets manager": ("doppler run --project shop -- pytest", "", 0, "passed test"),
    "a script that sets variables": ("pnpm with-env pnpm typecheck", "", 0, "passed build"),
    "bun without run": ("bun test:smoke", "", 0, "passed test"),
    "bun with a file": ("bun scripts/build-icons.ts", "", 0, "none"),
    "bun with code": ("bun -e 'run the test'", "", 0, "none"),
    "a pull request's checks": ("gh pr view 7 --json statusCheckRollup", "{}\n", 0, "unknown ci"),
    "a pull request's title": ("gh pr view 7 --json title", "{}\n", 0, "none"),
    "a container's log": ("docker compose --profile dev logs api", FAIL, 0, "none"),
    "a denied warning": ("cargo clippy -- -D warnings", "error: could not compile `shop` (lib)\n", 101, "none"),
    "help": ("pytest --help", "", 0, "none"),
    "dry run": ("rspec --dry-run", "", 0, "none"),
    "a wrapper rejects its arguments": ("rtk bun run test", REJECTED, 2, "none"),
    "no network": ("cargo test", "error: failed to get `serde` as a dependency of package `shop`\n", 101, "none"),
    "sandbox": ("go test ./...", "failed to initialize build cache at /c: operation not permitted\n", 1, "none"),
    "lint stops the tests": ("ruff check && pytest", "Found 1 error.\n", 1, "none"),
    "a linter is no compiler": ("go build ./... && make lint", GO_LINT, 1, "unknown build"),
    "a formatter is no compiler": ("make fmt && make test", "cart.go:4:2: missing import path\n", 2, "none"),
    "lint beside tests stays lint": (
        "mise run test && mise run lint",
        f"[test] $ go test\n{GO_PASS}",
        0,
        "passed test",
    ),
    "a task that also compiles fails": ("mise run render", "[build] $ cargo build\nno template\n", 1, "none"),
    "a task's silent compiler": ("bun run typecheck | tail", "$ tsc --noEmit\n", 0, "passed build"),
    "an unknown script's summary": ("./ci/all", FAIL, 0, "failed test"),
    "a test script's housekeeping": ("./test-env.sh cleanup", "", 0, "none"),
    "a summary that is only shown": ("cat last.log", FAIL, 0, "none"),
    "a runner that is only named": ("pip install pytest", "", 0, "none"),
    "only lint fails in CI": ("gh pr checks", "lint\tfail\t9s\t\ntest\tpass\t40s\t\n", 1, "passed ci"),
}


@pytest.mark.parametrize("name", CASES)
def test_outcome(name):
    *command, expected = CASES[name]
    assert outcomes(*command) == expected


def test_an_interrupted_run_is_no_run():
    assert outcomes("pytest", "..", None, "interrupted") == "none"


def test_a_background_run_that_never_reports_is_unknown():
    assert outcomes("pytest", "", None, "running") == "unknown test"


def test_a_run_falls_between_the_stash_and_its_return():
    facts = sorted(facts_of("git stash; pytest; git stash pop", FAIL), key=lambda fact: fact.place.at)
    assert [getattr(fact, "verb", fact.status) for fact in facts] == ["stash", "failed", "unstash"]
