"""Where suspect keeps its data, and where it finds the files that it ships."""

import os
import sys

PACKAGE = os.path.dirname(__file__)


def shipped(*parts: str) -> str:
    """A file of the package. Not importlib.resources, whose import would slow every push."""
    return os.path.join(PACKAGE, *parts)


def index_path() -> str:
    if chosen := os.environ.get("SUSPECT_DB"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "linux":  # what platformdirs answers there, without an import that costs a sixth of a report
        return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "suspect/index.db")
    import platformdirs

    return os.path.join(platformdirs.user_data_dir("suspect", appauthor=False), "index.db")


def records_path() -> str:
    """The file for what no log can rebuild: `index.db` has `index.records.db` beside it."""
    return os.path.splitext(index_path())[0] + ".records.db"


def with_tilde(path: str) -> str:
    home = os.path.expanduser("~").rstrip(os.sep)
    return "~" + path[len(home) :] if home and path.startswith(home + os.sep) else path
