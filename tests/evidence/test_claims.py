import pytest

from suspect_commits.evidence.claims import claims_in
from suspect_commits.logs.events import Place, Speech


def kinds(text):
    return [claim.kind for claim in claims_in(Speech(Place(0, 1, "key", "session"), text)) if not claim.admits_failure]


@pytest.mark.parametrize(
    "text",
    [
        "All tests pass.",
        "Done. **All 42 tests are passing** and lint is clean.",
        "- ✅ Unit tests passed",
        "Fixed the failing case. The full suite is green now.",
        "Tests: 12 passed",
    ],
)
def test_a_claim_that_tests_passed(text):
    assert kinds(text) == ["test"]


@pytest.mark.parametrize("text", ["The build succeeds.", "It compiles cleanly.", "Typecheck is clean."])
def test_a_claim_that_the_build_passed(text):
    assert kinds(text) == ["build"]


@pytest.mark.parametrize(
    "text",
    [
        "Let me make sure the tests pass.",
        "The tests should pass now.",
        "Not yet verified.",
        "Done",
        "The syntax check passes.",
        "Two tests still fail.",
        "Do the tests pass?",
        "Once the tests pass I will commit.",
        "The test passes a None to the parser.",
        "All tests pass except the flaky one.",
        "My new tests pass. The 3 failures are pre-existing.",
        "```\nAll tests pass\n```",
        "- [ ] Tests pass",
    ],
)
def test_no_claim(text):
    assert kinds(text) == []
