import os

import pytest

from support.claude_session import code
from support.cleanup import act, apply, head, log, on_main, plan_of, rejected, save, script, succeed
from suspect_commits.folders import records_path

SLIVER = "discount_rate = seasonal(0.15)\n"


def proven(world, name, lines=60):
    session = world.claude()
    session.write(f"{name}.py", code(name, lines))
    session.tests_pass()
    return session.commit(f"Add {name}")


class Fold:
    """One untested line, folded into sixty proven ones."""

    def __init__(self, world):
        self.target = proven(world, "cart")
        self.careless = world.claude()
        self.careless.append("cart.py", SLIVER)
        self.sliver = self.careless.commit("Add a discount")
        self.other = proven(world, "prices")
        self.actions = act(self.target), act(self.sliver, "fixup"), act(self.other)


@pytest.fixture
def fold(world):
    made = Fold(world)
    assert standings(world) == ["proven", "suspect", "proven"]
    made.result = apply(world, *made.actions)
    return made


def standings(world):
    report = world.report("--base", "main")
    lists = {entry["sha"]: name for name in ("suspect", "proven", "unknown") for entry in report[name]}
    return [lists[sha] for sha in log(world, "%H")]


def forget_originals(world):
    for ref in world.git("for-each-ref", "--format=%(refname)", "refs/suspect").split():
        world.git("update-ref", "-d", ref)
    world.git("reflog", "expire", "--expire=now", "--all")
    world.git("gc", "-q", "--prune=now")


def test_a_suspect_line_folded_into_a_proven_commit_leaves_it_suspect(world, fold):
    assert fold.result["after"][0]["verdict"] == "suspect"
    assert "is suspect, so the fold" in fold.result["warnings"][0]
    assert standings(world) == ["suspect", "proven"]
    assert fold.careless.id in world.verdict(log(world, "%H")[0]).sessions
    os.remove(records_path())
    assert standings(world) == ["proven", "proven"], "without the record the sliver is invisible"


def test_it_stays_suspect_through_a_rebase_a_reword_and_the_loss_of_the_originals(world, fold):
    on_main(world, "Move on", {"other.txt": "x\n"})
    editor = script(world.home / "edit", 'sed "1s/^pick/reword/; s/^Add cart/Add a basket/" "$1" > ~/t; mv ~/t "$1"')
    world.git("-c", f"core.editor={editor}", "rebase", "-q", "-i", "main")
    forget_originals(world)
    assert (log(world)[0], standings(world)) == ("Add a basket", ["suspect", "proven"])


def test_it_stays_suspect_through_a_second_fold_and_follows_its_file_in_a_split(world, fold):
    first, second = log(world, "%H")
    apply(world, act(second), act(first, "fixup"))
    assert standings(world) == ["suspect"]
    parts = [{"files": [f"{name}.py"], "message": f"Add {name}"} for name in ("prices", "cart")]
    apply(world, act(head(world), "edit", split_into=parts))
    assert standings(world) == ["proven", "suspect"]


def test_it_stays_suspect_when_git_squashes_it_into_a_new_commit(world, fold):
    world.git("reset", "-q", "--soft", "main")
    world.commit("Everything")
    assert standings(world) == ["suspect"]


def test_undo_gives_each_commit_its_own_verdict_again_even_after_a_rebase(world, fold):
    succeed(world, "undo")
    on_main(world, "Move on", {"other.txt": "x\n"})
    world.git("rebase", "-q", "main")
    assert standings(world) == ["proven", "suspect", "proven"]


def test_a_later_pass_by_that_session_clears_it(world, fold):
    fold.careless.tests_pass()
    assert standings(world) == ["proven", "proven"]


def test_verify_clears_it_and_validation_does_not(world, fold):
    command = "echo '3 passed in 0.01s'"
    succeed(world, "validate", "--test-cmd", command)
    assert standings(world) == ["suspect", "proven"]
    world.commit("Name the tests", {".suspect.yaml": f'test: "{command}"\n'})
    assert world.suspect("verify").status == 0
    assert standings(world)[0] == "proven"


def test_an_unknown_line_makes_the_fold_unknown(world):
    target = proven(world, "cart")
    world.tick(3 * 86400)
    by_hand = world.commit("Tweak", {"cart.py": code("cart", 60) + SLIVER})
    assert standings(world) == ["proven", "unknown"]
    assert apply(world, act(target), act(by_hand, "fixup"))["after"][0]["verdict"] == "unknown"
    assert standings(world) == ["unknown"]


def test_rewording_and_reordering_cannot_shed_a_flag(world):
    session = world.claude()
    session.run("python generate.py")
    world.write({"made.py": code("made")})
    generated = session.commit("Generate")
    other = proven(world, "prices")
    assert standings(world) == ["suspect", "proven"]
    apply(world, act(other), act(generated, new_message="Add the made code"))
    assert standings(world) == ["proven", "suspect"]


def test_commits_regrouped_after_a_reset_keep_the_flag(world):
    Fold(world)
    succeed(world, "reset")
    for name in ("prices.py", "cart.py"):
        world.tick()
        world.git("add", name)
        world.git("commit", "-q", "-m", f"Regroup {name}")
    assert standings(world) == ["proven", "suspect"]


def test_without_clean_ups_the_report_creates_no_records(world):
    actions = Fold(world).actions
    succeed(world, "apply", save(world, plan_of(world, *actions)), "--dry-run")
    world.report()
    assert not os.path.exists(records_path())


def test_an_unusable_records_file_is_named_by_the_report_and_stops_a_fold(world):
    actions = Fold(world).actions
    world.report()
    with open(records_path(), "w") as file:
        file.write("not a database" * 100)
    assert any("records of clean-ups" in note for note in world.report()["not_checked"])
    assert "cannot be used" in rejected(world, *actions)
