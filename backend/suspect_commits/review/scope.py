"""Finds trunk, the flow and the base."""

from typing import NamedTuple

from suspect_commits.config import CONFIG_FILE, Config
from suspect_commits.errors import UsageError
from suspect_commits.git.refs import list_refs, merge_base
from suspect_commits.git.repo import Repo
from suspect_commits.review.history import current_head, resolve
from suspect_commits.text import one_line


class Trunk(NamedTuple):
    name: str
    local: str | None  # the local branch's tip
    tips: list[str]  # with those of its remote-tracking refs


class Scope(NamedTuple):
    branch: str | None
    trunk: Trunk | None
    base: str  # an ancestor of head
    head: str
    notes: list[str]

    @property
    def on_trunk(self) -> bool:
        return self.trunk is not None and self.branch == self.trunk.name


def find_trunk(repo: Repo, config: Config) -> Trunk | None:
    configured = config.review.get("trunk")
    for name in [configured] if configured else [*_remote_defaults(repo), "main", "master"]:
        refs = list_refs(repo, f"refs/heads/{name}", f"refs/remotes/*/{name}")
        if tips := [sha for ref, sha in refs.items() if ref.endswith(f"/{name}")]:
            return Trunk(name, refs.get(f"refs/heads/{name}"), tips)
    if configured:
        raise UsageError(f"The trunk '{one_line(configured, 100)}' is not a branch; correct it in {CONFIG_FILE}.")
    return None


def find_scope(repo: Repo, config: Config, base: str | None) -> Scope:
    scope = Scope(repo.current_branch(), find_trunk(repo, config), "", current_head(repo), [])
    if base:
        tips = [resolve(repo, base, "base")]
    elif scope.trunk and not scope.on_trunk:
        tips = scope.trunk.tips
    else:
        tips = [repo.resolve("@{upstream}") or _ask_for_base(repo)]
    if not (fork := merge_base(repo, scope.head, *tips)):
        cure = "deepen this shallow clone" if repo.is_shallow else "name a commit of this branch with --base"
        raise UsageError(f"HEAD shares no history with the base {tips[0][:8]}; {cure}.")
    if base and fork != tips[0]:
        scope.notes.append(f"{one_line(base, 100)} is not an ancestor of HEAD, so their merge base {fork[:8]} is used")
    return scope._replace(base=fork)


def _remote_defaults(repo: Repo) -> list[str]:
    targets = repo.text("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD").split()
    return [target.split("/", 3)[-1] for target in sorted(targets, key=lambda ref: "/origin/" not in ref)]


def _ask_for_base(repo: Repo) -> str:
    tag = repo.optional("describe", "--tags", "--abbrev=0")
    choice = f"the latest tag, {one_line(tag, 100)}, or another ref" if tag else "the last commit to leave as it is"
    raise UsageError(f"There is no upstream or other trunk to compare with; pass --base with {choice}.")
