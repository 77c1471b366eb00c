"""What the environment says about where to ask, with which token, and how long to wait."""

import ipaddress
import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from suspect_commits.errors import UsageError

TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")
BASES = {
    "GITHUB_API_URL": "https://api.github.com",
    "SUSPECT_NPM_URL": "https://registry.npmjs.org",
    "SUSPECT_PYPI_URL": "https://pypi.org",
}


class Settings(NamedTuple):
    api: str
    token_variable: str | None
    timeout: float
    patience: float  # how long one run may wait for rate limits

    @property
    def token(self) -> str:
        return os.environ[self.token_variable].strip() if self.token_variable else ""

    @property
    def graphql(self) -> str:
        """Enterprise Server has HOST/api/v3 and HOST/api/graphql."""
        return self.api.removesuffix("/v3") + "/graphql"


def read_settings() -> Settings:
    variable = next((name for name in TOKEN_VARIABLES if os.environ.get(name, "").strip()), None)
    api = base_url("GITHUB_API_URL")
    settings = Settings(api, variable, _seconds("SUSPECT_SCOUT_TIMEOUT", 20), _seconds("SUSPECT_SCOUT_WAIT", 60))
    if variable and not re.fullmatch(r"[!-~]+", settings.token):
        raise UsageError(f"{variable} holds spaces or characters that no token has; set it to the token alone.")
    if variable and api.startswith("http:") and not _is_local(urlsplit(api).hostname or ""):
        raise UsageError(f"GITHUB_API_URL would carry the token unencrypted; use https, or unset {variable}.")
    return settings


def base_url(variable: str) -> str:
    url = (os.environ.get(variable, "").strip() or BASES[variable]).rstrip("/")
    if not re.fullmatch(r"https?://(?:[A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?(?:/[\w./~%-]*)?", url):
        raise UsageError(f"{variable} is not a plain http or https URL; write it like {BASES[variable]}.")
    return url


def web_host() -> str | None:
    """The host of the issues' own URLs."""
    host = urlsplit(base_url("GITHUB_API_URL")).hostname or ""
    return None if _is_local(host) else host.removeprefix("api.")


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _seconds(variable: str, default: float) -> float:
    text = os.environ.get(variable, "").strip()
    if text and not re.fullmatch(r"[0-9]{1,5}(?:\.[0-9]+)?", text):
        raise UsageError(f"{variable} is not a number of seconds; write it like {default}.")
    return float(text or default)
