"""Says how a checkout's files differ from its HEAD."""

import os

from suspect_commits.git.repo import Repo, decode


def uncommitted_paths(repo: Repo) -> list[str]:
    """Changed and untracked paths, whatever the user's settings hide from `git status`."""
    status = repo.run(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"
    )
    entries = [entry for entry in decode(status).split("\0") if entry]
    # Any run of Python tests leaves its bytecode, which is never what was tested.
    paths = [entry[3:] for entry in entries if not (entry.startswith("??") and entry.endswith("__pycache__/"))]
    return paths + _changed_out_of_sight(repo)


def _changed_out_of_sight(repo: Repo) -> list[str]:
    """git does not look at files marked assume-unchanged (a lower-case tag) or skip-worktree (S)."""
    marked = {}
    for entry in os.fsdecode(repo.run("ls-files", "-v", "--stage", "-z")).split("\0"):
        if entry[:1].islower() or entry[:1] == "S":
            fields, _, path = entry.partition("\t")
            _, mode, blob, _ = fields.split()
            if mode.startswith("100") and os.path.isfile(os.path.join(repo.root, path)):
                marked[path] = blob
    if not marked:
        return []
    blobs = repo.text("hash-object", "--stdin-paths", stdin=os.fsencode("\n".join(marked) + "\n")).split()
    return [path for path, blob in zip(marked, blobs, strict=True) if blob != marked[path]]
