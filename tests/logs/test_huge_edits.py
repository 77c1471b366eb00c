"""An edit of very many lines is known by its path alone, so that it is read in bounded memory."""

import tracemalloc

import pytest

from support.world import reasons
from suspect_commits.logs import edits
from suspect_commits.logs.events import Place

PLACE = Place(0, 1, "key", "session")
FORMS = {
    "written": lambda text: edits.written(PLACE, "a.py", text),
    "deleted": lambda text: edits.deleted(PLACE, "a.py", text),
    "replaced": lambda text: edits.replaced(PLACE, "a.py", "old", text),
    "diff": lambda text: edits.unified_diff(PLACE, "a.py", f"@@ -0,0 +1 @@\n{text}"),
    "patch": lambda text: next(edits.applied_patch(PLACE, f"*** Add File: a.py\n{text}")),
}


@pytest.mark.parametrize(("width", "count"), [(2, 1_000_000), (40, 150_000)])
@pytest.mark.parametrize("form", FORMS)
def test_its_lines_are_not_split(form, width, count):
    text = f"+{'a' * width}\n" * count
    tracemalloc.start()
    edit = FORMS[form](text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert edit == edits.touched(PLACE, "a.py")
    assert peak < 4 * len(text)


@pytest.mark.parametrize("form", FORMS)
def test_an_edit_just_under_the_limit_keeps_every_line(form):
    edit = FORMS[form]("+ab\n" * (edits.LINE_LIMIT - 3) + "+last")
    assert (edit.added or edit.removed)[-1].endswith("last")


def test_a_commit_is_still_tied_to_a_huge_patch(world):
    session = world.claude()
    rows = [f"row_{number:0100} = 1" for number in range(42_000)]
    call = session.call("Edit", file_path=str(world.repo / "rows.py"))
    session.result(call, "done", {"structuredPatch": [{"lines": [f"+{row}" for row in rows]}]})
    assert reasons(world, world.commit("Add the rows", {"rows.py": "\n".join(rows)})) == {"no_test_run"}
