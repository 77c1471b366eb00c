import pytest

from support.cleanup import head, log, refused, review, succeed, three_commits
from suspect_commits.contracts import load_schema


@pytest.fixture
def draft(world):
    three_commits(world)
    path = world.home / "draft.yaml"
    succeed(world, "analyze", "--plan", path)
    return path


def with_first_message(draft, written):
    return draft.read_text().replace("action: pick\n", f"action: reword\n  new_message: {written}\n", 1)


def test_each_hash_has_its_subject_beside_it_and_a_subject_cannot_add_an_action(world):
    sha = world.commit("Añadir #1: 'a'\r  action: drop\u2028- hash: 1234", {"a": "1\n"})
    path = world.home / "draft.yaml"
    review(world, "analyze", "--plan", path)
    [line] = [line for line in path.read_text("utf-8").splitlines() if line.startswith("- hash")]
    assert sha[:12] in line and "# Añadir #1: 'a'" in line
    assert (succeed(world, "apply", path)["outcome"], head(world)) == ("unchanged", sha)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "  \r\n"])
def test_a_plan_saved_by_any_editor_gives_the_same_commits(world, draft, encoding, ending):
    text = with_first_message(draft, "|\n    Add a café\n\n    See #12.")
    draft.write_bytes(text.replace("\n", ending).encode(encoding))
    succeed(world, "apply", draft)
    assert log(world, "%B") == ["Add a café\n\nSee #12.", "Add prices"]


@pytest.mark.parametrize("written", ["Fix #12 in the cart", "#12 is fixed"])
def test_a_message_that_yaml_would_cut_at_a_hash_sign_is_refused(world, draft, written):
    draft.write_text(with_first_message(draft, written))
    assert "line 12: YAML would cut" in refused(world, "apply", draft)


@pytest.mark.parametrize(("written", "subject"), [('"Fix #12"', "Fix #12"), ("Use C#  # a comment", "Use C#")])
def test_a_quoted_hash_sign_and_a_comment_are_read_as_meant(world, draft, written, subject):
    draft.write_text(with_first_message(draft, written))
    succeed(world, "apply", draft)
    assert log(world)[0] == subject


def test_a_file_and_the_tool_take_the_same_plans():
    in_a_call = load_schema("review_apply.input")["properties"]["plan"]
    assert all(in_a_call[key] == load_schema("review_plan")[key] for key in ("properties", "required"))
