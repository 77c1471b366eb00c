"""The three forms of the hook: alone, as a block in a shell script, and in front of any other program."""

import os
import re
import shlex
import sys

from suspect_commits.folders import shipped

EARLIER_HOOK = ".pre-push.before-suspect"  # hidden from a hook that runs every `pre-push*` beside it

_BEGIN, _END = "# >>> suspect pre-push >>>\n", "# <<< suspect pre-push <<<\n"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}", re.DOTALL)
_SHELL = re.compile(r"#! ?\S*/(?:env +(?:-S +)?)?(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n")
_RUNS_EARLIER_HOOK = f"""
# The hook that was here is now {EARLIER_HOOK}, and still decides whether the push goes on.
# It may choose its work by its own name or folder, so it runs as pre-push in a copy of this folder.
hooks=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd) || exit
earlier=$hooks/{EARLIER_HOOK}
[ -x "$earlier" ] || exit 0
copy=$(mktemp -d "$hooks.XXXXXX" 2>/dev/null) || exec "$earlier" "$@"
trap 'rm -rf "$copy"' EXIT
trap 'exit 130' HUP INT TERM
cp -RPp "$hooks/." "$copy"
rm -f "$copy/pre-push" "$copy/.gitignore"
echo '*' >"$copy/.gitignore"
mv "$copy/{EARLIER_HOOK}" "$copy/pre-push" || exit
"$copy/pre-push" "$@"
status=$?
# Keep what it wrote beside itself.
(cd "$copy" && find . -type f ! -path ./pre-push ! -path ./.gitignore) | while IFS= read -r file; do
    if [ ! -e "$hooks/$file" ] || [ "$copy/$file" -nt "$hooks/$file" ]; then
        mkdir -p "$hooks/${{file%/*}}" && cp -p "$copy/$file" "$hooks/$file"
    fi
done
exit $status
"""


def installed_program() -> str | None:
    """The `suspect` of this installation."""
    program = os.path.join(os.path.dirname(sys.executable), "suspect")
    return program if os.path.exists(program) else None


def hook_script(is_shared: bool = False) -> str:
    """The shipped script. Unless other people will get it too, it is told where this installation is."""
    with open(shipped("hooks", "pre-push"), encoding="utf-8") as file:
        script = file.read()
    program = None if is_shared else installed_program()
    return script.replace("installed_at=''", f"installed_at={shlex.quote(program)}") if program else script


def sharing_stdin(command: str) -> str:
    """Shell lines that give git's ref lines to `command`, and again to whatever follows. They cannot fail."""
    return (
        "suspect_refs=$(cat)\n"
        f"printf '%s\\n' \"$suspect_refs\" | {command} || true\n"
        '[ -z "$suspect_refs" ] || exec <<SUSPECT_REFS\n$suspect_refs\nSUSPECT_REFS\n'
    )


def body_of(script: str) -> str:
    return script.partition("\n")[2]


def takes_a_block(hook: str) -> bool:
    """A script that hands itself to another interpreter only starts as shell."""
    return bool(_SHELL.match(hook)) and not re.search(r"\bexec\b.*\s\"?\$\{?0\b", hook)


def with_block(hook: str, script: str) -> str:
    shebang, _, rest = hook.partition("\n")
    block = sharing_stdin(f"(\n{body_of(script)})")
    return f"{shebang}\n{_BEGIN}{block}{_END}{rest}"


def without_block(hook: str) -> str:
    return _BLOCK.sub("", hook)


def wrapper(script: str) -> str:
    return with_block(f"#!/bin/sh\n{_RUNS_EARLIER_HOOK}", script)


def runs_suspect(text: str) -> bool:
    return bool(re.search(r"""^[^#\n]*suspect["']? pre-push""", text, re.MULTILINE))
