"""What every source of a bundle offers: a folder on this machine that holds its files."""

from __future__ import annotations


class Source:
    """A plain folder. Git and archive sources keep such a folder in the cache."""

    foreign = False  # its files are a stranger's, so a symlink that leaves it is never followed

    def __init__(self, label: str) -> None:
        self.label = label  # a folder's or an archive's path, or a URL less its credentials

    def folder(self) -> str:
        """Where the files are now. Asked before every scan, so it is cheap unless there is no copy yet."""
        return self.label

    def fetch(self) -> None:
        """Bring the copy up to date from afar, or raise `Failure` and keep the last good copy."""
