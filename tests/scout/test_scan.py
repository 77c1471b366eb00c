import json

import pytest

from .server import refusal
from .shapes import ago
from .stand_in import BODY

PLAIN = "The grammar's section on keys needs a few more words."


def numbers(result):
    return [int(row["target"].partition("#")[2]) for row in result["issues"]]


@pytest.mark.parametrize(
    ("fields", "quality"),
    [
        ({}, 50),
        ({"labels": ["good first issue"]}, 62),
        ({"labels": ["bug"]}, 40),
        ({"labels": ["bug"], "body": BODY}, 73),
        ({"labels": ["bug"], "body": "I expected it to keep them."}, 63),
        ({"body": f"It would be nice. {PLAIN}"}, 30),
        ({"author": "renovate[bot]"}, 20),
        ({"assignees": ["worker"]}, 25),
        ({"idle": 13}, 60),
        ({"idle": 59}, 54),
        ({"idle": 181}, 38),
        ({"age": 401, "idle": 91}, 42),
        ({"comments": [{}] * 12}, 54),
        ({"comments": [{}] * 13}, 50),
        ({"comments": [{}] * 41}, 44),
        ({"body": PLAIN * 4}, 53),
        ({"body": "Short."}, 42),
        ({"body": None, "author": "renovate[bot]", "assignees": ["worker"]}, 0),
        ({"labels": ["bug", "help wanted"], "body": BODY * 3, "idle": 1, "comments": [{}]}, 100),
    ],
)
def test_quality(scout, repo, fields, quality):
    repo.issue(1, "Explain keys", **{"body": PLAIN, "age": 200, "idle": 70} | fields)
    assert scout("scan", "acme/widget")["issues"][0]["quality"] == quality


def test_rank_with_and_without_a_profile(scout, repo):
    repo.settings |= {"language": "TypeScript", "topics": ["mcp"]}
    repo.pull(9, "See #1", mentions=repo.issue(1, "A good Swift client", PLAIN, age=99, idle=70))
    [row] = scout("scan", "acme/widget")["issues"]
    assert (row["availability"], row["fit"], row["rank"]) == (0.65, None, 0.53)
    [row] = scout("scan", "acme/widget", "--profile", "languages=ts,go;topics=mcp;avoid=swift", "--explain")["issues"]
    assert (row["fit"], row["rank"]) == (0.5, 0.53)
    assert row["explanation"] == [
        "fit +0.15: language typescript",
        "fit +0.1: topic mcp",
        "fit -0.25: avoided swift",
        "availability -0.35: probably taken",
    ]


@pytest.mark.parametrize(
    ("profile", "fit"),
    [
        ("languages=go,rust,ruby", 0.8),
        ("topics=one,two,three,four", 0.8),
        ("languages=go,rust;topics=one,two,three", 1),
        ("avoid=one,two,three", 0),
        ("languages=c", 0.5),
        (" Languages = Golang , go ; ", 0.65),
        ('{"languages": ["cpp"]}', 0.65),
    ],
)
def test_fit(scout, repo, profile, fit):
    repo.issue(1, "Go, Rust, Ruby and C++", "one two three four")
    assert scout("scan", "acme/widget", "--profile", profile)["issues"][0]["fit"] == fit


@pytest.mark.parametrize("text", [json.dumps({"languages": ["py"]}, indent=1), "languages=py\ntopics=cli\n"])
def test_a_profile_file_as_windows_saves_it(scout, repo, tmp_path, text):
    repo.issue(1, "Python bindings")
    (tmp_path / "me.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert scout("scan", "acme/widget", "--profile", "me.json")["issues"][0]["fit"] == 0.65


def test_ties_go_to_the_newer_update_and_then_the_lower_number(scout, repo):
    for number, idle in ((10, 2), (9, 2), (30, 1)):
        repo.issue(number, idle=idle)
    assert numbers(scout("scan", "acme/widget")) == [30, 9, 10]


def test_filters_apply_before_the_limit(scout, repo):
    repo.issue(1, "Lexer hangs", labels=["bug"])
    repo.issue(2, "Printer wraps", "The lexer is fine.", age=90)
    repo.issue(3, "Lexers differ")
    repo.pull(4, title="Lexer")
    assert numbers(scout("scan", "acme/widget", "--keyword", "lexer,loader")) == [1, 2]
    assert numbers(scout("scan", "acme/widget", "--keyword", "printer", "--limit", 1)) == [2]
    assert numbers(scout("scan", "acme/widget", "--max-age-days", 30)) == [1, 3]
    result = scout("scan", "acme/widget", "--label", "bug")
    assert (numbers(result), result["suggestions"]) == ([1], ["That label yields 1 candidate; scan again without it."])


def test_a_label_with_only_assigned_issues_suggests_widening(scout, repo):
    for number in range(1, 6):
        repo.issue(number, labels=["easy"], assignees=["worker"])
    assert "assigned" in scout("scan", "acme/widget", "--label", "easy")["suggestions"][0]
    repo.items[1].assignees = []
    assert scout("scan", "acme/widget", "--label", "easy", "--fresh")["suggestions"] == []


def test_pages_and_their_cap(scout, repo):
    for number in range(1, 121):
        repo.issue(number, f"Topic{number}")
    repo.pull(500, "Fixes #120", idle=50)  # past the first page of what is open
    result = scout("scan", "acme/widget", "--limit", 100)
    assert result["total"] == 100 and any("raise --pages" in gap for gap in result["not_checked"])
    assert [row["target"] for row in result["issues"] if row["probably_taken"]] == ["acme/widget#120"]
    assert scout("scan", "acme/widget", "--pages", 2)["total"] == 120


def test_a_bot_or_an_idle_draft_takes_no_issue(scout, repo):
    for number in (1, 2, 3):
        repo.issue(number, f"Topic{number}")
    repo.pull(10, "Fixes #1", author="dependabot[bot]")
    repo.pull(11, "See #2", draft=True)
    repo.pull(12, "Fixes #3", draft=True)
    assert [row["probably_taken"] for row in scout("scan", "acme/widget")["issues"]] == [False, False, True]


@pytest.mark.parametrize("owner", ["acme", "someone"])
def test_an_owners_scan_drops_weighs_merges_and_goes_on_after_a_failure(scout, hub, owner):
    kinds = {
        "fork": {"fork": True},
        "old": {"archived": True},
        "idle": {"pushed_at": ago(366)},
        "docs-site": {},
        "broken": {},
        "starred": {"stargazers_count": 9999},
        "fitting": {"language": "Go", "topics": ["mcp"], "description": "In Rust too"},
    }
    for name, settings in kinds.items():
        hub.repo(f"{owner}/{name}", **settings).issue(1)
    hub.fail("broken/issues", refusal(500))
    result = scout("org-scan", owner, "--exclude", "docs-*", "--profile", "languages=go,rust;topics=mcp")
    chosen = [(one["repository"].partition("/")[2], one["scanned"]) for one in result["repositories"]]
    assert chosen == [("fitting", True), ("starred", True), ("broken", False)]
    assert result["repositories"][1]["score"] == pytest.approx(0.225 + 0.349 + 0.15 + 0.001, abs=0.001)
    assert [row["target"] for row in result["issues"]] == [f"{owner}/fitting#1", f"{owner}/starred#1"]
    assert f"{owner}/broken" in result["not_checked"][0]
    narrow = scout("org-scan", owner, "--include", "starred,fitting", "--max-repositories", 1)
    assert [one["repository"] for one in narrow["repositories"]] == [f"{owner}/starred"]


def test_related_issues_form_connected_groups(scout, repo):
    error = "TypeError: cannot read properties of undefined"
    repo.issue(1, "Parser drops trailing comma", "")
    repo.issue(2, "Parser drops trailing comma in objects", f"```\n{error}\n```")
    repo.issue(3, "Blank screen after upgrading the desktop application on older laptops", f'The console: "{error}"')
    repo.issue(4, "Printer wraps long keys", "")
    repo.pull(5, title="Printer wraps long keys")
    repo.items[1].body = "In objects"
    result = scout("related", "acme/widget#3")
    [cluster] = result["clusters"]
    assert (cluster["size"], cluster["shared_errors"]) == (3, [error.lower()])
    assert [one["target"] for one in result["siblings"]] == ["acme/widget#1", "acme/widget#2"]
    assert scout("related", "acme/widget#4")["siblings"] == []


def test_a_large_group_shows_15_members(scout, repo):
    for number in range(1, 51):
        repo.issue(number)
    result = scout("related", "acme/widget")
    assert (result["clusters"][0]["size"], len(result["clusters"][0]["members"]), result["siblings"]) == (40, 15, None)
    assert "open issues beyond the 40 latest updated" in result["not_checked"]
