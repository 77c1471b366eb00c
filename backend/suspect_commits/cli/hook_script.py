"""The pre-push script, as `suspect --hook` prints it."""

import os
import shlex
import stat
import sys
from contextlib import suppress

from suspect_commits.folders import shipped


def hook_script() -> str:
    """The shipped script, told where this installation is."""
    with open(shipped("hooks", "pre-push"), encoding="utf-8") as file:
        script = file.read()
    command = os.path.join(os.path.dirname(sys.executable), "suspect")
    return (
        script.replace("installed_at=''", f"installed_at={shlex.quote(command)}") if os.path.exists(command) else script
    )


def print_hook() -> None:
    sys.stdout.write(hook_script())
    # git ignores a hook that is not executable, and a redirect creates a plain file.
    with suppress(OSError, AttributeError):
        mode = os.fstat(sys.stdout.fileno()).st_mode
        if stat.S_ISREG(mode):
            os.fchmod(sys.stdout.fileno(), mode | (mode & 0o444) >> 2)
