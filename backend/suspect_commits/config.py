"""`.suspect.yaml`, the optional settings at a repository's root."""

import os
from typing import Any, NamedTuple

CONFIG_FILE = ".suspect.yaml"


class Check(NamedTuple):
    command: str
    kind: str


class Config(NamedTuple):
    checks: tuple[Check, ...]
    ignore: tuple[str, ...]
    test: str | None
    review: dict[str, Any]


def load_config(root: str) -> Config:
    path = os.path.join(root, CONFIG_FILE)
    settings: dict[str, Any] = {}
    if os.path.lexists(path):
        from suspect_commits.yaml_files import load_checked

        settings = load_checked(path, "config")
    return Config(
        checks=tuple(Check(check["command"], check.get("kind", "test")) for check in settings.get("checks", ())),
        ignore=tuple(settings.get("ignore", ())),
        test=settings.get("test"),
        review=settings.get("review", {}),
    )
