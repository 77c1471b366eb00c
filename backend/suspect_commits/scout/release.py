"""Is a fix already published? Equal versions, a file's presence and a generic string prove nothing."""

import re
import tempfile
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from suspect_commits.errors import UsageError
from suspect_commits.scout import archives
from suspect_commits.scout.github import BRIEFLY, GitHub, together
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.models import Issue, Repository
from suspect_commits.scout.registries import MANIFESTS, Package, Release, declared, latest_release, parse_package
from suspect_commits.scout.report import Report
from suspect_commits.scout.runs import online
from suspect_commits.scout.targets import parse_issue_or_repository
from suspect_commits.scout.words import distinctive
from suspect_commits.text import counted, one_line
from suspect_commits.tools import Result

REQUESTS = 4  # the manifest, the registry, the archive and a redirect
_CHANGELOGS = ("changelog*", "changes*", "history*", "news*", "release*notes*")
PRESETS = {
    "changelog": (*_CHANGELOGS, *(f"doc*/{name}" for name in _CHANGELOGS)),
    "readme": ("readme*",),
    "entry_points": ("**/index.*", "**/main.*", "**/cli.*", "bin/*", "**/__init__.py", "**/__main__.py"),
}
SHORTEST_PROBE = 10
_STILL_OPEN = re.compile(
    r"(?i)\b(?:todo|fixme|xfail|known (?:issue|bug|limitation)s?"
    r"|work-?arounds?|revert\w*|not (?:yet )?fix\w*|partial\w*)\b"
)


class Question(NamedTuple):
    package: Package
    manifest: str
    probe: str | None
    globs: Sequence[str]


def parse_question(
    package: str,
    probe: str | None = None,
    globs: Sequence[str] = (),
    presets: Sequence[str] = (),
    manifest: str | None = None,
) -> Question:
    parsed, probe = parse_package(package), (probe or "").strip() or None
    path = (manifest or MANIFESTS[parsed.registry]).strip().removeprefix("./")
    if {"", ".", ".."} & set(path.split("/")) or not path.isprintable():
        raise UsageError(f"'{one_line(path)}' is not a path inside the repository; write it like lib/package.json.")
    if (globs or presets) and not probe:
        raise UsageError("Globs and presets only say where to look; add --probe with a string that the fix brought.")
    if probe and not probe.isprintable():
        raise UsageError("The probe has a line break or a control character; give one line of text.")
    chosen = presets or (() if globs else ("changelog",))
    return Question(parsed, path, probe, [*globs, *(glob for preset in chosen for glob in PRESETS[preset])])


def release_gap(target: str, fresh: bool = False, max_requests: int = 10, **options: Any) -> Result:
    question = parse_question(**options)
    asked = parse_issue_or_repository(target)

    async def work(github: GitHub) -> Result:
        repository, issue = await github.repository_or_subject(asked)
        report = Report()
        found = await examine_release(github, repository, issue, question, report)
        return {"repository": repository.full_name, **found, **report.fields()}

    return online(work, max_requests, fresh=fresh)


async def examine_release(
    github: GitHub, repository: Repository, issue: Issue | None, question: Question, report: Report
) -> Result:
    package = question.package

    async def ask_registry() -> Release | None:
        with report.attempt(f"the latest release of {package.name}"):
            release = await latest_release(github, package)
            report.checked(f"the latest release of {package.name} on {package.registry}")
            report.show("release", "The latest published version.", package.url, release.version)
            return release
        return None

    version, release = await together(_own_version(github, repository, question, report), ask_registry())
    status = "unknown" if not (version and release) else "same_version" if version == release.version else "differs"
    matches = await _search(github, release, question, report) if release else []
    if matches and question.probe:
        doubt = _doubt(question.probe, issue, matches)
        if status == "same_version" and not doubt:
            status = "fix_released"
            report.find("fix_released", f"The published {package.name} holds the string of the fix.", package.url)
        else:
            doubt = doubt or "the versions are not known to match"
            report.note(f"whether the fix is released: the probe is in the package, but {doubt}")
            report.find(
                "apparently_on_main", f"The published {package.name} holds the probe, but {doubt}.", package.url
            )
    return {
        "package": f"{package.registry}:{package.name}",
        "status": status,
        "default_branch_version": version and one_line(version, 60),
        "published_version": one_line(release.version, 60) if release else None,
        "matches": [{"path": one_line(match.path), "line": one_line(match.line)} for match in matches],
    }


async def _own_version(github: GitHub, repository: Repository, question: Question, report: Report) -> str | None:
    with report.attempt(f"the version in {question.manifest}"):
        try:
            text, _ = await github.file(repository.full_name, question.manifest, BRIEFLY)
        except Unavailable as error:
            if error.status == 404:
                raise Unavailable("the default branch has no such file", "name it with --manifest") from error
            raise
        name, version = declared(question.package, text)
        if not name or not question.package.is_named(name):
            raise Unavailable("that file describes another package", "name the right one with --manifest")
        if not version:
            report.note(f"the default branch's version: {question.manifest} does not state it")
            return None
        url = f"{repository.html_url}/blob/{quote(repository.default_branch)}/{quote(question.manifest)}"
        report.checked(f"the version in {question.manifest}")
        report.show("release", "The version on the default branch.", url, version)
        return version
    return None


async def _search(github: GitHub, release: Release, question: Question, report: Report) -> list[archives.Match]:
    if not question.probe:
        report.note("whether the release holds a fix: versions alone cannot tell, and no probe was given")
        return []
    with report.attempt("the published files"), tempfile.TemporaryFile() as file:
        if not release.archive_url:
            raise Unavailable("the release has no file to download", "look at it by hand")
        await github.client.download(release.archive_url, file, archives.BYTE_LIMIT, archives.SECONDS)
        files, matches = archives.search_archive(file, release.is_zip, question.globs, question.probe)
        report.checked(f"{counted(files, 'published file')}, for the probe")
        if not files:
            report.note("whether the release holds a fix: no published file matches the globs")
        for match in matches:
            report.show("release", "A published file holds the probe.", release.archive_url, ": ".join(match))
        return matches
    return []


def _doubt(probe: str, issue: Issue | None, matches: list[archives.Match]) -> str | None:
    """Why finding the probe does not prove a fix."""
    if all(_STILL_OPEN.search(match.line) for match in matches):
        return "its line speaks of an open problem"
    if issue and issue.state_reason == "reopened":
        return "the issue was reopened, so that fix may have failed"
    if numbers := re.findall(r"(?:#|\bGH-|issues/)(\d+)\b", probe):
        return None if not issue or str(issue.number) in numbers else "it names another issue"
    words = distinctive(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", probe))
    if len(probe) < SHORTEST_PROBE or len(words) < 2:
        return "it is too generic to prove a fix"
    if issue and probe.lower() in issue.text.lower():
        return "the issue quotes it too, so it may be older than any fix"
    if issue and not words & distinctive(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", issue.text)):
        return "it shares no word with the issue"
    return None
