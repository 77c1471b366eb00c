"""Reads the changes of a range's commits, leaves out what the config ignores, and notes what was out of reach."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from suspect_commits.config import CONFIG_FILE, Config
from suspect_commits.git.diffs import COMMIT_BYTES, COMMIT_LINES, FILE_BYTES, Changes, read_changes
from suspect_commits.git.history import Commit, shallow_commits
from suspect_commits.git.repo import Repo
from suspect_commits.text import counted

_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Scanner:
    def __init__(self, repo: Repo, config: Config) -> None:
        self.repo = repo
        self._ignored = [(glob.startswith("!"), _glob(glob.removeprefix("!"))) for glob in config.ignore]
        self._counts: Counter[str] = Counter()
        self._unread_blobs: list[Iterable[str]] = []
        self.config_commits: list[str] = []  # those that change the config file

    def changes(self, commits: list[Commit]) -> Iterator[Changes]:
        """For the commits to judge, oldest first."""
        shas = [commit.sha for commit in reversed(commits) if len(commit.parents) < 2]
        self._counts["merges"] += len(commits) - len(shas)
        cut = shallow_commits(self.repo)
        self._counts["shallow"] += len(cut.intersection(shas))
        unread = [Changes(sha, [], "missing") for sha in shas if sha in cut]
        return chain(unread, self._kept(read_changes(self.repo, [sha for sha in shas if sha not in cut])))

    def _kept(self, all_changes: Iterable[Changes]) -> Iterator[Changes]:
        for changes in all_changes:
            if any(CONFIG_FILE in (file.path, file.old_path) for file in changes.files):
                self.config_commits.append(changes.sha)
            files = [file for file in changes.files if not (self._ignores(file.path) and self._ignores(file.old_path))]
            if changes.files and not files:
                self._counts["ignored"] += 1
                continue
            self._counts[changes.gap] += 1
            self._unread_blobs += [file.unread_blobs for file in files if file.unread_blobs and not changes.gap]
            yield changes._replace(files=files)

    def notes(self) -> list[str]:
        sizes = self.repo.object_sizes(blob for blobs in self._unread_blobs for blob in blobs)
        large = sum(any(sizes.get(blob, 0) > FILE_BYTES for blob in blobs) for blobs in self._unread_blobs)
        counts = self._counts
        notes = (
            (counts["merges"], "merge commit", "not scanned"),
            (counts["ignored"], "commit", f"not scanned: only paths that {CONFIG_FILE} ignores"),
            (
                counts["shallow"],
                "commit",
                "at the edge of this shallow clone not compared; older ones are out of reach",
            ),
            (
                counts["missing"],
                "commit",
                "not fully compared: some content is not in this clone, and nothing is fetched",
            ),
            (
                counts["capped"],
                "commit",
                f"compared only in part: over {COMMIT_LINES:,} lines or {COMMIT_BYTES >> 20} MB",
            ),
            (large, "file", f"over {FILE_BYTES >> 20} MB matched by path alone"),
        )
        return [f"{counted(count, noun)} {why}" for count, noun, why in notes if count]

    def _ignores(self, path: str) -> bool:
        """As in .gitignore, the last pattern that matches decides. The config cannot hide a change to itself."""
        return path != CONFIG_FILE and next(
            (not keeps for keeps, glob in reversed(self._ignored) if glob.fullmatch(path)), False
        )


def _glob(glob: str) -> re.Pattern[str]:
    glob = glob.strip().removesuffix("/")
    anywhere = "" if "/" in glob else "(?:.*/)?"
    tokens = re.findall(r"\*\*+/|\*\*+|\[[\w!-]+\]|.", glob.removeprefix("./").removeprefix("/"))
    pattern = "".join(_glob_part(token) for token in tokens)
    try:
        return re.compile(f"{anywhere}{pattern}(?:/.*)?", re.DOTALL)
    except re.error:
        return re.compile(re.escape(glob))


def _glob_part(token: str) -> str:
    if len(token) > 2 and token.startswith("["):
        return token.replace("[!", "[^")
    return _GLOB_PARTS.get(re.sub(r"\*{3,}", "**", token)) or re.escape(token)
