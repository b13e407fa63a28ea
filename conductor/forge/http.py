"""Requests to a forge's REST API, and what a failed one means."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx

from conductor.forge.errors import ForgeError
from conductor.words import plain

_TIMEOUT = 30  # seconds
_CACHED = 1000  # replies; a pull request that is followed needs about ten
_LOG_END = 2_000_000  # bytes of a log that are kept
_SHORTEST_LIMIT = 60  # seconds, which GitHub asks for where it names no time


class Api:
    def __init__(self, url: str, headers: Mapping[str, str], token_name: str) -> None:
        self._client = httpx.Client(base_url=url, headers=dict(headers), timeout=_TIMEOUT)
        self._host = self._client.base_url.netloc.decode()
        self._token_name = token_name
        self._cache: dict[str, httpx.Response] = {}

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: str | int) -> Any:
        """A conditional request, since GitHub does not count "not modified" against the rate limit."""
        key = f"{path} {query}"
        known = self._cache.get(key)
        headers = {"If-None-Match": known.headers["ETag"]} if known else {}
        reply = self._send(self._client.build_request("GET", path, params=query, headers=headers))
        if known and reply.status_code == httpx.codes.NOT_MODIFIED:
            reply = known
        data = self._data_of(reply)
        self._cache.pop(key, None)
        if "ETag" in reply.headers:
            self._cache[key] = reply
        if len(self._cache) > _CACHED:
            del self._cache[next(iter(self._cache))]
        return data

    def write(self, method: str, path: str, **keys: object) -> Any:
        return self._data_of(self._send(self._client.build_request(method, path, json=keys)))

    def end_of_text(self, path: str) -> str:
        """Empty if it cannot be had. The token does not follow a redirect to another host."""
        kept = b""
        with suppress(httpx.HTTPError), self._client.stream("GET", path, follow_redirects=True) as reply:
            for chunk in reply.raise_for_status().iter_bytes(_LOG_END):
                kept = (kept + chunk)[-_LOG_END:]
        return kept.decode(errors="replace")

    def _send(self, request: httpx.Request) -> httpx.Response:
        try:
            # A write that followed a redirect would become a read, and seem to have succeeded.
            return self._client.send(request, follow_redirects=request.method == "GET")
        except httpx.HTTPError as error:
            why = str(error) or type(error).__name__
            raise ForgeError(f"{self._host} cannot be reached: {why}.", "outage") from None

    def _data_of(self, reply: httpx.Response) -> Any:
        if not reply.is_success:
            raise self._error_of(reply)
        try:
            return reply.json()
        except ValueError:
            problem = f"{self._host} did not answer as a forge does. If this lasts, check `forge.url` and `forge.type`."
            raise ForgeError(problem, "outage") from None

    def _error_of(self, reply: httpx.Response) -> ForgeError:
        host, code, words = self._host, reply.status_code, _words_of(reply)
        if (wait := _rate_limit_of(reply, words)) is not None:
            return ForgeError(f"The rate limit of {host} is reached for {wait:,.0f} seconds.", "rate_limit", wait=wait)
        if reply.is_server_error:
            return ForgeError(f"{host} is in trouble: it answers {code} {reply.reason_phrase}.", "outage")
        if code == httpx.codes.UNAUTHORIZED:
            return ForgeError(f"{host} refuses the token from {self._token_name}. Give it a new one.", code=code)
        if reply.is_redirect:
            return ForgeError("The repository has moved. Point `origin` at its new address.", code=code)
        problem = f"{host} refuses {reply.request.method} {reply.request.url.path}: {code} {words}."
        if code in (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND):
            problem += f" Check that the token from {self._token_name} has the permissions in the guide to forges."
        return ForgeError(problem, code=code)


def _words_of(reply: httpx.Response) -> str:
    try:
        data = reply.json()
        details = [each.get("message") if isinstance(each, dict) else each for each in data.get("errors") or ()]
        return plain(": ".join(filter(None, [data["message"], *details])))[:500].rstrip(".") or reply.reason_phrase
    except (ValueError, KeyError, AttributeError, TypeError):
        return reply.reason_phrase


def _rate_limit_of(reply: httpx.Response, words: str) -> float | None:
    """Seconds to wait, or None if this is no rate limit."""
    if reply.status_code not in (httpx.codes.FORBIDDEN, httpx.codes.TOO_MANY_REQUESTS):
        return None
    after, reset = reply.headers.get("Retry-After", ""), reply.headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        return float(after)
    if reply.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 1)
    is_limit = reply.status_code == httpx.codes.TOO_MANY_REQUESTS or "rate limit" in words.lower()
    return _SHORTEST_LIMIT if is_limit else None
