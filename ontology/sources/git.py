"""A bundle in a git repository, served from a checkout of one commit in the cache.

Each new commit is fetched at depth one into a new repository, which is dropped once the files are out. So no
state of git's outlives a fetch: there is no lock to go stale, no URL on disk and no history to diverge.
"""

from __future__ import annotations

import os
import re

from ontology.errors import UsageError
from ontology.sources.copies import Copies
from ontology.sources.git_spec import parse
from ontology.sources.source import Source

# A remote that is there lists its refs in a moment; a large repository may take minutes to arrive.
ASK_SECONDS = 30.0
DOWNLOAD_SECONDS = 300.0

_COMMIT = re.compile(r"[0-9a-f]{4,64}")
_SHA1_CHARS, _SHA256_CHARS = 40, 64
_NAME_CHARS = 16
# Overrides the repository's own attributes: files come out as committed, and no filter program runs.
_ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n"


class GitSource(Source):
    foreign = True

    def __init__(self, spec: str, cache_dir: str) -> None:
        self._spec = parse(spec)
        super().__init__(self._spec.label)
        self._copies = Copies(cache_dir, self.label)

    def folder(self) -> str:
        name = self._copies.current()
        if name is None:
            with self._copies.workspace() as work:
                name = self._copies.current() or self._update(work)
        return self._subdir_in(self._copies.path(name))

    def fetch(self) -> None:
        with self._copies.workspace() as work:
            self._update(work)

    def _update(self, work: str) -> str:
        """The name of the copy that holds what the ref now points to."""
        full_ref, commit = self._resolve(work)
        current = self._copies.current()
        if current and current.startswith(commit[:_NAME_CHARS]):
            return current
        self._create_repository(work, commit)
        commit = self._download_ref(work, full_ref) if full_ref else self._download_commit(work, commit)
        tree = os.path.join(work, "tree")
        os.mkdir(tree)
        self._git(work, "--work-tree", tree, "read-tree", "--reset", "-u", commit)
        self._subdir_in(tree)
        self._copies.publish(commit[:_NAME_CHARS], tree)
        return commit[:_NAME_CHARS]

    def _resolve(self, work: str) -> tuple[str, str]:
        """The ref's full name, which a commit lacks, and its commit. A branch wins over a tag."""
        ref = self._spec.ref or "HEAD"
        is_hex = _COMMIT.fullmatch(ref.lower())
        if is_hex and len(ref) in (_SHA1_CHARS, _SHA256_CHARS):
            return "", ref.lower()
        listing = self._git(work, "ls-remote", "--", self._spec.url, ref, ref + "^{}", seconds=ASK_SECONDS)
        commits = {name: commit for commit, name in re.findall(r"(?m)^([0-9a-f]+)\t(.+)$", listing)}
        for name in (ref, "refs/heads/" + ref, "refs/tags/" + ref, "refs/" + ref):
            if name in commits:
                return name, commits.get(name + "^{}", commits[name])
        if is_hex:
            return "", ref.lower()
        raise self._no_such_ref()

    def _create_repository(self, work: str, commit: str) -> None:
        hashing = ["--object-format=sha256"] if len(commit) == _SHA256_CHARS else []
        self._git(work, "init", "--quiet", "--bare", "--template=", *hashing)
        info = os.path.join(work, "repo", "info")
        os.makedirs(info, exist_ok=True)
        with open(os.path.join(info, "attributes"), "w", encoding="ascii") as attributes:
            attributes.write(_ATTRIBUTES)

    def _download_ref(self, work: str, full_ref: str) -> str:
        from ontology.sources.git_command import GitRefusal

        refspec = f"+{full_ref}:refs/served"
        try:
            self._download(work, [refspec], shallow=True)
        except GitRefusal as refusal:
            if "does not support shallow" not in str(refusal):
                raise
            self._download(work, [refspec], shallow=False)
        return self._commit_of(work, "refs/served")

    def _download_commit(self, work: str, commit: str) -> str:
        """An abbreviated commit, or one that the server will not send alone, is sought in the history."""
        from ontology.sources.git_command import GitRefusal

        try:
            self._download(work, [commit], shallow=True)
        except GitRefusal:
            self._download(work, ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], shallow=False)
        return self._commit_of(work, commit)

    def _download(self, work: str, refspecs: list[str], shallow: bool) -> None:
        depth = ["--depth=1"] if shallow else []
        self._git(work, "fetch", "--quiet", "--no-tags", *depth, "--", self._spec.url, *refspecs)

    def _commit_of(self, work: str, revision: str) -> str:
        from ontology.sources.git_command import GitRefusal

        try:
            return self._git(work, "rev-parse", "--verify", revision + "^{commit}").strip()
        except GitRefusal:
            raise self._no_such_ref() from None

    def _git(self, work: str, *arguments: str, seconds: float | None = None) -> str:
        from ontology.sources.git_command import run

        return run(self._spec, work, list(arguments), seconds or DOWNLOAD_SECONDS)

    def _subdir_in(self, tree: str) -> str:
        if not self._spec.subdir:
            return tree
        root = os.path.realpath(tree)
        folder = os.path.realpath(os.path.join(root, self._spec.subdir))
        if not (folder + os.sep).startswith(root + os.sep):
            raise UsageError(f"{self.label}: that folder is a link that leaves the repository; name another")
        if not os.path.isdir(folder):
            raise UsageError(
                f"{self.label}: the repository has no folder {self._spec.subdir!r}; check the name"
            )
        return folder

    def _no_such_ref(self) -> UsageError:
        if not self._spec.ref:
            return UsageError(f"{self.label}: the repository has no default branch; name one with #branch")
        return UsageError(
            f"{self.label}: there is no branch, tag or commit {self._spec.ref!r}; check the name"
        )
