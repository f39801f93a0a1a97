"""Turn what `--bundle` was given into sources, by the prefix of their ids."""

from __future__ import annotations

import os
import re
from typing import Sequence

import ontology
from ontology.errors import UsageError
from ontology.sources.source import Source

SAMPLES = os.path.join(os.path.dirname(os.path.abspath(ontology.__file__)), "samples")
DEFAULT_SAMPLE = os.path.join(SAMPLES, "okf-sample")
_SAMPLE_NAMES = ("sample/okf-sample", "sample/petstore-api")
_ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")


def named(spec: str) -> tuple[str, str]:
    """`NAME=SOURCE` as its two halves; the name is empty where there is none."""
    match = re.fullmatch(r"(\w[\w.-]*)=(.*)", spec, re.DOTALL)
    return (match[1], match[2]) if match and not os.path.exists(spec) else ("", spec)


def sources(specs: Sequence[str], cache_dir: str) -> dict[str, Source]:
    found: dict[str, Source] = {}
    for name, spec in map(named, specs or [DEFAULT_SAMPLE]):
        if not name and len(specs) > 1:
            raise UsageError("Several bundles need a name each: --bundle docs=SOURCE --bundle api=SOURCE")
        prefix = name + "/" if name else ""
        if prefix in found:
            raise UsageError(f"Two bundles are named {name}; give each a name of its own")
        found[prefix] = _source(spec, cache_dir)
    return found


def _source(spec: str, cache_dir: str) -> Source:
    if spec.startswith("git+"):
        from ontology.sources.git import GitSource

        return GitSource(spec[len("git+") :], cache_dir)
    path = locate(spec)
    if os.path.isdir(path):
        return Source(path)
    if not path.lower().endswith(_ARCHIVES):
        raise UsageError(f"The bundle {path} is a file; give its folder, a .zip or .tar.gz, or git+URL")
    from ontology.sources.archive import ArchiveSource

    return ArchiveSource(path, cache_dir)


def locate(spec: str) -> str:
    """A client may start us in a subfolder, so a relative path is also tried upward, to the repository's root."""
    if re.match(r"\w{2,}://|\w+@[\w.-]+:", spec):
        raise UsageError(
            "A bundle cannot be a bare URL; write git+URL for a repository, or --api URL for a server"
        )
    if not spec.strip():
        raise UsageError("The bundle is an empty string; give a folder, a .zip or .tar.gz, or git+URL")
    for folder in _up_to_repository(os.getcwd()):
        path = os.path.abspath(os.path.join(folder, os.path.expanduser(spec)))
        if os.path.exists(path):
            return path
    if os.path.normpath(spec).replace("\\", "/") in _SAMPLE_NAMES:
        return os.path.join(SAMPLES, os.path.basename(os.path.normpath(spec)))
    raise UsageError(
        f"The bundle {spec} does not exist (looked from {os.getcwd()}); check --bundle or KNOWLEDGE_BUNDLE_SOURCE"
    )


def _up_to_repository(start: str) -> list[str]:
    folders = [start]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        if os.path.dirname(folders[-1]) == folders[-1]:
            return [start]
        folders.append(os.path.dirname(folders[-1]))
    return folders
