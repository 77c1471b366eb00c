"""Loads a YAML file of the package, through a JSON copy beside the index: PyYAML costs a fifth of a report."""

import json
import os
from contextlib import suppress
from typing import Any
from zlib import crc32

from suspect_commits.folders import index_path, shipped


def load_shipped(folder: str, name: str) -> Any:
    with open(shipped(folder, name), "rb") as file:
        source = file.read()
    copy = f"{os.path.splitext(index_path())[0]}.{name.removesuffix('.yaml')}.cache"
    with suppress(OSError), open(copy, "rb") as file:
        checksum, _, stored = file.read().partition(b"\n")
        if checksum == _checksum(source, stored):
            return json.loads(stored)
    import yaml

    stored = json.dumps(yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))).encode()
    with suppress(OSError), open(os.open(copy, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(_checksum(source, stored) + b"\n" + stored)
    return json.loads(stored)


def _checksum(source: bytes, stored: bytes) -> bytes:
    """Of both, so that a copy is not used when it is another release's, damaged or half-written."""
    return b"%d" % crc32(stored, crc32(source))
