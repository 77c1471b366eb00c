"""Acts on a real checkout, and logs it in the records that Codex writes (see tests/recordings)."""

import json

from support.claude_session import timestamp


class CodexSession:
    def __init__(self, world, **header):
        self.world, self.records = world, []
        self.id = self._time_ordered_id()
        self.log = world.home / f".codex/sessions/2026/09/01/rollout-2026-09-01T14-00-00-{self.id}.jsonl"
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.record("session_meta", id=self.id, cwd=str(world.repo), **header)
        if not header:
            self.turn()

    def _time_ordered_id(self):
        milliseconds = f"{self.world.tick(1) * 1000:012x}"
        return f"{milliseconds[:8]}-{milliseconds[8:]}-7000-8000-000000000000"

    def record(self, kind, seconds=2, **payload):
        self.records.append((kind, payload))
        with self.log.open("a", encoding="utf-8") as log:
            log.write(
                json.dumps({"timestamp": timestamp(self.world.tick(seconds)), "type": kind, "payload": payload}) + "\n"
            )

    def turn(self):
        self.record("turn_context", turn_id=self._time_ordered_id(), cwd=str(self.world.repo), model="gpt-5.5")

    def fork(self):
        """As releases before paginated history did it: the parent's records again, under new timestamps."""
        child = CodexSession(self.world, forked_from_id=self.id)
        for kind, payload in self.records:
            child.record(kind, seconds=0, **payload)
        child.turn()
        return child

    def tool(self, name, arguments, output):
        call_id = f"call_{self.id}_{len(self.records)}"
        if isinstance(arguments, str):
            self.record("response_item", type="custom_tool_call", name=name, input=arguments, call_id=call_id)
            self.record("response_item", type="custom_tool_call_output", call_id=call_id, output=output)
        else:
            self.record(
                "response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call_id
            )
            self.record("response_item", type="function_call_output", call_id=call_id, output=output)

    def write(self, name, text):
        self.world.write({name: text})
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {name}\n{lines}*** End Patch"
        self.tool("apply_patch", patch, "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.")

    def run(self, command, output="", exit_code=0):
        self.tool(
            "exec_command", {"cmd": command}, f"Chunk ID: 1\nProcess exited with code {exit_code}\nOutput:\n{output}"
        )

    def script(self, javascript, *printed, header="Script completed"):
        self.tool("exec", javascript, script_output(header, *printed))


def script_output(header, *printed):
    return [{"type": "input_text", "text": text} for text in (f"{header}\nWall time 0.1 seconds\nOutput:\n", *printed)]
