"""Finds a project's forge, and the token for it."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.plan.model import ForgeKeys
from conductor.value import Value
from conductor.workspace.git import git

_GITHUB, _GITHUB_API = "https://github.com", "https://api.github.com"
_LIKE_SCP = re.compile(r"([^/:]+):(?!//)/?(.+)")  # git@host:owner/name.git
_PATIENCE = 30  # seconds


class Address(Value):
    type: str | None  # None if only the server can tell
    url: str  # as a browser has it
    repo: str

    @property
    def api(self) -> str:
        if self.url == _GITHUB:
            return _GITHUB_API
        return f"{self.url}/api/{'v3' if self.type == 'github' else 'v1'}"


class Token(Value):
    source: str
    secret: str

    def __repr__(self) -> str:
        return f"Token({self.source})"


def connect(root: Path, keys: ForgeKeys | None) -> Forge:
    """The caller closes it."""
    from conductor.forge import gitea, github
    from conductor.forge.http import Api

    address = address_of(origin_of(root), keys or ForgeKeys())
    if not address.type:
        _require_gitea(address)
    is_github = address.type == "github"
    token = _github_token(address) if is_github else _gitea_token(address)
    if not re.fullmatch(r"[!-~]+", token.secret):
        raise ForgeError(f"The token from {token.source} holds a space or an unusual character. Copy it again.")
    headers = {"Authorization": f"Bearer {token.secret}", "User-Agent": "conductor"}
    api = Api(address.api, headers | (github.HEADERS if is_github else {}), token.source)
    return github.GitHub(api, address.repo) if is_github else gitea.Gitea(api, address.repo)


def origin_of(root: Path) -> str:
    """As it was typed, or else as `insteadOf` spells it out."""
    typed = git(root, "config", "--get", "remote.origin.url", ok=(0, 1, 128))
    if not typed:
        raise ForgeError(f"{root} has no remote named origin, so it has no forge. Add it: git remote add origin URL")
    return typed if "://" in typed else git(root, "remote", "get-url", "origin")


def address_of(origin: str, keys: ForgeKeys) -> Address:
    """A password in the remote's address is left behind."""
    like_scp = _LIKE_SCP.fullmatch(origin)
    remote = urlsplit(f"ssh://{like_scp[1]}/{like_scp[2]}" if like_scp else origin)
    parts = remote.path.strip("/").removesuffix(".git").split("/")
    if remote.scheme in ("http", "https"):
        site = "/".join([f"{remote.scheme}://{remote.netloc.rpartition('@')[2].lower()}", *parts[:-2]])
    else:
        site = f"https://{remote.hostname}" if remote.hostname else ""
    url = (keys.url or site).rstrip("/")
    repo = keys.repo or ("/".join(parts[-2:]) if site and len(parts) > 1 else "")
    if not url or not repo:
        raise ForgeError("The remote origin is not the address of a forge. Set `forge.url` and `forge.repo`.")
    if re.fullmatch(r"(\w+\.)?github\.com", urlsplit(url).hostname or ""):
        return Address("github", _GITHUB, repo)
    return Address(keys.type, url, repo)


def _require_gitea(address: Address) -> None:
    """Asked with no token, which must not go to a server of another kind."""
    import httpx

    try:
        reply = httpx.get(f"{address.api}/version", timeout=_PATIENCE)
    except httpx.HTTPError as error:
        problem = f"{address.url} cannot be reached: {error}. If the forge is elsewhere, set `forge.url`."
        raise ForgeError(problem, "outage") from None
    if reply.is_server_error:
        raise ForgeError(f"{address.url} is in trouble: it answers {reply.status_code}.", "outage")
    with suppress(ValueError, TypeError):
        if reply.is_success and "version" in reply.json():
            return
    raise ForgeError(f"It cannot be told what kind of forge {address.url} is. Set `forge.type` to github or gitea.")


def _from_environment(*names: str) -> Token | None:
    return next((Token(name, value) for name in names if (value := os.environ.get(name, "").strip())), None)


def _gitea_token(address: Address) -> Token:
    if token := _from_environment("GITEA_TOKEN"):
        return token
    raise ForgeError(f"There is no token for {address.url}. Put one in GITEA_TOKEN.")


def _github_token(address: Address) -> Token:
    if token := _from_environment("GITHUB_TOKEN", "GH_TOKEN"):
        return token
    command = ["gh", "auth", "token", "--hostname", urlsplit(address.url).netloc]
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_PATIENCE)
        if not done.returncode and done.stdout.strip():
            return Token("`gh auth token`", done.stdout.strip())
    raise ForgeError(f"There is no token for {address.url}. Put one in GITHUB_TOKEN, or run `gh auth login`.")
