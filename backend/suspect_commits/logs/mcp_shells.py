"""Shell commands that an agent runs through an MCP server's tool, which has no fixed name or arguments."""

import re
from typing import Any

_RUNS_COMMANDS = re.compile(r"exec|shell|bash|terminal|start_process|run_command")


def could_be_shell(tool: str) -> bool:
    """For a name such as `mcp__sandbox__execute`."""
    return tool.startswith("mcp__") and bool(_RUNS_COMMANDS.search(tool.rpartition("__")[2]))


def script_in(arguments: Any) -> str:
    """Empty when the arguments hold no shell command."""
    if not isinstance(arguments, dict):
        return ""
    if arguments.get("language") in ("shell", "bash", "sh", "zsh"):
        found = [arguments.get("code")]
    else:
        batch = arguments.get("commands")
        found = batch if isinstance(batch, list) else [arguments]
    commands = (item.get("command") if isinstance(item, dict) else item for item in found)
    return "\n".join(command for command in commands if isinstance(command, str))
