"""Plans, and what a repository looks like before and after one."""

import json
import subprocess

from support.claude_session import code


def act(sha, action="pick", **fields):
    return {"hash": sha[:10], "action": action, **fields}


def plan_of(world, *actions, base="main"):
    return {"base": world.git("merge-base", base, "HEAD"), "head": head(world), "actions": list(actions)}


def save(world, plan):
    path = world.home / "plan.yaml"
    path.write_text(json.dumps(plan, ensure_ascii=False), "utf-8")
    return path


def review(world, *args):
    return world.suspect("review", *args)


def succeed(world, *args):
    ran = review(world, *args, "--json")
    assert ran.status == 0, ran.err or ran.out
    return ran.json


def apply(world, *actions, options=(), base="main"):
    return succeed(world, "apply", save(world, plan_of(world, *actions, base=base)), *options)


def refused(world, *args):
    """Runs a command that must fail and change nothing. Returns its message."""
    before = state(world)
    ran = review(world, *args)
    assert ran.status in (1, 2), ran.out
    assert "has a bug" not in ran.err
    assert state(world) == before
    return ran.err or ran.out


def rejected(world, *actions, options=()):
    return refused(world, "apply", save(world, plan_of(world, *actions)), *options)


def state(world):
    """Every file in the checkout and in its git folder, bar the index's cache of file times."""
    files = (path for path in world.repo.rglob("*") if path.is_file() and path.name != "index")
    return {path: path.read_bytes() for path in files}, world.git("ls-files", "--stage")


def head(world):
    return world.git("rev-parse", "HEAD")


def log(world, fields="%s", base="main"):
    return [
        entry.strip()
        for entry in world.git("log", "--reverse", f"--format={fields}%x00", f"{base}..HEAD").split("\0")[:-1]
    ]


def files_in(world, commit):
    return world.git(
        "-c", "core.quotepath=false", "show", "--format=", "--name-only", "--no-renames", commit
    ).splitlines()


def raw(world, commit):
    return subprocess.run(["git", "cat-file", "commit", commit], cwd=world.repo, capture_output=True, check=True).stdout


def three_commits(world):
    """The third corrects the first."""
    return (
        world.commit("Add the cart", {"shop/cart.py": code("cart")}),
        world.commit("Add prices", {"shop/prices.py": code("prices")}),
        world.commit("Fix the cart total", {"shop/cart.py": code("cart").replace("compute(1)", "compute(11)")}),
    )


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def hook(world, name, text):
    return script(world.repo / ".git/hooks" / name, text)


def on_main(world, message, files):
    world.git("switch", "-q", "main")
    sha = world.commit(message, files)
    world.git("switch", "-q", "work")
    return sha


def add_remote(world, *branches):
    world.git("init", "-q", "--bare", world.home / "remote.git")
    world.git("remote", "add", "origin", world.home / "remote.git")
    world.git("push", "-q", "-u", "origin", *branches)
