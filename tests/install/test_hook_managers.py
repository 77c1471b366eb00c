import json
import shutil
import subprocess
import tomllib

import pytest
import yaml

from support.installing import PROJECT, add_remote, git_push, left_alone, put, run_json, tree, untested_commit


def advice(world):
    """What install prints for the manager. It may touch nothing."""
    before = tree(world.repo)
    [file] = left_alone(run_json("install", world))
    assert tree(world.repo) == before
    return file


def use_pre_commit(world, repos):
    world.commit("Use pre-commit", {".pre-commit-config.yaml": f"repos:\n{repos}"})
    subprocess.run(["pre-commit", "install", "-t", "pre-push"], cwd=world.repo, check=True, capture_output=True)


def pushes_are_checked_and_never_blocked(world, path_without_suspect):
    add_remote(world)
    untested_commit(world)
    pushed = git_push(world)
    assert pushed.returncode == 0 and "Add cart" in pushed.stdout and "Start" not in pushed.stdout
    untested_commit(world, "tax")
    pushed = git_push(world, PATH=str(path_without_suspect))
    assert pushed.returncode == 0 and "Add tax" not in pushed.stdout
    return pushed.stdout


def test_the_shipped_pre_commit_hook(world, sealed_machine):
    source = world.new_repo("source")
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", source)
    shutil.copytree(PROJECT / "hooks", source / "hooks")
    rev = world.commit("Ship the hook", cwd=source)
    use_pre_commit(world, f"- repo: {source}\n  rev: '{rev}'\n  hooks:\n  - id: suspect\n")
    for name in ("sed", "uname"):  # git's submodule script needs them while pre-commit clones
        (sealed_machine / name).symlink_to(shutil.which(name, path="/usr/bin:/bin"))
    assert [file["action"] for file in run_json("install", world)["files"]] == ["unchanged"]
    assert "suspect: not installed" in pushes_are_checked_and_never_blocked(world, sealed_machine)


def test_the_lines_printed_for_pre_commit(world, sealed_machine):
    put(world.repo / ".pre-commit-config.yaml", "repos: []\n")
    file = advice(world)
    assert "pre-commit install --hook-type pre-push" in file["reason"]
    use_pre_commit(world, file["lines"])
    pushes_are_checked_and_never_blocked(world, sealed_machine)
    assert [left["path"] for left in left_alone(run_json("uninstall", world))] == [file["path"]]


def test_the_lines_printed_for_husky_leave_stdin_for_its_other_commands(world, sealed_machine):
    world.git("config", "core.hooksPath", "web/.husky/_")
    put(world.repo / "web/.husky/_/h", "")
    put(world.repo / "web/.husky/_/pre-push", '#!/bin/sh\nsh -e web/.husky/pre-push "$@"\n', 0o755)
    file = advice(world)
    assert file["path"] == str(world.repo / "web/.husky/pre-push")
    put(world.repo / "web/.husky/pre-push", file["lines"] + "grep refs/heads/work\n")
    pushes_are_checked_and_never_blocked(world, sealed_machine)
    assert not left_alone(run_json("install", world))


@pytest.mark.parametrize(
    ("name", "parse"),
    [("lefthook.yml", yaml.safe_load), (".lefthook.toml", tomllib.loads), (".config/lefthook.json", json.loads)],
)
def test_the_lines_printed_for_lefthook_are_in_the_syntax_of_its_file(world, name, parse):
    config = put(world.repo / name, "")
    file = advice(world)
    assert file["path"] == str(config)
    assert parse(file["lines"])["pre-push"]["commands"]["suspect"]["use_stdin"] is True
    put(config, file["lines"])
    assert not left_alone(run_json("install", world))


def test_the_manager_that_runs_the_hooks_wins_over_another_s_leftovers(world):
    (world.repo / ".husky").mkdir()
    assert advice(world)["reason"].startswith("husky")
    use_pre_commit(world, "  []\n")
    assert advice(world)["reason"].startswith("pre-commit")
