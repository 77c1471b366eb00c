import time

import pytest

from support.claude_session import code
from support.cleanup import (
    add_remote,
    files_in,
    head,
    log,
    on_main,
    refused,
    review,
    save,
    state,
    succeed,
    three_commits,
)
from suspect_commits.review.messages import parse
from suspect_commits.review.styles import style_problems


def analyze(world, *options):
    return succeed(world, "analyze", *options)


def found(world, kind="pair"):
    return [(f["commits"], f["action"], f["selected"]) for f in analyze(world)["findings"] if f["kind"] == kind]


def test_a_fix_of_one_commits_lines_is_selected_and_analysis_changes_nothing(world):
    a = world.commit("Add the cart", {"cart.py": code("cart", 20)})
    world.commit("Add a header", {"cart.py": "import os\n" * 5 + code("cart", 20)})
    c = world.commit("fix(cart): total", {"cart.py": "import os\n" * 5 + code("cart", 20).replace("(3)", "(4)")})
    before = state(world)
    assert found(world) == [([a, c], "fixup", True)]
    assert state(world) == before


def test_a_subject_alone_selects_nothing_and_without_a_shared_file_is_no_pair(world):
    a = world.commit("Add the cart", {"cart.py": code("cart")})
    world.commit("Fix cart docs", {"guide.md": "Words\n"})
    c = world.commit("Update cart", {"cart.py": code("cart") + code("more")})
    assert found(world) == [([a, c], "fixup", False)]
    assert {action["action"] for action in analyze(world)["plan"]["actions"]} == {"pick"}


def test_ownership_alone_is_suggested_and_several_owners_are_listed(world):
    a = world.commit("Add a", {"a.py": "one\n"})
    b = world.commit("Add b", {"b.py": "two\n"})
    c = world.commit("Rework a", {"a.py": "three\n"})
    d = world.commit("Fix both", {"a.py": "four\n", "b.py": "five\n"})
    assert found(world) == [([a, c], "fixup", False), ([b, c, d], "pick", False)]


def test_a_fix_that_also_changes_older_lines_is_not_selected(world):
    a = world.commit("Add a", {"a.py": "one\n"})
    b = world.commit("Fix a", {"a.py": "two\n", "README.md": "# Other\n"})
    assert found(world) == [([a, b], "fixup", False)]


def test_a_fold_that_would_conflict_is_not_offered(world):
    a = world.commit("Add a", {"a.py": "one\ntwo\n"})
    world.commit("Add between", {"a.py": "one\nbetween\ntwo\n"})
    c = world.commit("Fix a", {"a.py": "one\nbetween\nthree\n"})
    assert found(world) == [([a, c], "pick", False)]
    assert "conflicts in a.py" in refused(world, "analyze", "--accept", "f1")


def test_autosquash_markers_are_folded_with_the_users_own_words(world):
    a = world.commit("Add a\n\nWhy.", {"a": "1\n"})
    world.commit("Add b", {"b": "1\n"})
    world.commit(f"squash! {a[:8]}\n\nAnd more.", {"a2": "1\n"})
    world.commit("amend! Add b\n\nAdd bee\n\nBetter.")
    world.commit("fixup! fixup! Add a", {"a3": "1\n"})
    world.commit("fixup! Add", {"c": "1\n"})
    succeed(world, "apply", save(world, analyze(world)["plan"]))
    assert log(world, "%B") == ["Add a\n\nWhy.\n\nAnd more.", "Add bee\n\nBetter.", "fixup! Add"]


@pytest.mark.parametrize("test", ["tests/test_cart.py", "shop/cart_test.py", "shop/cart.test.py"])
def test_late_tests_are_an_optional_fold(world, test):
    a = world.commit("Add the cart", {"shop/cart.py": code("cart")})
    world.commit("Add prices", {"shop/prices.py": code("prices")})
    c = world.commit("Test it", {test: code("test")})
    assert found(world) == [([a, c], "fixup", False)]


def test_separate_concerns_are_non_atomic_but_docs_tests_and_settings_are_not(world):
    world.commit(
        "Whole", dict.fromkeys(["api/a.py", "docs/a.md", "tests/test_a.py", "setup.cfg", ".github/ci.yml"], "x\n")
    )
    mixed = world.commit(
        "Mixed", dict.fromkeys(["plugins/a/x.py", "plugins/b/y.py", "tests/test_x.py", "NEWS.md"], "y\n")
    )
    assert found(world, "non-atomic") == [([mixed], "edit", False)]
    [split] = [one["id"] for one in analyze(world)["findings"] if one["kind"] == "non-atomic"]
    plan = analyze(world, "--accept", split)["plan"]
    assert "has an empty message" in refused(world, "apply", save(world, plan))
    for part in plan["actions"][1]["split_into"]:
        part["message"] = "Add a plugin"
    succeed(world, "apply", save(world, plan))
    assert files_in(world, "HEAD~") == ["plugins/a/x.py", "tests/test_x.py"]


def test_an_unrelated_commit_is_kept_unless_it_is_accepted_by_name(world):
    three_commits(world)
    stray = world.commit("Tune the deploy", {"deploy/run.sh": "x\n"})
    assert found(world, "unrelated") == [([stray], "drop", False)]
    assert analyze(world)["plan"]["actions"][-1]["action"] == "pick"
    assert analyze(world, "--accept", "f2")["plan"]["actions"][-1]["action"] == "drop"


def run_in(world, folder, count=4):
    return [world.commit(f"Add {number}", {f"{folder}/{number}.py": code(f"n{number}")}) for number in range(count)]


@pytest.mark.parametrize("folder", ["src", "src/auth", "a/b/c/d"])
def test_a_path_cluster_is_a_directory_at_any_depth(world, folder):
    run = run_in(world, folder)
    world.commit("Elsewhere", {f"{folder}x/other.py": "x\n"})
    branch, path = analyze(world)["clusters"]
    assert (branch["kind"], path["directory"], path["commits"]) == ("branch", folder, run)
    assert "same commits" in refused(world, "analyze", "--accept", "c1,c2")


def test_files_in_the_root_are_no_path_cluster(world):
    run_in(world, ".")
    analysis = analyze(world)
    assert [one["kind"] for one in analysis["clusters"]] == ["branch"]
    assert analysis["cluster_notes"][0].startswith("no path cluster")


def test_a_collapse_is_never_drafted_and_is_recommended_only_for_one_concern(world):
    run_in(world, "src")
    analysis = analyze(world)
    assert [(one["kind"], one["recommended"]) for one in analysis["clusters"]] == [("branch", True)]
    assert {action["action"] for action in analysis["plan"]["actions"]} == {"pick"}
    world.commit("Mixed", {"src/x.py": "x\n", "web/y.js": "y\n"})
    assert not analyze(world)["clusters"][0]["recommended"]
    assert "both folded and split" in refused(world, "analyze", "--accept", "f1,c1")


def test_a_cluster_absorbs_the_pairs_inside_it(world):
    three_commits(world)
    plan = analyze(world, "--accept", "f1,c1")["plan"]
    plan["actions"][0]["new_message"] = "Add a shop"
    succeed(world, "apply", save(world, plan))
    assert log(world) == ["Add a shop"]


@pytest.mark.parametrize("named_by", ["master", "remote", "config"])
def test_trunk_need_not_be_called_main(world, named_by):
    trunk = "master" if named_by == "master" else "release/next"
    world.git("branch", "-m", "main", trunk)
    if named_by == "remote":
        add_remote(world, trunk)
        world.git("remote", "set-head", "origin", trunk)
    if named_by == "config":
        world.write({".suspect.yaml": f"review:\n  trunk: {trunk}\n"})
    tip = three_commits(world)[-1]
    analysis = analyze(world)
    assert (analysis["flow"], analysis["trunk"], analysis["commit_count"]) == ("branch", trunk, 3)
    succeed(world, "finish", "--merge", "ff")
    assert world.git("rev-parse", trunk) == tip


def test_on_trunk_the_base_is_the_upstream_or_is_asked_for(world):
    world.git("switch", "-q", "main")
    world.git("tag", "v1")
    start = head(world)
    three_commits(world)
    assert "the latest tag, v1" in refused(world, "analyze")
    assert analyze(world, "--base", "HEAD~")["commit_count"] == 1
    add_remote(world, f"{start}:refs/heads/main")
    world.git("branch", "-u", "origin/main")
    analysis = analyze(world)
    assert (analysis["flow"], analysis["base"], analysis["clusters"]) == ("main", start, [])


def test_a_trunk_that_moved_on_gives_the_merge_base(world):
    start = head(world)
    three_commits(world)
    on_main(world, "Move on", {"x": "x\n"})
    assert analyze(world)["base"] == analyze(world, "--base", "main")["base"] == start


def test_a_commit_whose_content_is_missing_is_picked_with_a_note(world):
    world.commit("Add a", {"a": "lost\n"})
    blob = world.git("rev-parse", "HEAD:a")
    world.commit("Change a", {"a": "here\n"})
    world.commit("Add b", {"b": "b\n"})
    (world.repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert ["note" in commit for commit in analyze(world)["commits"]] == [True, True, False]


def test_the_style_comes_from_option_config_local_file_then_history(world):
    def chosen(*options):
        return analyze(world, *options)["style"]["name"]

    assert chosen() == "classic"
    world.commit("feat: add a")
    world.commit("fix(a)!: mend a")
    assert chosen() == "conventional"
    world.write({".claude/git-commit.local.md": '\ufeff---\r\ncommit_style: "classic"\r\n---\r\n'})
    assert chosen() == "classic"
    world.write({".suspect.yaml": "review:\n  style: conventional\n"})
    assert (chosen(), chosen("--style", "classic")) == ("conventional", "classic")


@pytest.mark.parametrize(
    ("style", "message", "problem"),
    [
        *(("classic", subject, None) for subject in ("Bring it back", "Process refunds", "Embed fonts", 'Revert "x."')),
        *(("classic", f"{verb} it", "imperative") for verb in ("Added", "Adds", "Adding", "Applies", "Dropped")),
        ("classic", "add it", "capital"),
        ("classic", "Cart: Add it", "prefix"),
        ("classic", "Add it.", "period"),
        ("classic", "Add " + "x" * 47, "over 50"),
        ("classic", "Add it\nnow", "blank line"),
        ("classic", "Add it\n\n" + "word " * 20, "wrapped"),
        ("classic", "Add it\n\nSee https://example.com/" + "x" * 80, None),
        ("conventional", "feat(cart)!: add it", None),
        ("conventional", "feature: add it", "known type"),
        ("conventional", "fix: Add it", "capital"),
        ("conventional", "fix: added it", "imperative"),
    ],
)
def test_style_rules(style, message, problem):
    assert [problem in one for one in style_problems(parse(message), style)] == ([True] if problem else [])


def test_the_age_of_a_code_graph_is_compared_as_a_time_not_as_text(world):
    world.now = int(time.time()) - 3600
    world.commit("Add a", {"a": "1\n"})

    def refresh(seconds, zone):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds + zone * 3600)) + f"{zone:+03}:00"
        return analyze(world, "--graph-indexed-at", stamp)["graph"]["refresh"]

    assert (refresh(world.now + 60, -8), refresh(world.now - 60, 9)) == ("no", "ask")
    world.write({".suspect.yaml": "review:\n  graph_refresh: always\n"})
    assert analyze(world, "--graph-indexed-at", "never")["graph"]["refresh"] == "yes"


def test_output_has_no_escapes_secrets_or_people(world):
    world.commit(
        "Add \x1b[31mit\n\nSet API_TOKEN=abc123 \x07.\n\nCo-authored-by: Pat <pat@example.com>", {"a\x1b": "1\n"}
    )
    for shown in (review(world, "analyze", "--full").out, str(analyze(world))):
        assert "Co-authored-by: …" in shown
        assert not any(text in shown for text in ("\x1b", "\\x1b", "\x07", "abc123", "Pat", "example.com"))
