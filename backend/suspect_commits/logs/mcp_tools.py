"""Commands and checks that an agent runs through an MCP server's tool, which has no fixed name or arguments."""

import re
from typing import Any

PREFIX = "mcp__"
_RUNS_COMMANDS = re.compile(r"exec|shell|bash|terminal|start_process|run_command")
# Without underscores or case. The object is spelled out, since `test_connection` and `build_graph` check no code.
_CHECKS_CODE = re.compile(
    r"(?:run|execute)\w*tests?|typecheck|(?:get)?diagnostics|\w*codeissues\w*"
    r"|(?:\w+package)?(?:build|compile|test)(?:run)?(?:project|solution|sim\w*|device|macos)?"
)


def could_be_shell(tool: str) -> bool:
    """For a name such as `mcp__sandbox__execute`."""
    return tool.startswith(PREFIX) and bool(_RUNS_COMMANDS.search(tool.rpartition("__")[2]))


def could_be_check(tool: str) -> bool:
    """For a name such as `mcp__xcode__BuildProject`. It is one word to a shell, so it can stand for a command."""
    if not (tool.startswith(PREFIX) and re.fullmatch(r"[\w-]+", tool)):
        return False
    return bool(_CHECKS_CODE.fullmatch(re.sub("[_-]", "", tool.rpartition("__")[2].lower())))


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
