import os
import sys

import pytest

from support.installing import add_remote, git_push, left_alone, put, run_json, tree, untested_commit
from support.world import suspect
from suspect_commits.install.hook_text import EARLIER_HOOK

# Each notes its arguments and its stdin beside the hooks, and exits with $VERDICT.
SHELL = '#!/bin/sh -eu\n{ echo "$@"; cat; } > "$(git rev-parse --git-path hooks)/seen"\nexit $VERDICT\n'
PYTHON = """\
import os, pathlib, sys
assert os.path.basename(sys.argv[0]) == "pre-push"
pathlib.Path(__file__).with_name("seen").write_text(" ".join(sys.argv[1:]) + "\\n" + sys.stdin.read())
sys.exit(int(os.environ["VERDICT"]))
"""
DISPATCHER = """\
#!/usr/bin/env bash
main() { for step in $(find "$(dirname "$0")/$(basename "$0").d" -type f); do "$step" "$@" || exit; done; }
[[ "${BASH_SOURCE[0]}" == "$0" ]] && main "$@"
"""
EARLIER_HOOKS = {
    "shell": {"pre-push": SHELL},
    "no shebang": {"pre-push": SHELL.partition("\n")[2]},
    "python": {"pre-push": f"#!{sys.executable}\n{PYTHON}"},
    "python behind a shell line": {"pre-push": f"#!/bin/sh\n'''exec' {sys.executable} \"$0\" \"$@\"\n' '''\n{PYTHON}"},
    "a link into the checkout": {"../../scripts/check": SHELL, "pre-push": "-> ../../scripts/check"},
    "a dispatcher": {"pre-push": DISPATCHER, "pre-push.d/check": SHELL},
    "a link to a dispatcher": {"all": DISPATCHER, "pre-push": "-> all", "pre-push.d/check": SHELL},
    "one that runs pre-push.*": {
        "all": '#!/bin/sh\nfor step in "$0".*; do "$step" "$@" || exit; done\n',
        "pre-push": "-> all",
        "pre-push.check": SHELL,
    },
}


@pytest.fixture
def hooks(world):
    add_remote(world)
    return world.repo / ".git/hooks"


def lay_out(hooks, files):
    for name, text in files.items():
        if text.startswith("-> "):
            (hooks / name).symlink_to(text[3:])
        else:
            put(hooks / name, text, 0o755)


@pytest.mark.parametrize("kind", EARLIER_HOOKS)
def test_an_earlier_hook_keeps_its_arguments_its_stdin_and_its_veto(world, hooks, kind):
    sha = untested_commit(world)
    lay_out(hooks, EARLIER_HOOKS[kind])
    before = tree(world.repo)
    assert not left_alone(run_json("install", world))
    assert "suspect pre-push" in (hooks / "pre-push").read_text()
    assert world.suspect("install").out.startswith("Nothing changed.")
    assert git_push(world, "work", VERDICT="3").returncode != 0
    (hooks / "seen").unlink()
    pushed = git_push(world, "work", "work:copy", VERDICT="0")
    assert pushed.returncode == 0 and pushed.stdout.count("Add cart") == 1
    assert (hooks / "seen").read_text() == (
        f"origin {world.repo.parent / 'origin.git'}\n"
        f"refs/heads/work {sha} refs/heads/work {'0' * 40}\nrefs/heads/work {sha} refs/heads/copy {'0' * 40}\n"
    )
    (hooks / "seen").unlink()
    world.suspect("uninstall")
    assert tree(world.repo) == before


def test_with_nothing_to_push_the_earlier_hook_gets_no_line(world, hooks):
    put(hooks / "pre-push", SHELL, 0o755)
    world.suspect("install")
    assert git_push(world, "main", VERDICT="0").returncode == 0
    assert len((hooks / "seen").read_text().splitlines()) == 1


def test_a_broken_suspect_blocks_nothing_in_a_strict_script(world, hooks, tmp_path):
    put(hooks / "pre-push", SHELL, 0o755)
    world.suspect("install")
    put(tmp_path / "broken/suspect", "#!/bin/sh\nexit 9\n", 0o755)
    pushed = git_push(world, VERDICT="0", PATH=f"{tmp_path / 'broken'}:{os.environ['PATH']}")
    assert pushed.returncode == 0 and "not checked" in pushed.stdout
    assert "refs/heads/work" in (hooks / "seen").read_text()


def test_a_hook_that_git_ignored_stays_off(world, hooks):
    put(hooks / "pre-push", "#!/bin/sh\nexit 1\n")
    before = tree(hooks)
    world.suspect("install")
    pushed = git_push(world, f"{untested_commit(world)}:refs/heads/work")
    assert pushed.returncode == 0 and "Add cart" in pushed.stdout
    world.suspect("uninstall")
    assert tree(hooks) == before


def test_later_edits_to_a_joined_script_are_kept(world, hooks):
    hook = put(hooks / "pre-push", "#!/bin/sh\nmake lint\n", 0o750)
    world.suspect("install")
    hook.write_text(hook.read_text() + "make test\n")
    world.suspect("uninstall")
    assert (hook.read_text(), hook.stat().st_mode & 0o777) == ("#!/bin/sh\nmake lint\nmake test\n", 0o750)


def test_an_earlier_hook_is_never_overwritten_by_a_later_one(world, hooks):
    put(hooks / "pre-push", "#!/usr/bin/perl\n# first\n", 0o755)
    world.suspect("install")
    put(hooks / "pre-push", "#!/usr/bin/perl\n# second\n", 0o755)
    before = tree(hooks)
    assert EARLIER_HOOK in left_alone(run_json("install", world))[0]["reason"]
    assert left_alone(run_json("uninstall", world))[0]["path"] == str(hooks / EARLIER_HOOK)
    assert tree(hooks) == before


def test_a_script_that_is_also_another_hook_is_left_alone(world, hooks):
    lay_out(hooks, {"pre-push": DISPATCHER, "commit-msg": "-> pre-push"})
    before = tree(hooks)
    assert "commit-msg links to it" in left_alone(run_json("install", world))[0]["reason"]
    assert tree(hooks) == before


def test_the_printed_script_is_not_added_twice(world, hooks):
    hook = put(hooks / "pre-push", suspect("--hook").out)
    assert "chmod +x" in left_alone(run_json("install", world))[0]["reason"]
    hook.chmod(0o755)
    assert [file["action"] for file in run_json("install", world)["files"]] == ["unchanged"]


def test_from_a_linked_worktree(world, hooks, tmp_path):
    linked = tmp_path / "linked"
    world.git("worktree", "add", "-q", "-b", "side", linked)
    suspect("install", "--repo", linked)
    untested_commit(world, cwd=linked)
    assert "Add cart" in git_push(world, cwd=linked).stdout
    world.suspect("uninstall")
    assert not (hooks / "pre-push").exists()


def test_a_tracked_hooks_folder_gets_no_path_of_this_machine(world, hooks):
    world.git("config", "core.hooksPath", ".githooks")
    (world.repo / "src").mkdir()
    suspect("install", "--repo", world.repo / "src")
    assert os.path.dirname(sys.executable) not in (world.repo / ".githooks/pre-push").read_text()
    untested_commit(world)
    assert "Add cart" in git_push(world).stdout
    world.suspect("uninstall")
    assert not (world.repo / ".githooks").exists()


def test_an_earlier_hook_that_wants_a_clean_checkout_finds_one(world, hooks):
    world.git("config", "core.hooksPath", ".githooks")
    put(world.repo / ".githooks/pre-push", 'test -z "$(git status --porcelain)"\n', 0o755)
    world.suspect("install")
    world.commit("Share the hooks")
    assert git_push(world).returncode == 0


def test_a_global_hooks_folder_keeps_the_hook_while_anyone_wants_it(world, home):
    world.git("config", "--global", "core.hooksPath", "~/hooks")
    assert "every repository" in run_json("install", world, "--user", "--hook-only")["notes"][0]
    world.suspect("install")
    world.suspect("uninstall")
    assert (home / "hooks/pre-push").exists()
    run_json("uninstall", world, "--user")
    assert not (home / "hooks").exists()


def test_hooks_that_are_switched_off(world):
    world.git("config", "core.hooksPath", os.devnull)
    assert "hooks are off" in left_alone(run_json("install", world))[0]["reason"]
