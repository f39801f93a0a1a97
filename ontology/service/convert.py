"""The `openapi` command: reads a spec, and writes its bundle around anything that a person wrote."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any, Mapping

from ontology.errors import Failure, UsageError
from ontology.openapi import Bundle, bundle_of
from ontology.printing.tables import count
from ontology.syntax.encoding import decode
from ontology.syntax.yaml import YamlError, load

SPEC_BYTES = 50 * 1024 * 1024
# The digest of each file as it was generated. A file that no longer matches has become a person's.
MANIFEST = ".fingerpost-openapi.json"
_GENERATED_PATH = r"(?:[^./\\:\x00]+/)?[^./\\:\x00]+\.md"
_MOST_LISTED = 20


def convert(spec_path: str, out: str) -> str:
    """Returns the report to print."""
    document = _parse(spec_path, _read(spec_path))
    try:
        bundle = bundle_of(document)
    except Failure as failure:
        raise Failure(f"{spec_path} cannot be converted: {failure}") from None
    root = Path(os.path.expanduser(out))
    if root.exists() and not root.is_dir():
        raise UsageError(f"{out} is a file; name a folder for the bundle")
    try:
        outcomes = _update(root, bundle.files)
    except OSError as error:
        raise Failure(f"{error.filename or out} cannot be written: {error.strerror}") from None
    return _report(bundle, out, outcomes)


def _read(path: str) -> bytes:
    if re.match(r"(?i)https?://", path):
        raise UsageError("a spec is not fetched from a URL; download it and give the file")
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(SPEC_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}; give a JSON or YAML spec") from None
    if len(data) > SPEC_BYTES:
        raise Failure(f"{path} is over the limit of {SPEC_BYTES >> 20} MB for a spec; split it")
    return data


def _parse(path: str, data: bytes) -> Any:
    text, fault = decode(data), ""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text, strict=False)
        except RecursionError:
            raise Failure(f"{path} is nested too deeply to read") from None
        except ValueError as error:
            fault = f"JSON: {error}"  # YAML may still read it: it allows comments and trailing commas
    try:
        return load(text)
    except YamlError as error:
        raise Failure(f"{path} is not valid {fault or f'YAML: {error}'}") from None


def _update(root: Path, files: Mapping[str, str]) -> dict[str, str]:
    """What became of each file: added, updated, unchanged, removed or kept."""
    root.mkdir(parents=True, exist_ok=True)
    before = _manifest(root)
    after, outcomes = {}, {}
    for name in sorted({*before, *files}):
        data = files[name].encode() if name in files else None
        outcome = _apply(root, name, data, before.get(name))
        if outcome:
            outcomes[name] = outcome
        if data is not None and outcome != "kept":
            after[name] = _digest(data)
        elif outcome == "kept" and name in before:
            after[name] = before[name]  # so that undoing the edit hands the file back
    _write(root / MANIFEST, (json.dumps({"files": after}, indent=1) + "\n").encode())
    return outcomes


def _apply(root: Path, name: str, data: bytes | None, generated: str | None) -> str:
    path = root / name
    folder = None if path.parent == root else path.parent
    blocked = folder is not None and (folder.is_symlink() or folder.is_file())
    if blocked or path.is_symlink() or (path.exists() and not path.is_file()):
        return "kept"
    found = _digest(path.read_bytes()) if path.exists() else None
    if data is not None and found == _digest(data):
        return "unchanged"
    if found not in (None, generated):
        return "kept"
    if data is not None:
        path.parent.mkdir(exist_ok=True)
        _write(path, data)
        return "updated" if found else "added"
    if not found:
        return ""
    path.unlink()
    if folder:
        with contextlib.suppress(OSError):  # it still holds something
            folder.rmdir()
    return "removed"


def _manifest(root: Path) -> dict[str, str]:
    """A lost or damaged manifest claims nothing, and none can claim a file outside the bundle."""
    try:
        files = json.loads((root / MANIFEST).read_bytes())["files"]
        return {name: str(digest) for name, digest in files.items() if re.fullmatch(_GENERATED_PATH, name)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _digest(data: bytes) -> str:
    """Blind to line ends, which git changes on Windows."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _write(path: Path, data: bytes) -> None:
    """In one step: half a file would pass for a person's edit, and a running server could read it."""
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        os.replace(partial, path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _report(bundle: Bundle, out: str, outcomes: Mapping[str, str]) -> str:
    tally = [
        (list(outcomes.values()).count(each), each) for each in ("added", "updated", "removed", "unchanged")
    ]
    kept = [name for name, outcome in outcomes.items() if outcome == "kept"]
    rows = [
        f"{bundle.title}: {count(bundle.operations, 'operation')} in {count(bundle.folders, 'folder')}",
        f"Files in {out}: "
        + (", ".join(f"{count} {outcome}" for count, outcome in tally if count) or "no change"),
        *_section(
            "Kept as they are, since a person wrote or edited them (delete one to regenerate it):", kept
        ),
        *_section("Warnings:", bundle.problems),
        "",
        "To call the API, serve the folder with --bundle and set:",
        *(f"  {row}" for row in bundle.settings),
    ]
    return "\n".join(rows)


def _section(heading: str, items: list[str]) -> list[str]:
    more = [f"and {len(items) - _MOST_LISTED} more"] * (len(items) > _MOST_LISTED)
    return ["", heading, *(f"  {item}" for item in [*items[:_MOST_LISTED], *more])] if items else []
