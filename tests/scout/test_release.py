import pytest

from suspect_commits.scout import archives

from .packages import publish_npm, publish_pypi, tarball

FIX = "Commas survive printing (#123)"


@pytest.fixture
def gap(scout, issue):
    return lambda *options, package="npm:widget": scout("release-gap", issue.target, "--package", package, *options)


def test_versions_alone(scout, repo, registry):
    publish_npm(registry, repo, {}, on_main="1.3.0")
    result = scout("release-gap", "acme/widget", "--package", "npm:widget")
    assert (result["status"], result["default_branch_version"], result["published_version"]) == (
        "differs",
        "1.3.0",
        "1.2.0",
    )
    assert not registry.asked("tgz")


@pytest.mark.parametrize("wheel", [False, True])
def test_pypi(gap, repo, registry, wheel):
    publish_pypi(registry, repo, {"widget/__init__.py": "def keep_trailing_comma(): ..."}, wheel)
    result = gap("--probe", "keep_trailing_comma", "--preset", "entry-points", package="pypi:widget-kit")
    assert (result["status"], result["matches"][0]["path"]) == ("fix_released", "widget/__init__.py")


def test_a_scoped_package_in_a_folder(gap, repo, registry):
    publish_npm(registry, repo, {"README.md": FIX}, name="@acme/widget")
    repo.files["lib/package.json"] = "\ufeff" + repo.files.pop("package.json")
    options = ("--probe", "#123", "--preset", "readme")
    assert "--manifest" in gap(*options, package="npm:@acme/widget")["not_checked"][0]
    assert gap(*options, "--manifest", "lib/package.json", package="npm:@acme/widget")["status"] == "fix_released"


@pytest.mark.parametrize("manifest", ['{"name": "monorepo", "version": "1.2.0"}', '{"name": "widget"}', "[]", "{"])
def test_a_manifest_that_does_not_state_this_packages_version_proves_nothing(gap, repo, registry, manifest):
    publish_npm(registry, repo, {"CHANGELOG.md": FIX})
    repo.files["package.json"] = manifest
    assert gap("--probe", "#123")["status"] == "unknown"


def test_only_files_that_match_a_glob_count_and_no_links_or_unsafe_paths(gap, repo, registry, tmp_path):
    files = {"notes.txt": FIX, "CHANGELOG.md": None, "../CHANGES.md": FIX, "node_modules/other/CHANGELOG.md": FIX}
    publish_npm(registry, repo, files)
    assert gap("--probe", "#123")["status"] == "same_version"
    assert gap("--probe", "#123", "--glob", "*.md")["status"] == "same_version"
    assert gap("--probe", "#123", "--glob", "**/*.txt")["status"] == "fix_released"
    assert not list(tmp_path.parent.rglob("CHANGES.md"))


@pytest.mark.parametrize(("limit", "value"), [("ENTRY_LIMIT", 1), ("BYTE_LIMIT", 5000), ("SECONDS", 0)])
def test_an_archive_past_a_limit_gives_verify(check, repo, registry, monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    publish_npm(registry, repo, {"big.js": "0" * 9000, "CHANGELOG.md": FIX})
    assert check("--package", "npm:widget", "--probe", "#123") == ("VERIFY", "review", "check_failed")
    assert "past the limit" in check.result["not_checked"][0]


@pytest.mark.parametrize(
    "archive", [b"not an archive", tarball({"CHANGELOG.md": FIX * 500})[:90]], ids=["other", "cut"]
)
def test_a_damaged_archive_gives_verify(check, repo, registry, archive):
    publish_npm(registry, repo, {})
    registry.pages["/widget.tgz"] = archive
    assert check("--package", "npm:widget", "--probe", "#123") == ("VERIFY", "review", "check_failed")


def test_a_package_that_is_not_published(gap, repo):
    assert "npm has no package widget" in " ".join(gap()["not_checked"])
