"""Taking `<url>[#ref][:subdir]` apart. No message here repeats the spec, which may hold a credential."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ontology.errors import UsageError

PROTOCOLS = ("https", "http", "ssh", "git", "file")

_URL = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?:(?P<user>[^/]*)@)?(?P<host>[^/]*)(?P<rest>.*)")
_HOST_NAME = r"(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])"
_HOST_AND_PORT = re.compile(rf"{_HOST_NAME}(?::[0-9]+)?")
_SCP = re.compile(rf"((?:\w[^@:/]*@)?{_HOST_NAME}:(?![^/:]*@)[^:-][^:]*)(?::(.*))?")
_LOCAL = re.compile(r"[A-Za-z]:[/\\]|[^:]*(?:[/\\]|$)")
_PATH = re.compile(r"((?:/?[A-Za-z]:(?=[/\\]))?[^:]*):?(.*)")
_BAD_REF = re.compile(r"^[-+/]|[\s~^?*\[\\]|\.\.|@\{")
_CONTROL = re.compile(r"[\0-\x1f\x7f]")


class GitSpec(NamedTuple):
    url: str  # for git alone
    public_url: str
    ref: str  # empty for the default branch
    subdir: str
    credential: str  # the `user:password` or token taken out of `public_url`

    @property
    def label(self) -> str:
        return "git+" + self.public_url + (self.ref and "#" + self.ref) + (self.subdir and ":" + self.subdir)


def parse(spec: str) -> GitSpec:
    if _CONTROL.search(spec):
        raise _wrong("holds a control character")
    location, _, fragment = spec.partition("#")
    if not location or location[0] == "-":
        raise _wrong("has no URL")
    url, public_url, credential, early_subdir = _parse_location(location)
    ref, _, subdir = fragment.partition(":")
    if _BAD_REF.search(ref):
        raise _wrong("has a ref that is no name of a branch, tag or commit")
    if subdir and early_subdir:
        raise _wrong("names two folders")
    parts = [part for part in re.split(r"[/\\]", subdir or early_subdir) if part not in ("", ".")]
    if any(part == ".." or ":" in part for part in parts):
        raise _wrong("has a folder that is not inside the repository")
    return GitSpec(url, public_url, ref, "/".join(parts), credential)


def _parse_location(location: str) -> tuple[str, str, str, str]:
    """The URL, its public form, its credential and the folder after it."""
    if location.lower().startswith("file://"):
        path, subdir = _split_path(location[len("file://") :])
        return "file://" + path, "file://" + path, "", subdir
    url = _URL.fullmatch(location)
    if url:
        return _parse_url(*url.groups(""))
    if _LOCAL.match(location):
        path, subdir = _split_path(location)
        path = path if ":" in path else os.path.abspath(os.path.expanduser(path))
        return path, path, "", subdir
    scp = _SCP.fullmatch(location)
    if scp is None:
        raise _wrong("has no https, ssh or file URL")
    return scp.group(1), scp.group(1), "", scp.group(2) or ""


def _parse_url(scheme: str, user: str, host: str, rest: str) -> tuple[str, str, str, str]:
    scheme = scheme.lower()
    if scheme not in PROTOCOLS:
        raise _wrong("has no https, ssh or file URL")
    if not _HOST_AND_PORT.fullmatch(host) or user.startswith("-"):
        raise _wrong("has a bad host or port (percent-encode any / or # in a password)")
    path, _, subdir = rest.partition(":")
    # An ssh account is part of the address and has no password there; over https the name may be a token.
    account = user.partition(":")[0] if scheme == "ssh" else ""
    public_url = f"{scheme}://{account and account + '@'}{host}{path.partition('?')[0]}"
    if scheme in ("ssh", "git"):
        return public_url, public_url, "", subdir
    return f"{scheme}://{user and user + '@'}{host}{path}", public_url, user, subdir


def _split_path(text: str) -> tuple[str, str]:
    found = _PATH.fullmatch(text)
    assert found
    return found.group(1), found.group(2)


def _wrong(cause: str) -> UsageError:
    return UsageError(f"the git source {cause}; write it as git+https://host/repo.git[#ref][:subdir]")
