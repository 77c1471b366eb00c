"""A package's latest release on npm or PyPI, and its version in the repository."""

import json
import re
import tomllib
from typing import NamedTuple
from urllib.parse import quote, urljoin

from msgspec import Struct

from suspect_commits.errors import UsageError
from suspect_commits.scout.github import GitHub
from suspect_commits.scout.limits import Unavailable
from suspect_commits.scout.settings import base_url
from suspect_commits.text import one_line
from suspect_commits.times import HOUR

MANIFESTS = {"npm": "package.json", "pypi": "pyproject.toml"}
_NAMES = {"npm": r"(?:@[\w-][\w.-]*/)?[A-Za-z0-9][\w.-]*", "pypi": r"[A-Za-z0-9][\w.-]*"}


class Package(NamedTuple):
    registry: str
    name: str

    def is_named(self, name: str) -> bool:
        if self.registry == "npm":
            return name == self.name
        return re.sub(r"[-_.]+", "-", name).lower() == re.sub(r"[-_.]+", "-", self.name).lower()

    @property
    def url(self) -> str:
        if self.registry == "npm":
            return f"{base_url('SUSPECT_NPM_URL')}/{quote(self.name, safe='@')}/latest"
        return f"{base_url('SUSPECT_PYPI_URL')}/pypi/{self.name}/json"


class Release(NamedTuple):
    version: str
    archive_url: str | None
    is_zip: bool


class _Dist(Struct):
    tarball: str


class _NpmVersion(Struct):
    version: str
    dist: _Dist


class _PypiInfo(Struct):
    version: str


class _PypiFile(Struct):
    packagetype: str
    filename: str
    url: str
    yanked: bool = False


class _PypiProject(Struct):
    info: _PypiInfo
    urls: list[_PypiFile]


def parse_package(text: str) -> Package:
    registry, _, name = text.strip().partition(":")
    registry, name = registry.lower(), name.strip()
    if registry not in _NAMES or not re.fullmatch(_NAMES[registry], name, re.ASCII):
        raise UsageError(f"'{one_line(text)}' does not name a package; write npm:NAME or pypi:NAME.")
    return Package(registry, name)


async def latest_release(github: GitHub, package: Package) -> Release:
    try:
        if package.registry == "npm":
            latest = await github.read(package.url, _NpmVersion, HOUR)
            return Release(latest.version, latest.dist.tarball, False)
        project = await github.read(package.url, _PypiProject, HOUR)
    except Unavailable as error:
        if error.status == 404:
            raise Unavailable(f"{package.registry} has no package {package.name}", "check its name") from error
        raise
    # The source archive first: a wheel seldom holds the changelog.
    files = sorted((file for file in project.urls if not file.yanked), key=lambda file: file.packagetype != "sdist")
    if not files:
        return Release(project.info.version, None, False)
    is_zip = files[0].filename.endswith((".whl", ".zip"))
    return Release(project.info.version, urljoin(package.url, files[0].url), is_zip)


def declared(package: Package, manifest: str) -> tuple[str | None, str | None]:
    """The name and the version that a manifest states."""
    try:
        if package.registry == "npm":
            table = json.loads(manifest)
        else:
            document = tomllib.loads(manifest)
            table = document.get("tool", {}).get("poetry", {}) | document.get("project", {})
        name, version = table.get("name"), table.get("version")
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise Unavailable("the manifest is not valid", "name another with --manifest") from error
    return name if isinstance(name, str) else None, version if isinstance(version, str) else None
