"""The package as users get it: built, and installed away from this checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from support.claude_session import code

PROJECT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def from_wheel(source, world):
    run(sys.executable, "-m", "build", "--no-isolation", source)  # the wheel is built from the sdist
    return next((source / "dist").glob("*.whl"))


def from_git(source, world):
    world.git("init", "-q", cwd=source)
    world.commit("Release", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.anyio
@pytest.mark.parametrize("requirement", [from_wheel, from_git])
async def test_the_demo_the_hook_and_the_server(requirement, world, tmp_path, monkeypatch):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(PROJECT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__", "dist"))
    venv.create(environment, symlinks=True)
    # The dependencies are borrowed by path, which needs no network and leaves the editable install behind.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [environment / "bin/python", "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "-I"]
    run(*pip, requirement(source, world))
    shutil.rmtree(source)
    monkeypatch.setenv("PATH", f"{environment / 'bin'}:{os.path.dirname(shutil.which('git'))}")
    monkeypatch.setenv("SUSPECT_HOOK_SECONDS", "100")
    assert str(packages) in run("python", "-c", "import suspect_commits; print(suspect_commits.__file__)")

    assert "5 commits on feat/pricing" in run("suspect", "demo")

    session = world.claude()
    session.write("cart.py", code("cart"))
    session.commit("Add the cart")
    world.git("init", "-q", "--bare", tmp_path / "origin.git")
    subprocess.run("suspect --hook > .git/hooks/pre-push", shell=True, cwd=world.repo, check=True)
    assert "Add the cart" in run("git", "push", tmp_path / "origin.git", "work", cwd=world.repo)

    async with Client(StdioServerParameters(command="suspect", args=["mcp"], env=dict(os.environ))) as client:
        result = await client.call_tool("suspect_commits", {"repo": str(world.repo)})
    assert result.structured_content["counts"]["suspect"] == 1
    assert (packages / "suspect_commits/skill/SKILL.md").is_file()
