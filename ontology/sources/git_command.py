"""Running `git` unattended: no prompt, no share in our streams or surroundings, and an end in time."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import re
import signal
import subprocess
import sys
import tempfile
from urllib.parse import unquote

from ontology.errors import Unavailable
from ontology.sources.git_spec import PROTOCOLS, GitSpec

# The variables that say how to reach a remote. Git's others point it at some repository, or make it trace.
_INHERITED = re.compile(
    r"(?!GIT_)|GIT_(?:SSH|SSL_|PROXY_|HTTP_|EXEC_PATH|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))"
)
_UNATTENDED = {
    "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    # Unlike BatchMode, this leaves the user's own ssh command in force.
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "force",
    "LC_ALL": "C",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.longpaths=true",
    "credential.interactive=false",
    "submodule.recurse=false",
    "fetch.recurseSubmodules=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[^\s']+")
_NOISE = re.compile(r"(?i)hint:|warning:|cloning |from ")
_STDERR_BYTES = 64 * 1024
_REASON_CHARS = 300
# A shorter secret is hidden only where it stands as a word, or it would blot out pieces of every other.
_SHORT_SECRET_CHARS = 8


class GitRefusal(Unavailable):
    """Git ran to its end and reported a failure."""


def run(spec: GitSpec, work: str, arguments: list[str], seconds: float) -> str:
    """What a git command prints when run on the repository `work/repo`."""
    # A credential helper would write a password from the URL to disk.
    settings = _SETTINGS + (("credential.helper=",) if ":" in spec.credential else ())
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.match(name)}
    environment = {**inherited, **_UNATTENDED, "GIT_DIR": os.path.join(work, "repo")}
    # Files and not pipes, which a lingering ssh master would hold open.
    with tempfile.TemporaryFile(dir=work) as stdout, tempfile.TemporaryFile(dir=work) as stderr:
        try:
            status = _wait(_start(command, work, environment, stdout.fileno(), stderr.fileno()), seconds)
        except FileNotFoundError:
            raise Unavailable(f"cannot fetch {spec.label}: git is not on the PATH; install it") from None
        except subprocess.TimeoutExpired:
            cause = f"git timed out after {seconds:g} seconds; check the network"
            raise Unavailable(f"cannot fetch {spec.label}: {cause}") from None
        if status != 0:
            stderr.seek(0)
            reason = _reason(stderr.read(_STDERR_BYTES).decode("utf-8", "replace"), spec)
            raise GitRefusal(
                f"cannot fetch {spec.label}: {reason}; check the URL, the network and your access"
            )
        stdout.seek(0)
        return stdout.read().decode("utf-8", "replace")


def _start(
    command: list[str], work: str, environment: dict[str, str], stdout: int, stderr: int
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        cwd=work,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        start_new_session=sys.platform != "win32",  # no terminal to prompt on, and one group to end
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _wait(process: subprocess.Popen[bytes], seconds: float) -> int:
    end = functools.partial(_end_tree, process)
    atexit.register(end)  # the server may exit while a background thread waits here
    try:
        return process.wait(seconds)
    finally:
        atexit.unregister(end)
        end()


def _end_tree(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _reason(stderr: str, spec: GitSpec) -> str:
    """Git's own account up to its first fatal line, on one line and without credentials."""
    lines = []
    for line in _without_secrets(stderr, spec).splitlines():
        if not _NOISE.match(line):
            lines.append(re.sub(r"^(?:fatal|error): ", "", line))
        if line.startswith("fatal:"):
            break
    printable = "".join(char if char.isprintable() else " " for char in " ".join(lines))
    return " ".join(printable.split())[-_REASON_CHARS:].rstrip(".") or "git failed"


def _without_secrets(text: str, spec: GitSpec) -> str:
    text = _URL_SECRETS.sub("", text)
    parts = {form for part in spec.credential.split(":", 1) for form in (part, unquote(part)) if form}
    for secret in sorted(parts, key=len, reverse=True):
        edge = r"\b" if len(secret) < _SHORT_SECRET_CHARS and secret.isalnum() else ""
        text = re.sub(edge + re.escape(secret) + edge, "***", text)
    return text
