import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from support.installing import PROJECT, left_alone, put, run_json, tree
from support.world import suspect
from suspect_commits.install import commands
from suspect_commits.install.agents import AGENTS
from suspect_commits.logs import agents as logs

EVERY_AGENT = [word for name in AGENTS for word in ("--agent", name)]
IN_A_PROJECT = {
    "claude": (".claude/skills", ".mcp.json", "mcpServers"),
    "codex": (".agents/skills", ".codex/config.toml", "mcp_servers"),
    "opencode": (".agents/skills", "opencode.json", "mcp"),
    "gemini": (".agents/skills", ".gemini/settings.json", "mcpServers"),
    "cursor": (".agents/skills", ".cursor/mcp.json", "mcpServers"),
}
FOR_THE_USER = [
    ("claude", None, ".claude/skills", ".claude.json"),
    ("claude", "CLAUDE_CONFIG_DIR", "other/skills", "other/.claude.json"),
    ("codex", None, ".agents/skills", ".codex/config.toml"),
    ("codex", "CODEX_HOME", ".agents/skills", "other/config.toml"),
    ("opencode", None, ".agents/skills", ".config/opencode/opencode.json"),
    ("opencode", "XDG_CONFIG_HOME", ".agents/skills", "other/opencode/opencode.json"),
    ("gemini", None, ".agents/skills", ".gemini/settings.json"),
    ("gemini", "GEMINI_CLI_HOME", "other/.agents/skills", "other/.gemini/settings.json"),
    ("cursor", None, ".agents/skills", ".cursor/mcp.json"),
]


def servers(path, agent):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text())[IN_A_PROJECT[agent][2]]


def command_in(path, agent):
    entry = servers(path, agent)["suspect"]
    return entry["command"] if agent == "opencode" else [entry["command"], *entry["args"]]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("agent", AGENTS)
def test_in_a_project_with_another_server(world, agent):
    skills, name, key = IN_A_PROJECT[agent]
    other = (
        f'[{key}.docs]\ncommand = "docs"\n' if agent == "codex" else json.dumps({key: {"docs": {"command": "docs"}}})
    )
    config = put(world.repo / name, other)
    before = tree(world.repo, world.home)
    printed = world.suspect("install", "--agent", agent).out
    assert contents(world.repo / skills / "suspect-commits") == contents(PROJECT / "skill")
    assert command_in(config, agent) == ["suspect", "mcp"]
    assert servers(config, agent)["docs"] == {"command": "docs"}
    changed = [path for path, state in tree(world.repo, world.home).items() if before.get(path) != state]
    listed = [line.split()[1] for line in printed.splitlines() if line.startswith(("created", "updated"))]
    assert sorted(listed) == sorted(str(path.relative_to(world.repo)) for path in changed if path.is_file())
    assert world.suspect("uninstall", "--agent", agent).status == 0
    assert tree(world.repo, world.home) == before


@pytest.mark.parametrize(("agent", "variable", "skills", "name"), FOR_THE_USER)
def test_for_the_user(world, home, monkeypatch, agent, variable, skills, name):
    if variable:
        monkeypatch.setenv(variable, str(home / "other"))
    monkeypatch.chdir(world.repo)
    before = tree(world.repo, home)
    result = run_json("install", world, "--user", "--agent", agent)
    assert (home / skills / "suspect-commits/SKILL.md").exists()
    assert command_in(home / name, agent) == [shutil.which("suspect"), "mcp"]
    assert (home / name).stat().st_mode & 0o777 == 0o600
    assert "hooksPath" not in (home / ".gitconfig").read_text()
    assert not (world.repo / ".git/hooks/pre-push").exists()
    assert "--hook-only" in result["notes"][0]
    run_json("uninstall", world, "--user")
    assert tree(world.repo, home) == before


def test_the_installed_skill_passes_the_reference_validator(world):
    world.suspect("install", "--agent", "claude")
    folder = world.repo / ".claude/skills/suspect-commits"
    done = subprocess.run(["agentskills", "validate", folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_codex_passes_on_every_variable_that_says_where_logs_are(world, monkeypatch):
    world.suspect("install", "--agent", "codex")
    asked = set()
    with monkeypatch.context() as patch:
        patch.setattr(os.environ, "get", lambda name, default=None: asked.add(name) or default)
        for agent in logs.AGENTS:
            logs.find_logs(agent, {})
    assert {"CODEX_HOME"} < asked < set(servers(world.repo / ".codex/config.toml", "codex")["suspect"]["env_vars"])


def test_a_second_run_changes_nothing(world):
    world.suspect("install", *EVERY_AGENT)
    stamps = {path: path.lstat().st_mtime_ns for path in tree(world.repo)}
    assert world.suspect("install", *EVERY_AGENT).out == "Nothing changed.\n"
    assert {path: path.lstat().st_mtime_ns for path in tree(world.repo)} == stamps


def test_a_dry_run_says_what_the_real_one_does_and_writes_nothing(world, tmp_path):
    put(world.repo / ".git/hooks/pre-push", "#!/usr/bin/env python3\n", 0o755)
    for command in ("install", "uninstall"):
        before = tree(tmp_path)
        planned = run_json(command, world, "--dry-run", *EVERY_AGENT)
        assert tree(tmp_path) == before
        assert planned["files"] == run_json(command, world, *EVERY_AGENT)["files"] != []


def test_without_a_name_it_takes_the_agents_on_this_machine(world, home, sealed_machine):
    nobody = run_json("install", world)
    assert [file["part"] for file in nobody["files"]] == ["hook"]
    assert "--agent" in nobody["notes"][0]
    (home / ".codex").mkdir()
    put(sealed_machine / "cursor-agent", "", 0o755)
    assert run_json("install", world)["agents"] == ["codex", "cursor"]
    assert run_json("install", world, "--hook-only")["agents"] == []


def test_the_shared_skill_and_the_hook_go_with_the_last_agent(world):
    before = tree(world.repo)
    world.suspect("install", "--agent", "codex", "--agent", "gemini")
    assert world.suspect("uninstall", "--agent", "codex").out == "removed  .codex/config.toml\n"
    assert world.suspect("uninstall", "--agent", "cursor").out == "Nothing changed.\n"
    world.suspect("uninstall", "--agent", "gemini")
    assert tree(world.repo) == before


def test_one_skills_folder_that_links_to_the_other(world):
    (world.repo / ".claude").mkdir()
    (world.repo / ".claude/skills").symlink_to("../.agents/skills")
    before = tree(world.repo)
    assert not left_alone(run_json("install", world, *EVERY_AGENT))
    assert (world.repo / ".claude/skills/suspect-commits/SKILL.md").exists()
    world.suspect("uninstall")
    assert tree(world.repo) == before


def test_an_upgrade_replaces_the_skill_but_not_what_the_user_edited(world, tmp_path, monkeypatch):
    for name in ("SKILL.md", "references/gone.md", "references/mine.md"):
        put(tmp_path / "old" / name, "old\n")
    with monkeypatch.context() as patch:
        patch.setattr(commands, "shipped", lambda name: str(tmp_path / "old"))
        world.suspect("install", "--agent", "claude")
    folder = world.repo / ".claude/skills/suspect-commits"
    mine = put(folder / "references/mine.md", "my notes\n")
    assert [file["path"] for file in left_alone(run_json("install", world, "--agent", "claude"))] == [str(mine)]
    assert contents(folder) == contents(PROJECT / "skill") | {mine.relative_to(folder): b"my notes\n"}
    world.suspect("uninstall")
    assert list(contents(folder).values()) == [b"my notes\n"]


def test_the_user_s_entry_follows_an_installation_that_moved(world, home, tmp_path, monkeypatch):
    config = put(home / ".claude.json", '{"numStartups": 3}')
    run_json("install", world, "--user", "--agent", "claude")
    moved = put(tmp_path / "moved/suspect", "", 0o755)
    monkeypatch.setattr(sys, "executable", str(moved.with_name("python")))
    run_json("install", world, "--user", "--agent", "claude")
    assert command_in(config, "claude") == [str(moved), "mcp"]
    run_json("uninstall", world, "--user")
    assert config.read_text() == '{"numStartups": 3}'


def test_what_came_with_a_clone_stays(world, tmp_path):
    world.suspect("install", *EVERY_AGENT)
    world.commit("Share the setup")
    assert os.path.dirname(sys.executable) not in world.git("show")
    world.git("clone", "-q", ".", tmp_path / "clone")
    before = tree(tmp_path / "clone")
    assert suspect("install", "--repo", tmp_path / "clone", *EVERY_AGENT).out == "created  .git/hooks/pre-push\n"
    assert "Left .mcp.json alone" in suspect("uninstall", "--repo", tmp_path / "clone").out
    assert tree(tmp_path / "clone") == before


def test_a_command_that_is_not_on_path_is_pointed_out(world, monkeypatch, sealed_machine):
    monkeypatch.setenv("PATH", str(sealed_machine))
    assert "not on PATH" in world.suspect("install", "--agent", "cursor").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "not a git checkout"),
        (["--agent", "emacs"], "invalid choice"),
        (["--user", "--repo", "shop"], "only one"),
        (["--hook-only", "--agent", "codex"], "no agent"),
    ],
)
def test_a_wrong_call(options, cause):
    ran = suspect("install", *options)
    assert ran.status == 2 and cause in ran.err


def test_the_plugin_has_the_skill_and_the_server():
    plugin = json.loads((PROJECT / ".claude-plugin/plugin.json").read_text())
    [listed] = json.loads((PROJECT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    assert listed["name"] == plugin["name"]
    assert [(PROJECT / listed["source"] / path / "SKILL.md").exists() for path in plugin["skills"]] == [True]
    assert plugin["mcpServers"] == {"suspect": AGENTS["claude"].setup(".", ["suspect", "mcp"]).entry.value}
