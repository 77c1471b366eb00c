"""What the tests of install, uninstall and the hook managers share."""

import os
import subprocess
from pathlib import Path

from support.claude_session import code
from support.world import suspect

PROJECT = Path(__file__).resolve().parents[2]


def tree(*folders):
    """Every file, link and folder, with its content and mode. Of git's own folder, only the hooks."""
    found = {}
    for path in (path for folder in folders for path in folder.rglob("*")):
        if ".git" in path.parts[:-1] and not path.parts[path.parts.index(".git") + 1].startswith("hooks"):
            continue
        content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        found[path] = (content, path.lstat().st_mode)
    return found


def run_json(command, world, *options):
    ran = suspect(command, "--json", *options) if "--user" in options else world.suspect(command, "--json", *options)
    assert ran.status == 0, ran.err
    return ran.json


def left_alone(result):
    return [file for file in result["files"] if file["action"] == "by_hand"]


def add_remote(world):
    path = world.repo.parent / "origin.git"
    world.git("init", "-q", "--bare", path)
    world.git("remote", "add", "origin", path)
    world.git("push", "-q", "--no-verify", "origin", "main")
    return path


def untested_commit(world, name="cart", cwd=None):
    session = world.claude(cwd)
    session.write(f"{name}.py", code(name))
    return session.commit(f"Add {name}", paths=[f"{name}.py"])


def git_push(world, *refs, cwd=None, **variables):
    return subprocess.run(
        ["git", "push", "-q", "origin", *(refs or ["HEAD"])], cwd=cwd or world.repo, text=True, timeout=120,
        env=os.environ | {"SUSPECT_HOOK_SECONDS": "100"} | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip


def put(path, content, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    return path
