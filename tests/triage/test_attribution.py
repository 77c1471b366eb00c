import shutil

import pytest

from support.claude_session import code


def named(world, sha, *args, repo=None):
    sessions = world.verdict(sha, *args, repo=repo).entry.get("sessions", [])
    return {session["session_id"]: session["match"] for session in sessions}


@pytest.mark.parametrize(
    "command",
    [
        f"cat > cart.py <<'EOF'\n{code('cart')}EOF",
        f"mkdir -p src && cd src && tee ../cart.py >/dev/null <<EOF\n{code('cart')}EOF",
        f"python3 - <<'EOF'\npath = 'cart.py'\nopen(path, 'w').write('''{code('cart')}''')\nEOF",
        "printf '%s\\n' " + " ".join(f"'{line}'" for line in code("cart").splitlines()) + " > cart.py",
    ],
    ids=["heredoc", "tee", "script", "printf"],
)
def test_a_file_written_by_the_shell(world, command):
    session = world.claude()
    session.run(command)
    assert named(world, world.commit("Add the cart", {"cart.py": code("cart")})) == {session.id: "lines"}


def test_a_failed_edit_wrote_nothing(world):
    session = world.claude()
    call = session.call("Write", file_path=str(world.repo / "cart.py"), content=code("cart"))
    session.result(call, "<tool_use_error>File has not been read yet</tool_use_error>", is_error=True)
    assert named(world, world.commit("Add the cart", {"cart.py": code("cart")})) == {}


def test_an_edit_after_the_commit_is_not_in_it(world):
    sha = world.commit("Add the cart", {"cart.py": code("cart")})
    (world.repo / "cart.py").unlink()
    world.claude().write("cart.py", code("cart"))
    assert named(world, sha) == {}


def test_a_sliver_is_not_authorship(world):
    world.claude().write("cart.py", code("cart", 2))
    assert named(world, world.commit("Add the cart", {"cart.py": code("cart", 2) + code("person", 20)})) == {}


def test_short_lines_count_when_there_are_no_others(world):
    session = world.claude()
    session.write("limits.py", "N = 3\n")
    assert named(world, world.commit("Set the limit")) == {session.id: "lines"}


def test_a_formatter_ran_before_the_commit(world):
    session = world.claude()
    session.write("cart.js", "const total = add('first item', 'second item')\n")
    formatted = 'const total = add(\r\n\t"first item",\r\n\t"second item",\r\n);\r\n'
    assert named(world, world.commit("Add the cart", {"cart.js": formatted})) == {session.id: "lines"}


def test_a_person_reformats_or_reverts_what_a_session_once_wrote(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.commit()
    indented = world.commit("Indent", {"cart.py": "".join(f"    {line}\n" for line in code("cart").splitlines())})
    emptied = world.commit("Empty it", {"cart.py": ""})
    retyped = world.commit("Bring it back", {"cart.py": code("cart")})
    assert [named(world, sha) for sha in (indented, emptied, retyped)] == [{}, {}, {}]


def test_an_amend_takes_in_a_later_edit(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    session.tests_pass()
    session.commit("Add the cart")
    session.append("cart.py", code("more"))
    assert world.verdict(session.commit("Add the cart", "--amend")).reasons == {"stale_proof"}


def test_a_cherry_pick_keeps_its_session(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    original = session.commit()
    world.git("switch", "-c", "release", "main")
    world.commit("Prepare", {"VERSION": "2\n"})
    world.git("cherry-pick", original)
    assert named(world, world.git("rev-parse", "HEAD")) == {session.id: "lines"}


def test_a_session_only_made_the_commit(world):
    session = world.claude()
    session.run("./generate-client")
    world.write({"client.py": code("generated")})
    session.say("All tests pass.")
    verdict = world.verdict(session.commit())
    assert (verdict.entry["sessions"][0]["match"], verdict.severity, verdict.reasons) == (
        "commit",
        "low",
        {"no_test_run"},
    )


@pytest.mark.parametrize(("hours", "is_named"), [(1, True), (25, False)])
def test_sed_matches_by_path_within_the_window(world, hours, is_named):
    world.commit("Add the cart", {"cart.py": code("cart")})
    session = world.claude()
    session.run("sed -i '' 's/compute/work/g' cart.py")
    world.tick(hours * 3600)
    sha = world.commit("Rename", {"cart.py": code("cart").replace("compute", "work")})
    assert named(world, sha) == ({session.id: "path"} if is_named else {})
    assert named(world, sha, "--window-hours", 48) == {session.id: "path"}


def test_an_earlier_commit_took_the_uncomparable_edit(world):
    world.commit("Add the cart", {"cart.py": code("cart")})
    world.claude().run("sed -i 's/compute/work/g' cart.py")
    took = world.commit("Rename", {"cart.py": code("cart").replace("compute", "work")})
    sha = world.commit("Rewrite", {"cart.py": code("person")})
    assert (named(world, sha), named(world, sha, "--base", took)) == ({}, {})


def test_an_uncomparable_edit_was_thrown_away(world):
    world.commit("Add the cart", {"cart.py": code("cart")})
    session = world.claude()
    session.run("sed -i 's/compute/work/g' cart.py")
    session.run("git restore cart.py")
    assert named(world, world.commit("Rewrite", {"cart.py": code("person")})) == {}


def test_a_folder_was_removed(world):
    world.commit("Add old code", {"old/a.py": code("a"), "old/deep/b.py": code("b")})
    session = world.claude()
    session.run("rm -rf old")
    shutil.rmtree(world.repo / "old")
    assert named(world, world.commit("Drop old code")) == {session.id: "path"}


def test_the_same_lines_in_another_repository(world):
    world.tick()
    world.claude(world.new_repo("warehouse")).write("cart.py", code("cart"))
    assert named(world, world.commit("Add the cart", {"cart.py": code("cart")})) == {}


@pytest.mark.parametrize(("lines", "is_named"), [(3, True), (2, False)])
def test_another_clone_needs_three_distinctive_lines(world, lines, is_named):
    clone = world.repo.parent / "clone"
    world.git("clone", "-q", world.repo, clone)
    world.claude(clone).write("cart.py", code("cart", lines))
    assert bool(named(world, world.commit("Add the cart", {"cart.py": code("cart", lines)}))) == is_named


def test_a_file_of_the_same_name_in_a_subfolder(world):
    world.claude().write("vendor/cart.py", code("cart"))
    world.write({"cart.py": code("cart"), ".gitignore": "vendor\n"})
    assert named(world, world.commit("Add the cart")) == {}


def test_the_session_reached_the_checkout_through_a_symlink(world):
    (link := world.repo.parent / "link").symlink_to(world.repo)
    session = world.claude(link)
    session.write("cart.py", code("cart", 1))
    session.tests_pass()
    assert world.verdict(world.commit("Add the cart")).list == "proven"


def test_a_relative_path_without_a_working_directory_is_dropped(world):
    session = world.claude()
    session.cwd = ""
    session.result(session.call("Write", file_path="cart.py", content=code("cart")), "Created.")
    world.commit("Add the cart", {"cart.py": code("cart")})
    report = world.report()
    assert (report["relative_path_rows_dropped"], report["attributed"]) == (1, 0)


def test_the_author_of_its_prose_gets_no_verdict(world):
    writer, coder = world.claude(), world.claude()
    coder.write("cart.py", code("cart"))
    coder.tests_pass()
    writer.write("cart.md", code("prose"))
    assert world.verdict(world.commit("Add the cart"))[::3] == ("proven", {coder.id})


def test_a_person_wrote_the_code_and_a_session_only_its_prose(world):
    writer = world.claude()
    writer.write("cart.md", code("prose"))
    writer.tests_pass()
    assert world.verdict(world.commit("Add the cart", {"cart.py": code("person")}))[::3] == ("unknown", {writer.id})


def test_the_session_that_made_the_commit_tested_anothers_edit(world):
    author, tester = world.claude(), world.claude()
    author.write("cart.py", code("cart"))
    tester.tests_pass()
    assert world.verdict(tester.commit())[::3] == ("proven", {author.id})


def test_a_person_later_types_a_line_that_the_session_had_tried_and_overwritten(world):
    session = world.claude()
    session.write("cart.py", code("cart") + "limit = read_limit(fast=True)\n")
    session.replace("cart.py", "fast=True", "fast=False")
    session.commit()
    sha = world.commit("Go faster", {"cart.py": code("cart") + "limit = read_limit(fast=True)\n"})
    assert world.verdict(sha).list == "unknown"


def test_a_person_reverts_to_what_the_session_had_tested(world):
    world.commit("Add the cart", {"cart.py": code("old")})
    session = world.claude()
    session.write("cart.py", code("new"))
    session.write("cart.py", code("old"))
    session.tests_pass()
    world.commit("Renew the cart", {"cart.py": code("new")})
    world.git("revert", "--no-edit", "HEAD")
    assert world.verdict(world.git("rev-parse", "HEAD")).list == "unknown"


def test_a_package_of_a_removed_worktree_is_no_checkout_of_its_own(world):
    gone = world.repo.parent / "gone"
    session = world.claude(gone)
    session.write("api/settings.py", code("settings"))
    world.commit("Copy the settings", {"settings.py": code("settings")})
    session.write("api/cart.py", code("cart"))
    session.tests_pass("cd api && pytest")
    shutil.rmtree(gone)
    assert world.verdict(world.commit("Add the cart", {"api/cart.py": code("cart")})).list == "proven"


def test_a_line_written_at_the_root_and_in_a_package_of_a_removed_worktree(world):
    gone = world.repo.parent / "gone"
    session = world.claude(gone)
    files = {"settings.py": code("settings"), "api/settings.py": code("settings")}
    for name, text in files.items():
        session.write(name, text)
    session.tests_pass()
    shutil.rmtree(gone)
    assert world.verdict(world.commit("Add the settings", files)).list == "proven"


@pytest.mark.parametrize(("committed", "expected"), [(120, "proven"), (60, "unknown")])
def test_a_person_changes_the_value_that_the_session_had_tested(world, committed, expected):
    world.commit("Add the timeout", {"cart.py": "timeout_seconds = 10\n"})
    session = world.claude()
    session.replace("cart.py", "10", "120")
    session.tests_pass()
    sha = world.commit("Wait longer", {"cart.py": f"timeout_seconds = {committed}\n"})
    assert world.verdict(sha).list == expected
