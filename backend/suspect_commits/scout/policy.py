"""Reads what a project asks of contributors, from its settings and the files on its default branch."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote

from suspect_commits.scout.cache import Answer
from suspect_commits.scout.github import POLICY_GOOD_FOR, GitHub, together
from suspect_commits.scout.models import Repository, TreeEntry
from suspect_commits.scout.policy_rules import categories, names_channel, sentences
from suspect_commits.scout.report import QUOTE_LIMIT, Report, link
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import parse_repository
from suspect_commits.scout.words import TEXT_LIMIT
from suspect_commits.text import one_line
from suspect_commits.tools import Result

FOLDERS = (".github", "docs")
DECISIVE = ("contributing", "ai_policy", "agents", "pull_request_template")
OTHERS = ("code_of_conduct", "security")
SYMLINK = "120000"
EXCERPTS_OF_A_KIND = 3
FINDINGS = {
    "no_pull_requests": ("no_pull_requests", "The project's policy refuses pull requests."),
    "claim_required": ("claim_required", "The project's policy wants an issue claimed before work starts."),
    "ai_ban": ("ai_banned", "The project's policy seems to ban work done with AI."),
}
_ABOUT_SECURITY = re.compile(r"(?i)vulnerab|(?:^|/|# )security|security (?:issue|bug|problem|flaw|report)")
_FILE = re.compile(rf"(?i)(?:\.github/|docs/)?({'|'.join(DECISIVE + OTHERS)})(?:\.(?:md|markdown|rst|txt|adoc))?")


class Rule(NamedTuple):
    category: str
    path: str
    excerpt: str
    channel: str | None  # where a project that refuses pull requests sends people


def contrib_policy(repository: str, fresh: bool = False, max_requests: int = 20) -> Result:
    name = parse_repository(repository)

    async def work(github: GitHub) -> Result:
        policy = Policy(github, await github.repository(name), Report())
        await policy.read()
        await policy.read_the_rest()
        policy.judge()
        return policy.as_json() | policy.report.fields()

    return online(work, max_requests, fresh=fresh)


class Policy:
    def __init__(self, github: GitHub, repository: Repository, report: Report) -> None:
        self._github, self._repository, self.report = github, repository, report
        self._files: list[TreeEntry] = []
        self._postponed: list[TreeEntry] = []
        self._texts: dict[str, str] = {}

    async def read(self) -> None:
        """With a token, one request reads every file. Without, each costs one, so those that seldom decide wait."""
        with self.report.attempt("the project's policy files"):
            self._files = await self._find_files()
            for file in self._files:
                if known := self._github.client.cache.get(f"blob {file.sha}"):
                    self._texts[file.path] = known.body.decode()
            if self._github.has_token and (plain := [file for file in self._unread() if file.mode != SYMLINK]):
                blobs = await self._github.blobs(self._repository.full_name, [file.sha for file in plain])
                for file, blob in zip(plain, blobs, strict=True):
                    if blob and blob.text is not None and not blob.is_truncated:
                        self._keep(file.path, blob.text, file.sha)
            self._postponed = [file for file in self._unread() if _kind(file) in OTHERS]
            await together(*(self._read_file(file) for file in self._unread() if _kind(file) in DECISIVE))
            if not self._files:
                self.report.checked("the default branch, which has no policy file")
            self.report.note("rules kept elsewhere: the README, a website, or the owner's .github repository")

    async def read_the_rest(self) -> None:
        """As far as the cap allows."""
        affordable = self._github.budget.spare
        now, self._postponed = self._postponed[:affordable], self._postponed[affordable:]
        await together(*map(self._read_file, now))

    @property
    def refuses_pull_requests(self) -> bool:
        return bool(self._closed_by_settings()) or any(rule.category == "no_pull_requests" for rule in self.rules())

    def rules(self) -> list[Rule]:
        rules: list[Rule] = []
        seen: Counter[str] = Counter()
        for file in self._files:
            said = sentences(self._texts.get(file.path, ""))
            for place, sentence in enumerate(said):
                for category in categories(sentence):
                    context = " ".join([file.path, *said[max(place - 2, 0) : place + 1]])
                    if category == "no_pull_requests" and _ABOUT_SECURITY.search(context):
                        category = "forbidden_pr_types"  # there "do not open a pull request" means "report it quietly"
                    seen[category] += 1
                    if seen[category] <= EXCERPTS_OF_A_KIND:
                        nearby = said[place : place + 3] if category == "no_pull_requests" else []
                        rules.append(Rule(category, file.path, sentence, next(filter(names_channel, nearby), None)))
        return rules

    def judge(self) -> None:
        report = self.report
        report.checked("the repository's settings for pull requests")
        if sentence := self._closed_by_settings():
            report.find("no_pull_requests", sentence, self._repository.html_url)
            report.show("policy", sentence, self._repository.html_url)
        for path, text in self._texts.items():
            report.checked(f"policy file {path}")
            if len(text) > TEXT_LIMIT:
                report.note(f"{path} after its first {TEXT_LIMIT} characters")
        for file in self._postponed:
            report.note(f"{file.path}: left out to save requests; `suspect scout policy` reads it")
        for rule in self.rules():
            url = self._url(rule.path)
            if rule.category in FINDINGS:
                report.find(*FINDINGS[rule.category], url)
            if rule.category != "contacts":
                report.show("policy", f"A rule of the kind {rule.category}.", url, rule.excerpt)
            if rule.channel:
                report.show("policy", "The channel to use in place of a pull request.", url, rule.channel)

    def as_json(self) -> Result:
        rules = self.rules()
        channel = next((rule.channel for rule in rules if rule.channel), None)
        return {
            "repository": self._repository.full_name,
            "accepts_pull_requests": False if self.refuses_pull_requests else None if self.report.failed else True,
            "alternative_channel": channel and one_line(channel, QUOTE_LIMIT),
            "files": [file.path for file in self._files if file.path in self._texts],
            "rules": [
                {"category": category, "path": path, "url": self._url(path), "excerpt": one_line(excerpt, QUOTE_LIMIT)}
                for category, path, excerpt, _ in rules
            ],
        }

    def _closed_by_settings(self) -> str | None:
        if not self._repository.has_pull_requests:
            return "The repository has pull requests switched off."
        if self._repository.pull_request_creation_policy == "collaborators_only":
            return "Only collaborators may open pull requests here."
        return None

    async def _find_files(self) -> list[TreeEntry]:
        tree = await self._github.tree(self._repository)
        entries = tree.tree
        if tree.truncated:
            entries = (await self._github.tree(self._repository, recursive=False)).tree
            for folder in [entry for entry in entries if entry.path in FOLDERS and entry.type == "tree"]:
                inside = (await self._github.tree(self._repository, folder.sha, recursive=False)).tree
                entries += [TreeEntry(f"{folder.path}/{one.path}", one.mode, one.type, one.sha) for one in inside]
        files = [entry for entry in entries if entry.type == "blob" and _FILE.fullmatch(entry.path)]
        # GitHub looks in docs/ last. An agents.md there is a manual's page, not a rule.
        taken = {_kind(file) for file in files if not _in_docs(file)} | {"agents"}
        files = [file for file in files if not (_in_docs(file) and _kind(file) in taken)]
        return sorted(files, key=lambda file: ((DECISIVE + OTHERS).index(_kind(file)), file.path))

    def _unread(self) -> list[TreeEntry]:
        return [file for file in self._files if file.path not in self._texts]

    async def _read_file(self, file: TreeEntry) -> None:
        with self.report.attempt(f"policy file {file.path}"):
            name = self._repository.full_name
            if file.mode == SYMLINK:  # its blob holds only a path, which the contents API follows
                self._texts[file.path], _ = await self._github.file(name, file.path, POLICY_GOOD_FOR)
            else:
                self._keep(file.path, *await self._github.file(name, file.path, good_for=0))

    def _keep(self, path: str, text: str, sha: str) -> None:
        """A blob's id names its content, so even a recheck need not read it again."""
        self._texts[path] = text = text.removeprefix("\ufeff")
        self._github.client.cache.put(f"blob {sha}", Answer(text.encode()))

    def _url(self, path: str) -> str:
        return link(f"{self._repository.html_url}/blob/{quote(self._repository.default_branch)}/{path}")


def _kind(file: TreeEntry) -> str:
    return file.path.rpartition("/")[2].partition(".")[0].lower()


def _in_docs(file: TreeEntry) -> bool:
    return file.path.lower().startswith("docs/")
