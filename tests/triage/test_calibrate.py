import random
import shutil
import subprocess

import pytest

from support.claude_session import code
from suspect_commits.git.history import Commit
from suspect_commits.times import DAY, HOUR
from suspect_commits.triage import scanning
from suspect_commits.triage.calibration.messages import is_fix
from suspect_commits.triage.calibration.statistics import (
    Observation,
    risk_difference,
    sato_variance,
    shared_strata,
    shortage,
    wilson,
)


def agent_commit(world, name, tested=False, lines=4, session=None):
    session = session or world.claude()
    session.write(f"{name}.py", code(name, lines))
    if tested:
        session.tests_pass()
    return session.commit(f"Add {name}")


def change_line(world, name, message="Fix the total", file=None, after=DAY):
    world.tick(after)
    file = file or f"{name}.py"
    text = (world.repo / file).read_text()
    assert f"{name}_value_0 = compute(0)" in text
    return world.commit(message, {file: text.replace(f"{name}_value_0 = compute(0)", f"{name}_mended = True", 1)})


def time_passes(world, days=15):
    world.tick(days * DAY)
    world.commit("Note the date", {"NOTES.md": f"{world.now}\n"})


def calibrate(world, *args):
    ran = world.suspect("calibrate", "--json", *args)
    assert ran.status == 0, ran.err
    return ran.json


def fate(world, sha, *args):
    time_passes(world)
    [entry] = [entry for entry in calibrate(world, *args)["commits"] if entry["sha"] == sha]
    return entry["reverted_by"], entry["fixed_by"]


def plant(world, *groups):
    """Each group is (tested, lines, commits, how many of them one later commit fixes)."""
    fixed = {}
    for group, (tested, lines, commits, mended) in enumerate(groups):
        for number in range(commits):
            name = f"part_{group}_{number}"
            agent_commit(world, name, tested, lines)
            if number < mended:
                fixed[f"{name}.py"] = code(name, lines).replace("compute(0)", "compute(-1)")
    world.tick(DAY)
    world.commit("Fix the totals", fixed)
    time_passes(world)


def test_untested_commits_that_were_fixed_more_often_show_an_effect(world):
    plant(world, (False, 4, 12, 10), (True, 4, 12, 2))
    result = calibrate(world)
    assert (result["flagged"]["tally"]["fixed"], result["proven"]["fixed"]) == (10, 2)
    assert result["flagged"]["conclusion"] == "more_often"
    assert result["flagged"]["difference"]["estimate"] == pytest.approx(8 / 12, abs=1e-4)
    assert result["by_reason"] == {"no_test_run": result["flagged"]}
    assert result["by_severity"]["medium"] == result["flagged"]
    assert result["by_severity"]["high"]["conclusion"] == "too_little_data"
    text = world.suspect("calibrate").out
    assert text.startswith("Flags predicted trouble here")
    assert "no_test_run 12 0 10 83% (55%-95%) +67 (+26 to +100) more often" in " ".join(text.split())
    assert "Dev" not in text + str(result) and "example.com" not in text + str(result)


def test_proven_commits_that_were_fixed_more_often_are_reported_as_such(world):
    plant(world, (False, 4, 10, 1), (True, 4, 10, 9))
    result = calibrate(world)
    assert result["flagged"]["conclusion"] == "less_often"
    assert result["summary"].startswith("Flags pointed the wrong way")


def test_flagged_commits_that_are_only_larger_show_no_difference(world):
    plant(world, (False, 40, 20, 14), (True, 40, 10, 7), (False, 4, 10, 3), (True, 4, 20, 6))
    result = calibrate(world)
    assert (result["flagged"]["tally"]["fixed"], result["proven"]["fixed"]) == (17, 13)
    assert result["flagged"]["difference"]["estimate"] == 0
    assert result["summary"].startswith("No difference was found")
    assert [(size["min_lines"], size["flagged"]["commits"]) for size in result["by_size"]] == [(1, 10), (30, 20)]


def test_a_handful_of_commits_is_too_little_data_however_stark(world):
    plant(world, (False, 4, 3, 3), (True, 4, 3, 0))
    result = calibrate(world)
    assert (result["flagged"]["too_few"], result["flagged"]["difference"]) == ("outcomes", None)
    assert result["summary"].startswith("Too little data")


def test_with_no_logs_it_says_so_and_compares_nothing(world):
    world.commit("Add a cart", {"cart.py": code("cart")})
    ran = world.suspect("calibrate")
    assert ran.status == 0
    assert "Too little data" in ran.out and "2 older than every log" in ran.out and "no agent logs" in ran.out


def test_every_commit_is_compared_or_left_out_for_one_cause(world):
    world.tick(HOUR)
    session = world.claude()
    session.write("GUIDE.md", "How to run the shop\n")
    session.commit("Add a guide")
    compared = agent_commit(world, "cart")
    time_passes(world)
    agent_commit(world, "tax")
    change_line(world, "tax")  # already fixed, and still too recent
    result = calibrate(world)
    assert [entry["sha"] for entry in result["commits"]] == [compared]
    assert result["left_out"] == {
        "before_logs": 1, "unknown": 2, "no_code": 1, "copies": 0, "unreadable": 0, "too_recent": 1,
    }  # fmt: skip
    assert calibrate(world, "--days", 1)["commits_compared"] == 2
    assert calibrate(world, "--base", compared)["commits_compared"] == 0
    assert calibrate(world, "--since", "2026-09-10", "--days", 1)["commits_compared"] == 1


def test_a_flag_that_verify_cleared_still_counts_as_a_flag(world):
    world.commit("Configure", {".suspect.yaml": "test: sh check.sh\n", "check.sh": "true\n"})
    sha = agent_commit(world, "cart")
    change_line(world, "cart")
    time_passes(world)
    assert world.suspect("verify").status == 0 and world.verdict(sha).list == "proven"
    result = calibrate(world)
    assert (result["by_reason"]["no_test_run"]["tally"]["fixed"], result["proven"]["commits"]) == (1, 0)


def test_a_shallow_clone_is_studied_as_far_as_it_reaches(world):
    agent_commit(world, "stock")
    agent_commit(world, "tax")
    sha = agent_commit(world, "cart")
    fix = change_line(world, "cart")
    time_passes(world)
    clone = world.home / "clone"
    world.git("clone", "-q", "--depth", 4, world.repo.as_uri(), clone)
    shutil.rmtree(world.repo / ".git")
    (clone / ".git").rename(world.repo / ".git")
    result = calibrate(world)
    assert [(entry["sha"], entry["fixed_by"]) for entry in result["commits"]] == [(sha, fix)]
    assert any("shallow clone" in note for note in result["not_checked"])


def test_low_commits_stay_out_of_the_main_comparison(world):
    agent_commit(world, "cart")
    session = world.claude()
    world.write({"tax.py": code("tax")})
    session.commit("Add what the user wrote")
    time_passes(world)
    result = calibrate(world)
    assert result["flagged"]["tally"]["commits"] == result["by_severity"]["low"]["tally"]["commits"] == 1
    assert world.suspect("calibrate").out.count("no_test_run") == 2


@pytest.mark.parametrize(
    ("message", "after", "options", "counts"),
    [
        ("Fix the total", 14 * DAY - HOUR, (), True),
        ("Fix the total", 14 * DAY + HOUR, (), False),
        ("Fix the total", 14 * DAY + HOUR, ("--days", 20), True),
        ("Fix the total", 60, (), True),  # by a person, so not the same sitting
        ("Rename the total", DAY, (), False),
    ],
)
def test_a_change_to_its_line_counts_if_it_is_a_fix_in_time(world, message, after, options, counts):
    sha = agent_commit(world, "cart")
    fix = change_line(world, "cart", message, after=after)
    assert fate(world, sha, *options) == (None, fix if counts else None)


def test_a_fix_belongs_to_the_commit_whose_line_it_changed(world):
    first = agent_commit(world, "cart")
    session = world.claude()
    session.append("cart.py", code("tax"))
    second = session.commit("Add tax")
    fix = change_line(world, "tax", file="cart.py")
    assert (fate(world, first), fate(world, second)) == ((None, None), (None, fix))


def test_a_line_that_was_replaced_and_written_again_belongs_to_the_later_commit(world):
    sha = agent_commit(world, "cart")
    change_line(world, "cart", "Simplify")
    world.commit("Extend", {"cart.py": code("cart", 6)})
    change_line(world, "cart")
    assert fate(world, sha) == (None, None)


def test_a_fix_to_another_copy_of_a_common_line_does_not_count(world):
    world.commit("Add tax", {"cart.py": code("cart", 1) + code("tax")})
    session = world.claude()
    session.append("cart.py", code("cart"))
    sha = session.commit("Add a cart")
    change_line(world, "cart")
    assert fate(world, sha) == (None, None)


def test_a_fix_that_only_touches_comments_and_layout_does_not_count(world):
    session = world.claude()
    session.write("cart.py", "# The shop's cart\n" + code("cart"))
    sha = session.commit()
    world.commit("Fix the cart", {"cart.py": "# A basket\n" + code("cart").replace(" = ", "=") + "limit = 3\n"})
    assert fate(world, sha) == (None, None)


def test_a_fix_after_a_rename_counts(world):
    sha = agent_commit(world, "cart")
    world.git("mv", "cart.py", "購物 車.py")
    world.commit("Move the cart")
    fix = change_line(world, "cart", file="購物 車.py")
    assert fate(world, sha) == (None, fix)


def test_a_fix_that_is_no_descendant_does_not_count(world):
    sha = agent_commit(world, "cart")
    world.git("switch", "-q", "main")
    world.commit("Add a larger cart", {"cart.py": code("cart", 30)})
    change_line(world, "cart")
    world.git("switch", "-q", "work")
    assert fate(world, sha) == (None, None)


def test_history_on_another_branch_is_follow_up(world):
    sha = agent_commit(world, "cart")
    world.git("switch", "-q", "-c", "later")
    fix = change_line(world, "cart")
    time_passes(world)
    world.git("switch", "-q", "main")
    assert fate(world, sha, "--branch", "work") == (None, fix)


def test_an_abandoned_branch_is_not_followed_by_other_branches_merges_or_empty_commits(world):
    agent_commit(world, "cart")
    world.git("switch", "-q", "main")
    time_passes(world)
    world.git("merge", "-q", "--no-edit", "work")
    world.commit("Trigger a build")
    assert calibrate(world)["left_out"]["too_recent"] == 1


@pytest.mark.parametrize("copying", [("cherry-pick", "work"), ("merge", "--squash", "work")])
def test_copies_of_a_commit_count_once_and_share_their_fate(world, copying):
    agent_commit(world, "cart")
    world.git("switch", "-q", "main")
    world.commit("Add a licence", {"LICENSE": "Free\n"})
    world.git(*copying)
    world.commit("A cart (#7)")
    fix = change_line(world, "cart")
    time_passes(world)
    world.git("merge", "-q", "--no-edit", "-s", "ours", "work")
    both, original_only = calibrate(world), calibrate(world, "--branch", "work")
    assert both["left_out"]["copies"] == 1
    assert [entry["fixed_by"] for entry in both["commits"] + original_only["commits"]] == [fix, fix]


@pytest.mark.parametrize(("pause", "counts"), [(300, False), (2 * HOUR, True)])
def test_a_session_that_mends_its_own_commit_counts_only_after_an_hour(world, pause, counts):
    session = world.claude()
    sha = agent_commit(world, "cart", session=session)
    world.tick(pause)
    session.replace("cart.py", "compute(0)", "compute(-1)")
    fix = session.commit("Fix the total")
    assert fate(world, sha) == (None, fix if counts else None)
    assert calibrate(world)["flagged"]["tally"]["mended_at_once"] == (not counts)


@pytest.mark.parametrize(
    ("message", "days", "exact"),
    [
        ("Back it out\n\nThis reverts commit {sha}.", 40, False),
        ("Back it out\n\nThis reverts commit {sha:.8} (Add cart, 2026-09-01).", 40, False),
        ('Revert "Add cart (#4)" (#9)', 40, False),
        ("Drop that again", 2, True),
    ],
)
def test_a_revert_is_known_by_id_by_subject_or_by_its_patch(world, message, days, exact):
    kept, sha = agent_commit(world, "tax"), agent_commit(world, "cart")
    world.tick(days * DAY)
    world.git("revert", "--no-commit", sha)
    revert = world.commit(message.format(sha=sha), {} if exact else {"CHANGELOG.md": "No cart\n"})
    assert (fate(world, sha)[0], fate(world, kept)) == (revert, (None, None))


def test_reverting_a_merge_reverts_the_commits_that_it_brought_in(world):
    world.git("switch", "-q", "main")
    kept = agent_commit(world, "stock")
    world.git("switch", "-q", "work")
    merged = {agent_commit(world, "cart"), agent_commit(world, "tax")}
    world.git("switch", "-q", "main")
    world.git("merge", "-q", "--no-edit", "work")
    world.tick(20 * DAY)
    world.git("revert", "--no-edit", "-m", 1, "HEAD")
    result = calibrate(world)
    assert {entry["sha"] for entry in result["commits"] if entry["reverted_by"]} == merged
    assert (result["flagged"]["tally"]["reverted"], result["flagged"]["tally"]["fixed"]) == (2, 0)
    assert kept in {entry["sha"] for entry in result["commits"]}


def test_a_commit_whose_content_is_missing_is_left_out(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.write("tax.py", code("tax"))
    session.commit()
    time_passes(world)
    blob = world.git("rev-parse", "HEAD:tax.py")
    (world.repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (world.repo / "tax.py").unlink()  # or git reads that instead
    result = calibrate(world)
    assert (result["commits_compared"], result["left_out"]["unreadable"]) == (0, 1)
    assert any("not in this clone" in note for note in result["not_checked"])


def test_commits_older_than_every_log_are_not_diffed(world, monkeypatch):
    old = world.commit("Add stock", {"stock.py": code("stock")})
    world.tick(HOUR)
    young = agent_commit(world, "cart")
    diffed, read_changes = [], scanning.read_changes
    monkeypatch.setattr(scanning, "read_changes", lambda repo, shas: diffed.extend(shas) or read_changes(repo, shas))
    calibrate(world)
    assert young in diffed and old not in diffed


def test_more_commits_take_no_more_git_calls(world, monkeypatch):
    def git_calls_after(names):
        for name in names:
            agent_commit(world, name)
            change_line(world, name)
        time_passes(world)
        calls, popen = [], subprocess.Popen
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "Popen", lambda args, **options: calls.append(args) or popen(args, **options))
            calibrate(world)
        return len(calls)

    assert 0 < git_calls_after(["cart"]) == git_calls_after([f"part_{number}" for number in range(8)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--days", 0), "--days"),
        (("--days", "two"), "--days"),
        (("--since", "lately"), "not a time"),
        (("--base", "nowhere"), "not a commit"),
    ],
)
def test_a_wrong_call_names_its_cause(world, options, cause):
    ran = world.suspect("calibrate", *options)
    assert (ran.status, ran.out) == (2, "") and cause in ran.err


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("fix(cart): round the total", True),
        ("SHOP-12: Fixed a crash", True),
        ("Hotfix for the tax regression", True),
        ("revert: prefer the old parser", True),
        ("Add a prefix to fixtures", False),
        ("Log more when debugging", False),
        ("fixup! Add a cart", False),
        ("docs: fix the example", False),
        ("feat(cart): report bugs", False),
        ("Fix lint errors", False),
    ],
)
def test_which_subjects_are_fixes(subject, expected):
    assert is_fix(Commit("", "", [], 0, 0, subject, "")) is expected


def observations(side, *strata, per_session=1):
    """Each stratum is (events, total)."""
    return [
        Observation(stratum, f"{side} {stratum} {number // per_session}", number < events)
        for stratum, (events, total) in enumerate(strata)
        for number in range(total)
    ]


# Newcombe, Statistics in Medicine 17 (1998), 857-872: the score method.
@pytest.mark.parametrize(
    ("events", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_a_rate_has_the_published_interval(events, total, interval):
    assert wilson(events, total) == pytest.approx(interval, abs=5e-5)


def test_the_difference_has_the_published_interval():
    # Rothman, Greenland and Lash, Modern Epidemiology, table 15-1; the 90% interval that R's metafor gives.
    strata = shared_strata(observations("treated", (8, 106), (22, 98)), observations("placebo", (5, 120), (16, 85)))
    estimate, low, high = risk_difference(strata)
    error = sato_variance(strata, estimate) ** 0.5 / sum(stratum.weight for stratum in strata)
    assert [estimate + z * error for z in (0, -1.644854, 1.644854)] == pytest.approx(
        [0.0349, -0.0176, 0.0874], abs=5e-5
    )
    # With a session for each commit, allowing for sessions changes next to nothing.
    assert (low, high) == pytest.approx((estimate - 1.96 * error, estimate + 1.96 * error), abs=5e-4)


def test_a_perfect_split_still_has_an_interval():
    estimate, low, high = risk_difference(shared_strata(observations("a", (10, 10)), observations("b", (0, 10))))
    assert 0 < low < 0.75 and estimate == high == 1


def test_commits_that_share_a_sessions_fate_widen_the_interval():
    def difference(per_session):
        sides = (observations(name, (events, 80), per_session=per_session) for name, events in (("a", 50), ("b", 30)))
        return risk_difference(shared_strata(*sides))

    assert difference(1).estimate == difference(10).estimate == 0.25
    assert difference(10).low < 0 < difference(1).low


@pytest.mark.parametrize(
    ("flagged", "proven", "per_session", "lacking"),
    [
        ([(5, 20), (0, 0)], [(0, 0), (5, 20)], 1, "commits"),
        ([(5, 20)], [(4, 20)], 1, "outcomes"),
        ([(15, 20)], [(16, 20)], 1, "outcomes"),
        ([(5, 20)], [(5, 20)], 5, "sessions"),
        ([(5, 20)], [(5, 20)], 4, None),
    ],
)
def test_what_counts_as_too_little_data(flagged, proven, per_session, lacking):
    sides = observations("a", *flagged, per_session=per_session), observations("b", *proven, per_session=per_session)
    assert shortage(shared_strata(*sides)) == lacking


@pytest.mark.parametrize(("sessions", "flagged_share"), [(25, 0.2), (120, 0.03)])
def test_with_no_effect_about_one_history_in_twenty_shows_one(sessions, flagged_share):
    """Size drives both flags and fixes, and some sessions are luckier than others."""
    rng, alarms = random.Random(1), []
    while len(alarms) < 600:
        sides = [], []
        for session in range(sessions):
            stratum, luck = rng.randrange(3), rng.choice((0.2, 1.8))
            side = sides[rng.random() > flagged_share * (1 + stratum)]
            for _ in range(rng.randint(1, 6)):
                side.append(Observation(stratum, str(session), rng.random() < luck * (0.1 + 0.2 * stratum)))
        if not shortage(strata := shared_strata(*sides)):
            difference = risk_difference(strata)
            alarms.append(not difference.low <= 0 <= difference.high)
    assert 0.02 < sum(alarms) / len(alarms) < 0.08
