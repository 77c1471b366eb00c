"""Acts on a real checkout, and logs it in the records that Claude Code writes (see tests/recordings)."""

import difflib
import json
import re
import shlex
from datetime import UTC, datetime

PASSED = "............                                    [100%]\n12 passed in 0.31s\n"
FAILED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n2 failed, 10 passed in 0.3s\n"
DECLINED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def code(name, lines=4):
    """Distinctive Python lines that no other `name` shares."""
    return "".join(f"{name}_value_{number} = compute({number})\n" for number in range(lines))


def timestamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class ClaudeSession:
    def __init__(self, world, cwd, session_id, log=None, agent=None):
        self.world, self.cwd, self.id, self.agent = world, cwd, session_id, agent
        self.log = log or world.home / ".claude/projects" / re.sub(r"\W", "-", str(cwd)) / f"{session_id}.jsonl"
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.records = 0
        self.user("Please make the change.")

    def subagent(self, name="a", cwd=None, folder="subagents"):
        log = self.log.with_suffix("") / folder / f"agent-{name}.jsonl"
        return ClaudeSession(self.world, cwd or self.cwd, self.id, log, name)

    def record(self, kind, content, **extra):
        self.records += 1
        message = {"role": kind, "content": content} | ({"model": "claude-sonnet-5"} if kind == "assistant" else {})
        record = {
            "type": kind, "message": message, "uuid": f"{self.id}-{self.agent}-{self.records}",
            "timestamp": timestamp(self.world.tick(2)), "cwd": str(self.cwd), "sessionId": self.id,
            **({"agentId": self.agent, "isSidechain": True} if self.agent else {}), **extra,
        }  # fmt: skip
        with self.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(record, ensure_ascii=False) + "\n")

    def user(self, text):
        self.record("user", text)

    def say(self, text):
        self.record("assistant", [{"type": "text", "text": text}])

    def call(self, name, **arguments):
        call_id = f"toolu_{self.id[:2]}_{self.agent}_{self.records}"
        self.record("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])
        return call_id

    def result(self, call_id, text, details=None, is_error=False):
        block = {"tool_use_id": call_id, "type": "tool_result", "content": text, "is_error": is_error}
        self.record("user", [block], **({} if self.agent else {"toolUseResult": details or text}))

    def write(self, name, text):
        path = self.cwd / name
        before = path.read_text("utf-8") if path.exists() else None
        self._change(self.call("Write", file_path=str(path), content=text), path, before, text)

    def replace(self, name, old, new):
        path = self.cwd / name
        before = path.read_text("utf-8")
        assert old in before
        call_id = self.call("Edit", file_path=str(path), old_string=old, new_string=new)
        self._change(call_id, path, before, before.replace(old, new, 1))

    def append(self, name, text):
        self.write(name, (self.cwd / name).read_text("utf-8") + text)

    def _change(self, call_id, path, before, after):
        self.world.write({path: after})
        diff = difflib.unified_diff((before or "").splitlines(), after.splitlines(), lineterm="")
        patch = [{"lines": [line for line in list(diff)[2:] if not line.startswith("@@")]}] if before else []
        self.result(call_id, "The file has been updated.", {"filePath": str(path), "structuredPatch": patch})

    def run(self, command, output="", exit_code=0):
        """Logs a command with the given result; nothing is executed."""
        self.finish(self.call("Bash", command=command), output, exit_code)

    def finish(self, call_id, output, exit_code=0):
        if exit_code:
            self.result(call_id, f"Exit code {exit_code}\n{output}", is_error=True)
        else:
            self.result(call_id, output, {"stdout": output, "stderr": "", "interrupted": False})

    def declined(self, command):
        self.result(self.call("Bash", command=command), DECLINED, is_error=True)

    def tests_pass(self, command="pytest -q"):
        self.run(command, PASSED)

    def tests_fail(self, command="pytest -q"):
        self.run(command, FAILED, 1)

    def git(self, *args):
        """Really runs git, and logs it."""
        call_id = self.call("Bash", command=shlex.join(["git", *map(str, args)]))
        self.finish(call_id, self.world.git(*args, cwd=self.cwd))

    def commit(self, message="Change the shop", *options, paths=("-A",), hook_output=""):
        words = ["commit", *options, "-m", message]
        call_id = self.call("Bash", command=f"git add {shlex.join(paths)} && git {shlex.join(words)}")
        self.world.git("add", *paths, cwd=self.cwd)
        self.finish(call_id, hook_output + self.world.git(*words, cwd=self.cwd))
        return self.world.git("rev-parse", "HEAD", cwd=self.cwd)
