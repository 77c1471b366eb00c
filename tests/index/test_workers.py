import gc
import io
import pickle
import signal
import sys

from suspect_commits.index.digest import Task
from suspect_commits.index.workers import serve
from suspect_commits.logs.agents import LogFile
from suspect_commits.logs.claude_code import ClaudeReader


def test_a_worker_keeps_no_reader_from_one_log_to_the_next(world, monkeypatch):
    """Each could hold megabytes of open calls, so memory would grow with the logs."""
    monkeypatch.setattr(signal, "signal", lambda *args: None)
    monkeypatch.setitem(sys.modules, "typing_extensions", None)
    session = world.claude()
    session.call("Write", file_path="/a.py", content="never answered")
    task, answers = Task(LogFile("claude_code", "log", str(session.log), 0, 0, "")), io.BytesIO()
    gc.collect()
    gc.disable()
    try:
        serve(io.BytesIO(pickle.dumps(task) * 3), answers)
        readers = [found for found in gc.get_objects() if type(found) is ClaudeReader]
    finally:
        gc.enable()
    assert (pickle.loads(answers.getvalue()).reading.calls, readers) == (1, [])
