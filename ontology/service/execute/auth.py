"""The headers that the settings add to every call, and which of their values are secret."""

from __future__ import annotations

import binascii
import importlib
import re
from typing import Any, Callable, Mapping, Sequence

from ontology.calling.operation import TOKEN
from ontology.errors import Failure, UsageError
from ontology.service.settings import Settings

_NEEDS = {
    "bearer": "bearer_token",
    "api_key": "api_key",
    "basic": "basic_user",
    "custom": "extra_headers",
    "plugin": "auth_plugin",
}
_SECRET_NAME = r"(?i)auth|key|token|secret|pass|cookie|sig|session|credential|jwt"
_PUBLIC_NAME = r"(?i)accept.*|content-.*|user-agent|origin|referer|.*version"
_TOKEN_LIKE = r"(?=.*[0-9])\S{16,}"


class Credentials:
    def __init__(self, settings: Settings) -> None:
        """Raises UsageError for settings that could never authenticate. A plugin is loaded on first use."""
        needed = _NEEDS.get(settings.auth_mode)
        if needed and not getattr(settings, needed):
            raise UsageError(
                f"KNOWLEDGE_AUTH_MODE is {settings.auth_mode}, so set KNOWLEDGE_{needed.upper()}"
            )
        self._settings = settings
        self._plugin = settings.auth_plugin if settings.auth_mode == "plugin" else ""
        if self._plugin and not re.fullmatch(r"\w[\w.]*:\w[\w.]*", self._plugin):
            raise UsageError("KNOWLEDGE_AUTH_PLUGIN must be module:callable, such as my_auth:headers")
        if not all(_is_header(*header) for header in settings.extra_headers):
            raise UsageError("KNOWLEDGE_EXTRA_HEADERS has an invalid header name, or a line break in a value")
        self._own = _mode_headers(settings)

    def headers(self, details: Mapping[str, Any]) -> list[tuple[str, str]]:
        """Where two have one name, the later one counts."""
        plugged = _from_plugin(self._plugin, details) if self._plugin else []
        return [*self._from_url(), *self._settings.extra_headers, *self._own, *plugged]

    def secrets(self, headers: Sequence[tuple[str, str]] = ()) -> list[str]:
        from urllib.parse import parse_qsl, unquote, urlsplit

        settings, url = self._settings, urlsplit(self._settings.base_url)
        found = [settings.bearer_token, settings.api_key, settings.basic_pass, unquote(url.password or "")]
        for name, value in [*headers, *parse_qsl(url.query)]:
            if name.lower() == "cookie":
                found.extend(pair.partition("=")[2] for pair in value.split(";"))
            elif re.search(_SECRET_NAME, name):
                found.append(re.sub(r"^[A-Za-z]+ +", "", value))  # without a scheme such as `Bearer`
            elif re.fullmatch(_TOKEN_LIKE, value) and not re.fullmatch(_PUBLIC_NAME, name):
                found.append(value)
        return found

    def _from_url(self) -> list[tuple[str, str]]:
        from urllib.parse import unquote, urlsplit

        url = urlsplit(self._settings.base_url)
        if url.username is None:
            return []
        return [("Authorization", basic(unquote(url.username), unquote(url.password or "")))]


def basic(user: str, password: str) -> str:
    pair = f"{user}:{password}".encode("utf-8", "surrogateescape")
    return "Basic " + binascii.b2a_base64(pair, newline=False).decode()


def _mode_headers(settings: Settings) -> list[tuple[str, str]]:
    if settings.auth_mode == "basic":
        if ":" in settings.basic_user:
            raise UsageError(
                "KNOWLEDGE_BASIC_USER cannot hold a colon; put the password in KNOWLEDGE_BASIC_PASS"
            )
        return [("Authorization", basic(settings.basic_user, settings.basic_pass))]
    if settings.auth_mode == "bearer":
        header = ("Authorization", "Bearer " + re.sub(r"(?i)^bearer +", "", settings.bearer_token))
    elif settings.auth_mode == "api_key":
        if not _is_header(settings.api_key_header, ""):
            raise UsageError("KNOWLEDGE_API_KEY_HEADER must be a header name, such as X-API-Key")
        header = (settings.api_key_header, settings.api_key)
    else:
        return []
    if not _is_header(*header):
        variable = "KNOWLEDGE_" + _NEEDS[settings.auth_mode].upper()
        raise UsageError(f"{variable} holds a line break or another character that no header can; remove it")
    return [header]


def _is_header(name: Any, value: Any) -> bool:
    if not isinstance(name, str) or not isinstance(value, str):
        return False
    return bool(re.fullmatch(TOKEN, name, re.ASCII)) and value.replace("\t", " ").isprintable()


def _from_plugin(name: str, details: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Only an exception's type is reported, since its message may quote a credential."""
    subject = f"KNOWLEDGE_AUTH_PLUGIN ({name})"
    module, _, attributes = name.partition(":")
    try:
        plugin: Any = importlib.import_module(module)
        for attribute in attributes.split("."):
            plugin = getattr(plugin, attribute)
    except (Exception, SystemExit) as error:
        advice = "check the name, and that its folder is on PYTHONPATH"
        raise Failure(f"{subject} cannot be loaded ({type(error).__name__}): {advice}.", 500) from None
    try:
        headers = plugin(dict(details)) if _needs_an_argument(plugin) else plugin()
    except (Exception, SystemExit) as error:
        raise Failure(f"{subject} raised {type(error).__name__}, so no request was sent.", 500) from None
    if not isinstance(headers, Mapping) or not all(_is_header(*header) for header in headers.items()):
        raise Failure(f"{subject} must return a dict of header names and one-line strings.", 500)
    return list(headers.items())


def _needs_an_argument(plugin: Callable[..., Any]) -> bool:
    import inspect

    try:
        inspect.signature(plugin).bind()
    except TypeError:
        return True
    return False
