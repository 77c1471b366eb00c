"""A task runner's own tally says how a task ended, but not what kind of check it was."""

import pytest

from support.runs import outcomes

TURBO_PASSED = " Tasks:    2 successful, 2 total\n"
TURBO_FAILED = " Tasks:    1 successful, 2 total\nFailed:    cart#build\n"


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        ("pnpm typecheck | tail", TURBO_PASSED, 0, "passed build"),
        ("pnpm test | tail", TURBO_FAILED, 0, "failed test"),
        ("pnpm test | tail", " Tasks:    0 successful, 0 total\n", 0, "unknown test"),
        ("pnpm lint | tail; pnpm build | tail -1", TURBO_PASSED, 0, "unknown build"),  # it may be the linter's
        ("pnpm test | tail", f" Tests  3 passed (3)\n{TURBO_FAILED}", 0, "unknown test"),  # as it is without the pipe
        ("pnpm build | tail", " ELIFECYCLE  Command failed with exit code 143.\n", 0, "unknown build"),  # stopped
        ("npm run build | tail -2", "○  (Static)  prerendered as static content\n", 0, "passed build"),
        ("tox -e lint", "  evaluation failed :( (1.2 seconds)\n", 1, "none"),
        ("tox -e lint,type | tail", "  congratulations :) (1.2 seconds)\n", 0, "passed build"),
        ("tox -e lint,py312 | tail", "  congratulations :) (1.2 seconds)\n", 0, "passed test"),
    ],
)
def test_a_tally(command, output, exit_code, expected):
    assert outcomes(command, output, exit_code) == expected
