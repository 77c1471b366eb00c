import pytest

from suspect_commits.scout.policy_rules import categories

from .server import refusal

SENTENCES = {
    "no_pull_requests": [
        "We do not accept pull requests.",
        "We are not currently accepting external contributions.",
        "This project doesn't accept PRs at this time, but issues are welcome.",
        "Pull requests will be closed.",
        "This is a mirror, so pull requests are ignored.",
        "Please do not open pull requests; send a patch to the list.",
        "No pull requests, please.",
        "We do not accept contributions from outside the company.",
        "External contributions are not being accepted.",
        "We don't take pull requests on GitHub.",
        "The project is closed to contributions for now.",
    ],
    "forbidden_pr_types": [
        "We do not accept pull requests for typos.",
        "We don't accept PRs that only reformat code.",
        "For typos, do not open a pull request.",
        "Cosmetic pull requests will be closed.",
        "Do not open a pull request against the stable branch.",
        "If you skip the template, pull requests will be closed.",
        "PRs will be closed after 30 days of silence.",
        "Please do not submit pull requests to the `gh-pages` branch.",
        "We do not accept translation pull requests.",
    ],
    "evidence_required": ["No PRs without tests.", "Every fix must include a regression test."],
    "claim_required": [
        "Please ask to be assigned before you start.",
        "Comment on the issue to claim it.",
        "PRs for unassigned issues will be closed.",
    ],
    "cla": ["You will be asked to sign our [CLA](https://example.com/agreement)."],
    "pr_limits": ["Have no more than two open pull requests.", "One PR at a time."],
    "discuss_first": ["For large changes, open an issue first."],
    "ai_ban": [
        "We do not accept AI-generated code.",
        "Do not use LLMs to write issues or patches.",
        "Pull requests written by Copilot will be closed.",
    ],
    "ai_rules": ["Disclose any use of AI.", "Do not submit AI-generated code without reading it."],
    "branch_naming": ["Name your branch `fix/topic`."],
    "contacts": ["Write to conduct@example.com."],
    "ambiguous": ["We may not get to your pull request."],
    None: [
        "Pull requests are welcome!",
        "There is no need to claim an issue before you start.",
        "No contribution is too small.",
        "We maintain this in our spare time.",
        "No pull request template fits every case.",
        "Issues will be closed once the fix is merged.",
    ],
}


@pytest.mark.parametrize(("kind", "sentence"), [(kind, one) for kind, group in SENTENCES.items() for one in group])
def test_the_kind_of_a_sentence(kind, sentence):
    assert list(categories(sentence.replace("`", ""))) == ([kind] if kind else [])


def test_every_policy_file_is_read(scout, repo, has_token):
    repo.files |= {
        "CONTRIBUTING.md": "\ufeff# Rules\r\nWe do not accept\r\npull requests. Open an issue instead.\r\n",
        ".github/contributing.md": "Sign the CLA.",
        "AGENTS.md": "```\nWe do not accept AI-generated code.\n```\nDisclose any use of AI.",
        "AI_POLICY.md": "",
        "CODE_OF_CONDUCT.md": "Write to conduct@example.com.",
        "docs/SECURITY.md": "Report it privately.",
        ".github/pull_request_template.md": "<!-- One PR at a time. -->",
        "vendor/lib/CONTRIBUTING.md": "You must be assigned.",
    }
    result = scout("policy", "acme/widget.git")
    assert len(result["files"]) == 7
    assert (result["accepts_pull_requests"], result["alternative_channel"]) == (False, "Open an issue instead.")
    assert {rule["category"] for rule in result["rules"]} == {
        "no_pull_requests",
        "cla",
        "ai_rules",
        "contacts",
        "pr_limits",
    }
    assert result["rules"][1]["url"] == "https://github.example/acme/widget/blob/main/CONTRIBUTING.md"


def test_a_symlink_is_followed(scout, repo, has_token):
    repo.files["CLAUDE.md"], repo.symlinks["AGENTS.md"] = "We do not accept AI-generated code.", "CLAUDE.md"
    assert [rule["category"] for rule in scout("policy", "acme/widget")["rules"]] == ["ai_ban"]


def test_a_tree_too_large_to_list_hides_no_policy(scout, repo, has_token):
    repo.huge, repo.files[".github/CONTRIBUTING.md"] = True, "No pull requests."
    assert scout("policy", "acme/widget")["accepts_pull_requests"] is False


def test_an_empty_repository_has_no_rules(scout, repo):
    repo.files.clear()
    result = scout("policy", "acme/widget")
    assert (result["accepts_pull_requests"], result["rules"]) == (True, [])


def test_an_unread_file_leaves_the_answer_open(scout, hub, repo):
    repo.files["CONTRIBUTING.md"] = "No pull requests."
    hub.fail("/contents", refusal(500))
    assert scout("policy", "acme/widget")["accepts_pull_requests"] is None


def test_a_recheck_sees_a_changed_policy(check, repo, has_token):
    repo.files["CONTRIBUTING.md"] = "Be kind."
    assert check()[0] == "ACT"
    repo.files["CONTRIBUTING.md"] = "No pull requests."
    assert check() == ("VERIFY", "blocked", "no_pull_requests")
