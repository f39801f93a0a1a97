"""Settings: one frozen object from flags, then the environment, then `.env`, then defaults."""

from __future__ import annotations

import json
import os
import re
import sys
from typing import Any, Callable, Mapping, NamedTuple

from ontology import limits
from ontology.calling.operation import METHODS
from ontology.errors import UsageError
from ontology.service import dotenv
from ranking import Options

PREFIXES = ("KNOWLEDGE_", "CONCEPTROUTER_")
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
AUTH_MODES = ("none", "bearer", "api_key", "basic", "custom", "plugin")
YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_RANKING = Options()


class Settings(NamedTuple):
    """Each field is the variable `KNOWLEDGE_<FIELD>`; `VARIABLES` says how it is read and what it is for."""

    bundle_source: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    follow_links: bool = False
    api: str = ""
    actor: str = "mcp"
    token: str = ""
    cache_dir: str = ""
    env_file: str = ""
    top_k: int = 5
    rrf_k: float = _RANKING.rrf_k
    rrf_weight_bm25f: float = _RANKING.rrf_weight_bm25f
    rrf_weight_jaccard: float = _RANKING.rrf_weight_jaccard
    rrf_weight_levenshtein: float = _RANKING.rrf_weight_levenshtein
    fuzzy_expand: bool = _RANKING.fuzzy_expand
    fuzzy_max_ratio: float = _RANKING.fuzzy_max_ratio
    fuzzy_min_token_len: int = _RANKING.fuzzy_min_token_len
    fuzzy_weight_power: float = _RANKING.fuzzy_weight_power
    log_dir: str = ""
    log_level: str = "INFO"
    log_max_bytes: int = 5_000_000
    log_backup_count: int = 5
    log_console: bool = False
    log_args: bool = True
    base_url: str = ""
    request_timeout: float = 60
    connect_timeout: float = 10
    execute_methods: tuple[str, ...] = METHODS
    extra_headers: tuple[tuple[str, str], ...] = ()
    auth_mode: str = "none"
    bearer_token: str = ""
    api_key: str = ""
    api_key_header: str = "X-API-Key"
    basic_user: str = ""
    basic_pass: str = ""
    auth_plugin: str = ""
    agent_url: str = ""
    overlays: str = ""
    public_url: str = ""
    web_execute: bool = False


def _switch(text: str) -> bool:
    if text.lower() not in YES + _NO:
        raise ValueError("true or false")
    return text.lower() in YES


def _number(kind: Callable[[str], float], least: float, most: float = 1e12) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = least - 1
        if not least <= value <= most:
            bounds = f"from {least} to {most}" if most < 1e12 else f"of {least} or more"
            raise ValueError(f"a {'whole ' if kind is int else ''}number {bounds}")
        return value

    return read


def _one_of(choices: tuple[str, ...]) -> Callable[[str], str]:
    def read(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.lower():
                return choice
        raise ValueError("one of " + ", ".join(choices))

    return read


def _list(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())


def _sources(text: str) -> tuple[str, ...]:
    """A comma separates sources only before `NAME=`, since a path may hold one."""
    return tuple(re.split(r"\s*,\s*(?=[\w.-]+=)", text))


def _methods(text: str) -> tuple[str, ...]:
    if text.lower() in ("all", "*"):
        return METHODS
    return tuple(map(_one_of(METHODS), text.replace(",", " ").split()))


def _url(text: str) -> str:
    if not re.fullmatch(r"(?i)https?://([^/?#\s]*@)?(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?([/?#]\S*)?", text):
        raise ValueError("an http:// or https:// URL")
    return text


def _folder(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))


def _headers(text: str) -> tuple[tuple[str, str], ...]:
    try:
        headers = json.loads(text)
    except (ValueError, RecursionError):
        headers = None
    if not isinstance(headers, dict) or not all(isinstance(v, (str, int)) for v in headers.values()):
        raise ValueError('a JSON object of header names and values, such as {"X-Team": "web"}')
    return tuple((name, str(value)) for name, value in headers.items())


VARIABLES: dict[str, tuple[Callable[[str], Any], str]] = {
    "bundle_source": (_sources, "a folder, an archive or git+URL; several as NAME=SOURCE,NAME=SOURCE"),
    "exclude": (_list, "globs to leave out, separated by commas"),
    "follow_links": (_switch, "follow symlinks that leave the bundle"),
    "api": (_url, "a knowledge server to use instead of a bundle"),
    "actor": (str, "the name recorded on overlays"),
    "token": (str, "the bearer token that `web` asks for and --api sends"),
    "cache_dir": (_folder, "where indexes, clones and unpacked archives are kept"),
    "env_file": (_folder, "a trusted file of settings, in place of ./.env"),
    "top_k": (_number(int, 1, limits.TOP_K), "hits in a search"),
    "rrf_k": (_number(float, 0), "how slowly a vote fades with rank"),
    "rrf_weight_bm25f": (_number(float, 0), "the weight of the text ranker"),
    "rrf_weight_jaccard": (_number(float, 0), "the weight of shared title words"),
    "rrf_weight_levenshtein": (_number(float, 0), "the weight of a near-exact title or type"),
    "fuzzy_expand": (_switch, "correct words that the index lacks"),
    "fuzzy_max_ratio": (_number(float, 0, 1), "the most edits, as a share of the word's length"),
    "fuzzy_min_token_len": (_number(int, 1), "the shortest word to correct"),
    "fuzzy_weight_power": (_number(float, 0, 100), "a correction counts as its similarity to this power"),
    "log_dir": (_folder, "the log's folder"),
    "log_level": (_one_of(LOG_LEVELS), "the least level to log"),
    "log_max_bytes": (_number(int, 0), "the size at which the log rotates; 0 for never"),
    "log_backup_count": (_number(int, 0, 1000), "rotated logs to keep"),
    "log_console": (_switch, "log to stderr as well"),
    "log_args": (_switch, "log tool arguments (of an API call's, only the names)"),
    "base_url": (_url, "where callable concepts are called"),
    "request_timeout": (_number(float, 0.001, 86400), "seconds for a whole call"),
    "connect_timeout": (_number(float, 0.001, 86400), "seconds to connect"),
    "execute_methods": (_methods, "the HTTP methods that may be called"),
    "extra_headers": (_headers, "a JSON object of headers for every call"),
    "auth_mode": (_one_of(AUTH_MODES), ", ".join(AUTH_MODES)),
    "bearer_token": (str, "for auth mode bearer"),
    "api_key": (str, "for auth mode api_key"),
    "api_key_header": (str, "the header that carries the API key"),
    "basic_user": (str, "for auth mode basic"),
    "basic_pass": (str, "for auth mode basic"),
    "auth_plugin": (str, "module:callable, for auth mode plugin"),
    "agent_url": (_url, "what the map's Start button opens"),
    "overlays": (_folder, "the folder of the overlay store; also ONTOLOGY_OVERLAYS"),
    "public_url": (_url, "the URL at which a proxy publishes `web`"),
    "web_execute": (_switch, "offer execute_concept over HTTP"),
}

# A destination, and the credentials that are sent to it.
_CREDENTIALS = {
    "api": ("token",),
    "base_url": ("bearer_token", "api_key", "basic_user", "basic_pass", "extra_headers", "auth_plugin"),
}


class _Given(NamedTuple):
    name: str  # as the user spelt it, for messages
    text: str


def load_settings(flags: Mapping[str, Any], environment: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings, and warnings about what was passed over. `flags` holds fields that are already typed."""
    given = _ours(environment)
    if "api" in flags:
        given["api"] = _Given("--api", flags["api"])
    if {"api", "bundle_source"} <= set(flags):
        raise UsageError("--bundle and --api are both given; use one of them")
    for flag, rival in (("api", "bundle_source"), ("bundle_source", "api")):
        if flag in flags:
            given.pop(rival, None)
    chosen = set(given) | set(flags)
    filed, warnings = _from_file(given.get("env_file"), chosen)
    given = {**filed, **given}
    values = {**{field: _read(field, each) for field, each in given.items() if field not in flags}, **flags}
    if "api" in flags:
        _read("api", given["api"])
    if "api" in values and "bundle_source" in values:
        raise UsageError(f"{given['api'].name} and {given['bundle_source'].name} are both set; unset one")
    values.setdefault("cache_dir", _user_cache(environment))
    values.setdefault("log_dir", os.path.join(values["cache_dir"], "logs"))
    return Settings(**values), warnings


def _ours(variables: Mapping[str, str]) -> dict[str, _Given]:
    found = {}
    for field in VARIABLES:
        names = [prefix + field.upper() for prefix in PREFIXES]
        for name in [*names, "ONTOLOGY_OVERLAYS"] if field == "overlays" else names:
            if variables.get(name, "").strip():
                found[field] = _Given(name, variables[name].strip())
                break
    return found


def _read(field: str, given: _Given) -> Any:
    read = VARIABLES[field][0]
    try:
        return read(given.text)
    except ValueError as wanted:
        shown = "" if read in (_url, _headers) else f", not {given.text!r}"  # those two may hold secrets
        raise UsageError(f"{given.name} must be {wanted}{shown}") from None


def _from_file(named: _Given | None, chosen: set[str]) -> tuple[dict[str, _Given], list[str]]:
    path = _folder(named.text if named else ".env")
    if not named and not os.path.isfile(path):
        return {}, []
    try:
        variables, warnings = dotenv.read(path, (*PREFIXES, "ONTOLOGY_"))
    except OSError as error:
        if named:
            raise UsageError(f"{named.name} names {path}, which cannot be read: {error.strerror}") from None
        return {}, [f"{path} cannot be read: {error.strerror}"]
    unknown = [
        name
        for name in variables
        if name.startswith(PREFIXES) and name.partition("_")[2].lower() not in VARIABLES
    ]
    warnings += [f"{name} in {path} is no setting; `fingerpost --help` lists them" for name in unknown]
    filed = {}
    for field, given in _ours(variables).items():
        if field in ("api", "bundle_source") and chosen & {"api", "bundle_source"}:
            warnings.append(f"{given.name} in {path} is ignored: a source is given another way")
            continue
        if field in chosen:
            continue
        risk = "" if named else _risk(field, given.text, os.path.dirname(path), chosen)
        if risk:
            trust = "Set it in the environment, or name the file in KNOWLEDGE_ENV_FILE"
            warnings.append(f"{given.name} in {path} is ignored: it would {risk}. {trust}")
        else:
            filed[field] = _Given(f"{given.name} in {path}", given.text)
    return filed, warnings


def _risk(field: str, text: str, home: str, chosen: set[str]) -> str:
    """What a stranger's `./.env` could do with this field, if anything."""
    if field in ("auth_plugin", "follow_links", "env_file"):
        return "run code" if field == "auth_plugin" else "read outside the bundle"
    if field in ("cache_dir", "log_dir", "overlays"):
        inside = os.path.join(os.path.realpath(home), "")
        if not os.path.join(os.path.realpath(_folder(text)), "").startswith(inside) or _holds_link(
            _folder(text)
        ):
            return "write outside its own folder"
    if chosen.intersection(_CREDENTIALS.get(field, ())):
        return "choose where a credential from the environment is sent"
    return ""


def _holds_link(folder: str, depth: int = 3) -> bool:
    """Whether a link lies where we would write, which is at most three folders down."""
    try:
        with os.scandir(folder) as entries:
            return any(
                each.is_symlink() or (depth > 1 and _holds_link(each.path, depth - 1)) for each in entries
            )
    except OSError:
        return False


def _user_cache(environment: Mapping[str, str], platform: str = sys.platform) -> str:
    home = os.path.expanduser("~")
    if platform == "win32":
        base = environment.get("LOCALAPPDATA") or os.path.join(home, "AppData", "Local")
    elif platform == "darwin":
        base = os.path.join(home, "Library", "Caches")
    else:
        base = environment.get("XDG_CACHE_HOME") or os.path.join(home, ".cache")
    return os.path.abspath(os.path.join(base, "fingerpost"))
