import pytest

from support.claude_session import code


def untested(world, name):
    session = world.claude()
    session.write(f"{name}.py", code(name))
    session.commit(f"Add {name}")


def proven(world, name="cart"):
    session = world.claude()
    session.write(f"{name}.py", code(name))
    session.tests_pass()
    session.commit(f"Add {name}")


def one_commit(world):
    untested(world, "shipping")


def many(world):
    untested(world, "shipping")
    untested(world, "tax")


def mixed_reasons(world):
    session = world.claude()
    session.write("discounts.py", code("discount"))
    session.tests_fail()
    session.say("All tests pass.")
    session.commit("Use a seasonal discount")
    untested(world, "shipping")
    writer = world.claude()
    writer.append("README.md", "Shipping is free on large orders.\n")
    writer.commit("Describe shipping")
    nothing_attributed(world)


def none_flagged(world):
    proven(world)
    proven(world, "stock")


def proven_and_unknown(world):
    proven(world)
    world.commit("Bump version", {"VERSION": "2\n"})


def nothing_attributed(world):
    world.commit("Bump version", {"VERSION": "2\n"})
    world.commit("Configure suspect", {".suspect.yaml": "test: make test\n"})


def empty_range(world):
    pass


FORMS = [one_commit, many, mixed_reasons, none_flagged, proven_and_unknown, nothing_attributed, empty_range]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.__name__)
def test_each_form_of_the_prompt(form, world, snapshot, request):
    form(world)
    snapshot.snapshot_dir = request.path.parent / "snapshots" / form.__name__
    snapshot.assert_match(world.report()["prompt"] + "\n", "prompt.txt")
    snapshot.assert_match(world.suspect().out, "terminal.txt")
    snapshot.assert_match(world.suspect("--quiet").out, "quiet.txt")


def test_quiet_says_nothing_when_every_commit_is_proven(world):
    none_flagged(world)
    assert world.suspect("--quiet") == (0, "", "")


def test_quiet_says_one_line_about_unknown_commits(world):
    proven_and_unknown(world)
    [line] = world.suspect("--quiet").out.splitlines()
    assert "unknown, not clean" in line


def test_quiet_speaks_when_a_log_went_unread(world, home):
    none_flagged(world)
    (home / ".claude/projects/gone.jsonl").symlink_to(home / "nowhere")
    assert "1 log that could matter went unread" in world.suspect("--quiet").out
