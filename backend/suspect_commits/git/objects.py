"""Reads and builds git objects in a scratch store, so that the repository gains nothing until `publish`."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import zlib
from typing import NamedTuple

from suspect_commits.errors import SuspectError
from suspect_commits.git.repo import Repo, complaint, decode
from suspect_commits.git.user_programs import Unsealed


class RawCommit(NamedTuple):
    """A commit's own bytes, which `rev-list` would re-encode."""

    sha: str
    tree: str
    parents: list[str]
    author: bytes  # name, address, time and zone
    message: bytes
    encoding: bytes = b""  # empty for UTF-8
    is_signed: bool = False


class Objects:
    """Close it after use. `sample_id` is any full id, whose length tells the hash function."""

    def __init__(self, repo: Repo, sample_id: str) -> None:
        self.repo = repo
        self.id_bytes = len(sample_id) // 2
        self._hash = hashlib.sha1 if self.id_bytes == 20 else hashlib.sha256
        self._content: dict[str, bytes] = {}
        self._commits: dict[str, RawCommit] = {}
        self._unwritten: dict[str, bytes] = {}
        self._folder = tempfile.mkdtemp(prefix="suspect-objects-")
        os.mkdir(os.path.join(self._folder, "info"))
        with open(os.path.join(self._folder, "info", "alternates"), "wb") as file:
            file.write(os.fsencode(os.path.join(repo.common_dir, "objects")) + b"\n")
        self._env = {"GIT_OBJECT_DIRECTORY": self._folder}
        self._reader = repo.start(
            "cat-file", "--batch", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=self._env
        )

    def close(self) -> None:
        self._reader.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)

    def read(self, name: str) -> bytes:
        if name not in self._content:
            assert self._reader.stdin and self._reader.stdout
            os.write(self._reader.stdin.fileno(), f"{name}\n".encode())
            size = self._reader.stdout.readline().strip().rpartition(b" ")[2]
            if not size.isdigit():
                raise SuspectError(f"The object {name[:12]} is not in this clone; fetch it and try again.")
            self._content[name] = self._reader.stdout.read(int(size) + 1)[:-1]
        return self._content[name]

    def add(self, kind: bytes, content: bytes) -> str:
        stored = b"%s %d\0%s" % (kind, len(content), content)
        name = self._hash(stored).hexdigest()
        if name not in self._content:
            self._content[name], self._unwritten[name] = content, stored
        return name

    def commit(self, sha: str) -> RawCommit:
        if sha not in self._commits:
            self._commits[sha] = self._parse_commit(sha)
        return self._commits[sha]

    def _parse_commit(self, sha: str) -> RawCommit:
        header, _, message = self.read(sha).partition(b"\n\n")
        lines = [line.partition(b" ") for line in header.split(b"\n")]
        fields = {key: value for key, _, value in reversed(lines)}
        parents = [value.decode() for key, _, value in lines if key == b"parent"]
        is_signed = any(key.startswith(b"gpgsig") for key in fields)
        author, encoding = fields.get(b"author", b""), fields.get(b"encoding", b"")
        return RawCommit(sha, fields[b"tree"].decode(), parents, author, message, encoding, is_signed)

    def add_commit(self, commit: RawCommit, committer: bytes) -> str:
        """Stores `commit`, whose `sha` is ignored, and signs it if it says `is_signed`."""
        if commit.is_signed:
            return self._add_signed(commit)
        header = [b"tree " + commit.tree.encode(), *(b"parent " + parent.encode() for parent in commit.parents)]
        header += [b"author " + commit.author, b"committer " + committer]
        header += [b"encoding " + commit.encoding] if commit.encoding else []
        return self.add(b"commit", b"\n".join(header) + b"\n\n" + commit.message)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs git with the new objects in view; what it writes stays in the scratch store."""
        self._write_out()
        return self.repo.attempt(*args, stdin=stdin, env=self._env)

    def publish(self, tip: str, known: str) -> None:
        """Copies into the repository, as one pack, the new objects that `tip` needs beyond `known`."""
        options = ("--revs", "--local", "--stdout", "--quiet", "--window=0", "--missing=allow-any")
        packed = self.attempt("pack-objects", *options, stdin=f"{tip}\n^{known}\n".encode())
        if packed.returncode:
            raise SuspectError(f"The new commits could not be packed ({complaint(packed.stderr)}); check the disk.")
        self.repo.run("index-pack", "--stdin", stdin=packed.stdout)

    def _write_out(self) -> None:
        for name, stored in self._unwritten.items():
            folder = os.path.join(self._folder, name[:2])
            if not os.path.isdir(folder):
                os.mkdir(folder)
            path = os.path.join(folder, name[2:])
            if not os.path.exists(path):  # git may have written it, read-only, in a merge
                with open(path, "wb") as file:
                    file.write(zlib.compress(stored, 0))
        self._unwritten.clear()

    def _add_signed(self, commit: RawCommit) -> str:
        self._write_out()
        name, _, rest = os.fsdecode(commit.author).partition("<")
        address, _, date = rest.partition("> ")
        author = {"GIT_AUTHOR_NAME": name.strip(), "GIT_AUTHOR_EMAIL": address, "GIT_AUTHOR_DATE": f"@{date}"}
        signed = Unsealed(self.repo.root).attempt(
            "-c", f"i18n.commitEncoding={decode(commit.encoding) or 'UTF-8'}", "commit-tree", "-S", commit.tree,
            *(word for parent in commit.parents for word in ("-p", parent)),
            stdin=commit.message, env=self._env | author,
        )  # fmt: skip
        if signed.returncode:
            raise SuspectError(
                f"Signing failed ({complaint(signed.stderr)}), so nothing was changed; "
                "make `git commit -S` work, or unset commit.gpgSign."
            )
        return decode(signed.stdout).strip()
