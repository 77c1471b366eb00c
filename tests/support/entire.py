"""Writes checkpoints to a branch, or to refs of their own, in the layouts of the Entire CLI."""

import json

from support.claude_session import timestamp

BRANCH = "entire/checkpoints/v1"
REFS = "refs/entire/checkpoints"


def trailer(checkpoint, subject="Change the shop"):
    return f"{subject}\n\nEntire-Checkpoint: {checkpoint}"


def carried_text(session):
    """The log so far. Claude Code puts `parentUuid` into every record, and a copy is recognised by it."""
    return session.log.read_text("utf-8").replace('{"type": ', '{"parentUuid": null, "type": ')


def store(world, files, ref=f"refs/heads/{BRANCH}"):
    """Adds `files` to the ref, without touching the checkout."""
    parent = world.git("for-each-ref", "--format=from %(objectname)", ref)
    lines = [f"commit {ref}", f"committer Dev <dev@example.com> {world.now} +0000", "data 0"]
    lines += [parent] if parent else []
    for path, text in files.items():
        lines += [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
    world.git("-c", "fastimport.unpackLimit=1000", "fast-import", "--quiet", stdin="\n".join(lines) + "\n")


def save_checkpoint(world, checkpoint, logs, files=None, own_ref=False):
    """`logs` has each session's log by its id. `files` are further ones, below the checkpoint's folder."""
    below = dict(files or {})
    for number, (session_id, text) in enumerate(logs.items()):
        metadata = {"checkpoint_id": checkpoint, "session_id": session_id, "created_at": timestamp(world.now)}
        below |= {f"{number}/metadata.json": json.dumps(metadata), f"{number}/full.jsonl": text}
    if own_ref or len(checkpoint) > 12:
        store(world, below, f"{REFS}/{checkpoint[-2:]}/{checkpoint}")
    else:
        store(world, {f"{checkpoint[:2]}/{checkpoint[2:]}/{name}": text for name, text in below.items()})


def commit_with_checkpoint(session, checkpoint, *others):
    sha = session.commit(trailer(checkpoint))
    save_checkpoint(session.world, checkpoint, {one.id: carried_text(one) for one in (session, *others)})
    return sha
