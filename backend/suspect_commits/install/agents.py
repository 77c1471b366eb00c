"""Where each agent looks for skills and MCP servers, in a project and for the user."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from suspect_commits.install import files, json_config
from suspect_commits.install.entries import SERVER_NAME, Entry
from suspect_commits.logs.agents import folder_from

SHARED_SKILLS = os.path.join(".agents", "skills")  # every agent but Claude Code reads this
# Codex starts a server with only the variables that its entry names. These say where the logs and the index are.
FORWARDED = (
    "SUSPECT_DB XDG_DATA_HOME XDG_STATE_HOME CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME OPENCODE_DB COPILOT_HOME "
    "PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR"
).split()


class Setup(NamedTuple):
    skills: str
    entry: Entry


class Agent(NamedTuple):
    programs: tuple[str, ...]
    home: Callable[[], str]
    setup: Callable[[str | None, list[str]], Setup]  # from the project's root, or None for the user, and the command
    note: str = ""  # for a project

    def is_present(self) -> bool:
        return os.path.isdir(self.home()) or any(map(shutil.which, self.programs))


def _claude(root: str | None, command: list[str]) -> Setup:
    skills = os.path.join(root, ".claude") if root else AGENTS["claude"].home()
    file = os.path.join(root, ".mcp.json") if root else folder_from("CLAUDE_CONFIG_DIR", "~", ".claude.json")
    return Setup(os.path.join(skills, "skills"), Entry(file, ("mcpServers", SERVER_NAME), _started_by(command)))


def _codex(root: str | None, command: list[str]) -> Setup:
    file = os.path.join(os.path.join(root, ".codex") if root else AGENTS["codex"].home(), "config.toml")
    value = _started_by(command) | {"env_vars": FORWARDED}
    return Setup(_shared_skills(root), Entry(file, ("mcp_servers", SERVER_NAME), value))


def _opencode(root: str | None, command: list[str]) -> Setup:
    folders = [root, os.path.join(root, ".opencode")] if root else [AGENTS["opencode"].home()]
    paths = [os.path.join(folder, name) for folder in folders for name in ("opencode.jsonc", "opencode.json")]
    file = next(filter(os.path.lexists, paths), paths[1])
    key_path = ("mcp", "servers", SERVER_NAME) if _nests_servers(file) else ("mcp", SERVER_NAME)
    return Setup(_shared_skills(root), Entry(file, key_path, {"type": "local", "command": command}))


def _nests_servers(file: str) -> bool:
    """Whether the file has OpenCode 2's layout. Both versions read the flat one, so that is the default."""
    with suppress(OSError, ValueError, RecursionError, LookupError, TypeError, files.ByHand):
        mcp = json_config.parse(files.read(file) or "")["mcp"]
        return "type" not in mcp["servers"] and SERVER_NAME not in mcp  # with `type`, it is a server of that name
    return False


def _gemini(root: str | None, command: list[str]) -> Setup:
    base = root or folder_from("GEMINI_CLI_HOME", "~")
    file = os.path.join(base, ".gemini", "settings.json")
    return Setup(_shared_skills(base), Entry(file, ("mcpServers", SERVER_NAME), _started_by(command)))


def _cursor(root: str | None, command: list[str]) -> Setup:
    file = os.path.join(root or os.path.expanduser("~"), ".cursor", "mcp.json")
    return Setup(_shared_skills(root), Entry(file, ("mcpServers", SERVER_NAME), _started_by(command)))


def _started_by(command: list[str]) -> dict[str, Any]:
    return {"command": command[0], "args": command[1:]}


def _shared_skills(base: str | None) -> str:
    return os.path.join(base or os.path.expanduser("~"), SHARED_SKILLS)


AGENTS: dict[str, Agent] = {
    "claude": Agent(
        ("claude",),
        lambda: folder_from("CLAUDE_CONFIG_DIR", "~/.claude"),
        _claude,
        "Claude Code asks once whether to use a project's server.",
    ),
    "codex": Agent(
        ("codex",),
        lambda: folder_from("CODEX_HOME", "~/.codex"),
        _codex,
        "Codex reads a project's server only if you trust that project.",
    ),
    "opencode": Agent(("opencode",), lambda: folder_from("XDG_CONFIG_HOME", "~/.config", "opencode"), _opencode),
    "gemini": Agent(
        ("gemini",),
        lambda: folder_from("GEMINI_CLI_HOME", "~", ".gemini"),
        _gemini,
        "Gemini CLI reads a project's server and skill only if you trust that folder.",
    ),
    "cursor": Agent(("cursor", "cursor-agent"), lambda: os.path.expanduser("~/.cursor"), _cursor),
}
