"""Ranges, and repositories that are odd, partial, huge or oddly configured."""

import subprocess
import sys
import tracemalloc

import pytest

from support.claude_session import code
from support.world import suspect, verdict_in
from suspect_commits.contracts import violations
from suspect_commits.git.repo import Git


def subjects(report):
    return sorted(entry["subject"] for name in ("suspect", "proven", "unknown") for entry in report[name])


def untested(world, name, cwd=None):
    session = world.claude(cwd)
    session.write(f"{name}.py", code(name))
    return session.commit(name)


@pytest.fixture
def clone(world):
    world.commit("pushed")
    world.git("switch", "main")
    world.git("clone", "-q", world.repo, path := world.repo.parent / "clone")
    world.repo = path
    return path


def test_the_base_is_the_upstream_then_the_remotes_default_branch(world, clone):
    world.git("switch", "work")
    world.commit("new")
    assert (world.report()["base"], subjects(world.report())) == ("origin/work", ["new"])
    world.git("update-ref", "-d", "refs/remotes/origin/work")
    assert (world.report()["base"], subjects(world.report())) == ("origin/main", ["new", "pushed"])


def test_without_any_base_the_last_200_commits_are_scanned_and_an_explicit_range_is_never_cut(world):
    world.git("switch", "main")
    start = world.git("rev-parse", "HEAD")
    entry = "commit refs/heads/main\ncommitter Dev <dev@example.com> 1788280000 +0000\ndata 0\n"
    world.git("fast-import", "--quiet", stdin=entry + f"from {start}\n" + entry * 209)
    report = world.report()
    assert (report["base"], report["commits_scanned"]) == (None, 200)
    assert "last 200 commits" in report["not_checked"][-1] + report["not_checked"][0]
    assert world.report("--base", start)["commits_scanned"] == 210


def test_since_narrows_a_range_or_is_the_range(world):
    world.commit("old")
    world.tick(2 * 86400)
    world.commit("new")
    assert subjects(world.report("--base", "main", "--since", "2026-09-02")) == ["new"]
    assert subjects(world.report("--since", "2026-09-01T13:00:00Z")) == ["Start", "new", "old"]
    assert subjects(world.report("--since", "9000w")) == ["Start", "new", "old"]


def test_merges_are_counted_and_not_scanned(world):
    untested(world, "cart")
    world.git("switch", "-c", "side", "main")
    untested(world, "stock")
    world.git("merge", "--no-edit", "work")
    assert (subjects(report := world.report()), report["not_checked"]) == (
        ["cart", "stock"],
        ["1 merge commit not scanned"],
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--base", "nowhere"], "The base 'nowhere' is not a commit"),
        (["--branch", "main..work"], "is not a commit"),
        (["--branch", "^main"], "is not a commit"),
        (["--base=--output=stolen"], "is not a commit"),
        (["--branch", "$(touch stolen)"], "is not a commit"),
        (["--since", "01/02/2026"], "is not a time"),
        (["--window-hours", "0"], "window"),
        (["--frobnicate"], "Unrecognized arguments"),
    ],
)
def test_a_wrong_call_is_one_sentence_and_status_2(world, options, cause):
    plain, as_json = world.suspect(*options), world.suspect(*options, "--json")
    assert (plain.status, plain.out, plain.err.count("\n")) == (2, "", 1)
    assert cause in plain.err
    assert (as_json.status, violations("error", as_json.json)) == (2, [])
    assert not list(world.repo.parent.rglob("stolen"))


def test_not_a_repository_and_no_commits(world, home):
    assert "not a git checkout" in suspect("--repo", home).err
    assert "not a git checkout" in suspect("--repo", home / "missing").err
    world.git("init", "-q", home / "empty")
    assert suspect("--repo", home / "empty")[::2] == (
        2,
        f"suspect: {home}/empty has no commits on this branch yet; commit something first.\n",
    )


def test_git_is_missing(world, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ran = world.suspect()
    assert (ran.status, "install git" in ran.err) == (1, True)


def test_the_edge_of_a_shallow_clone_is_not_read_as_adding_every_file(world):
    untested(world, "cart")
    edge, tip = world.commit("person", {"notes.py": "x = 1\n"}), untested(world, "stock")
    world.git("clone", "-q", "--depth=2", world.repo.as_uri(), shallow := world.repo.parent / "shallow")
    report = world.report("--since", "2020-01-01", repo=shallow)
    assert verdict_in(report, edge)[::3] == ("unknown", set())
    assert verdict_in(report, tip).list == "suspect"
    assert "shallow clone" in report["not_checked"][0]


def test_a_partial_clone_fetches_nothing(world):
    first = untested(world, "cart")
    world.commit("person", {"cart.py": code("person")})
    tip = untested(world, "stock")
    world.git("config", "uploadpack.allowFilter", "true")
    world.git("clone", "-q", "--filter=blob:none", world.repo.as_uri(), partial := world.repo.parent / "partial")
    objects = world.git("count-objects", "-v", cwd=partial)
    report = world.report("--base", "origin/main", repo=partial)
    assert world.git("count-objects", "-v", cwd=partial) == objects
    assert verdict_in(report, tip).entry["sessions"][0]["match"] == "lines"
    assert verdict_in(report, first).list != "proven"
    assert "2 commits not fully compared" in report["not_checked"][0]


def test_sha256(world):
    world.repo = world.new_repo("wide", "--object-format=sha256")
    sha = untested(world, "cart")
    assert (len(sha), world.verdict(sha).reasons) == (64, {"no_test_run"})


def test_the_users_git_config_and_environment_have_no_effect(world, monkeypatch):
    untested(world, "中文")
    world.git("mv", "中文.py", "renamed.py")
    world.commit("Rename ü")
    before = world.report()
    settings = (
        "color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.external=false log.showSignature=true "
        "core.quotepath=true diff.renames=false diff.algorithm=patience diff.context=9 format.pretty=oneline "
        "i18n.logOutputEncoding=latin1 log.decorate=full diff.relative=true core.abbrev=4 core.pager=false"
    )
    for setting in settings.split():
        world.git("config", "--global", *setting.split("="))
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    assert world.report() | {"receipt": 0} == before | {"receipt": 0}


def test_git_calls_do_not_grow_with_the_commits(world, monkeypatch):
    calls, start = [], Git.start
    monkeypatch.setattr(
        Git, "start", lambda self, *args, **options: calls.append(args) or start(self, *args, **options)
    )
    counts = []
    for names in (["a"], "bcdefghi"):
        for name in names:
            untested(world, name * 3)
            world.commit("person", {f"{name}.txt": name})
        calls.clear()
        world.report()
        counts.append(len(calls))
    assert counts[0] == counts[1]


def peak_megabytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_a_commit_of_5000_files(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    world.write({f"generated/{number}.py": code(f"part{number}") for number in range(5000)})
    sha = session.commit()
    verdict, peak = peak_megabytes(lambda: world.verdict(sha))
    assert (verdict.sessions, verdict.entry["lines_changed"]) == ({session.id}, 20_004)
    assert peak < 80


def test_a_generated_file_of_50_mb_is_not_loaded(world):
    session = world.claude()
    session.write("cart.py", code("cart"))
    world.write({"data.json": '{"row": "of generated data"}\n' * 1_750_000})
    session.commit()
    report, peak = peak_megabytes(world.report)
    assert report["not_checked"] == ["1 file over 4 MB matched by path alone"]
    assert (report["suspect"][0]["lines_attributed"], peak < 40) == (4, True)


def test_a_diff_with_too_many_lines_is_capped_and_never_reads_as_clean(world):
    session = world.claude()
    session.write("a_cart.py", code("cart"))
    session.tests_pass()
    sha = world.commit("Generate", {f"table{number}.py": f"row_{number}_of_data\n" * 150_000 for number in range(4)})
    report, peak = peak_megabytes(world.report)
    assert "compared only in part" in report["not_checked"][0]
    assert (verdict_in(report, sha).list, peak < 100) == ("unknown", True)


WATCHED = """
import os, sys
from suspect_commits.cli.main import main
def watch(event, args):
    opens = event == "open" and isinstance(args[0], str) and args[0] != os.devnull
    writes = opens and args[2] & (os.O_WRONLY | os.O_RDWR)
    if event.startswith("socket.") or writes or event in ("subprocess.Popen", "sqlite3.connect", "os.mkdir"):
        os.write(trace, f"{event} {args[0]}\\n".encode())
trace = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
sys.addaudithook(watch)
main(sys.argv[2:])
heavy = {"mcp", "httpx", "rich", "jsonschema", "suspect_commits.scout"} & set(sys.modules)
os.write(trace, " ".join(["modules", *heavy]).encode())
"""


def test_triage_opens_no_socket_changes_no_log_and_writes_only_its_data_folder(world, home, tmp_path_factory):
    def files():
        paths = (path for path in home.parent.rglob("*") if path.is_file() and not path.is_relative_to(data))
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    untested(world, "cart")
    data, trace = home / ".local/share/suspect", tmp_path_factory.mktemp("trace") / "events"
    data.parent.mkdir(parents=True)
    before = files()
    subprocess.run([sys.executable, "-B", "-c", WATCHED, trace, "--repo", world.repo], check=True, capture_output=True)
    assert files() == before
    assert set(trace.read_text().splitlines()) == {
        f"os.mkdir {data}", f"open {data}/index.db", f"sqlite3.connect {data}/index.db",
        f"open {data}/index.runners.cache", "subprocess.Popen git", "modules",
    }  # fmt: skip
