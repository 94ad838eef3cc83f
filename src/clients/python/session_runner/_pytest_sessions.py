"""Has pytest collect each session of a root as a test. The runner says which files those are."""

from __future__ import annotations

import fnmatch
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ._driver import Driver, TerminalError

_SESSIONS = "sessions"
_SETTINGS = "session.toml"
_SUFFIXES = (".in", ".keys")
_ORPHANS = "no-orphaned-goldens"

_ROOTS = pytest.StashKey[dict[Path, "Root | None"]]()


class Root:
    """A folder whose sessions/ has a session.toml. Any other folder of that name is not ours."""

    def __init__(self, path: Path, settings: Path) -> None:
        self.path = path
        # The check for orphans is collected as a test of this file.
        self.settings = settings

    @functools.cached_property
    def driver(self) -> Driver:
        return Driver(root=self.path)

    @functools.cached_property
    def sessions(self) -> dict[Path, dict[str, Any]] | TerminalError:
        try:
            listed = self.driver.ask({"op": "list"})["sessions"]
        except TerminalError as error:
            return error
        return {self.path / session["file"]: session for session in listed}

    def takes(self, file: Path) -> bool:
        """Tell whether the file has a test. A mistake in the settings fails each that may."""
        if isinstance(self.sessions, TerminalError):
            return True
        return file in self.sessions or (file == self.settings and bool(self.sessions))


class SessionFile(pytest.File):
    def __init__(self, *, root: Root, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.root = root

    def collect(self) -> Iterator[pytest.Item]:
        sessions = self.root.sessions
        listed = (
            {} if isinstance(sessions, TerminalError) else sessions.get(self.path, {})
        )
        name = (
            _ORPHANS
            if self.path == self.root.settings
            else listed.get("name", self.path.stem)
        )
        item = SessionItem.from_parent(
            self, name=name, root=self.root, checked=listed.get("name")
        )
        if listed.get("skip") is not None:
            item.add_marker(pytest.mark.skip(reason=listed["skip"]))
        yield item


class SessionItem(pytest.Item):
    def __init__(self, *, root: Root, checked: str | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.root = root
        self.checked = checked

    def runtest(self) -> None:
        if isinstance(self.root.sessions, TerminalError):
            raise self.root.sessions
        if not self.root.driver.is_open:
            del self.root.driver
        run = os.environ.get("PYTEST_XDIST_TESTRUNUID")
        self.root.driver.ask({"op": "check", "name": self.checked, "run": run})

    def repr_failure(
        self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None
    ) -> Any:
        if isinstance(excinfo.value, TerminalError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> pytest.Collector | None:
    if file_path.name == _SETTINGS or file_path.suffix.lower() in _SUFFIXES:
        for root in _roots_above(file_path, parent.config):
            if root.takes(file_path):
                return SessionFile.from_parent(parent, path=file_path, root=root)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Enter a folder of sessions whose name pytest passes over, such as sessions/build/."""
    patterns = config.getini("norecursedirs")
    if not any(fnmatch.fnmatch(collection_path.name, pattern) for pattern in patterns):
        return None
    if collection_path in [
        Path(path).absolute() for path in config.getoption("ignore") or []
    ]:
        return None
    for root in _roots_above(collection_path, config):
        files = {} if isinstance(root.sessions, TerminalError) else root.sessions
        if any(collection_path in file.parents for file in files):
            return False
    return None


def pytest_unconfigure(config: pytest.Config) -> None:
    for root in filter(None, config.stash.get(_ROOTS, {}).values()):
        if "driver" in vars(root):
            root.driver.close()


def _roots_above(path: Path, config: pytest.Config) -> Iterator[Root]:
    known = config.stash.setdefault(_ROOTS, {})
    for folder in path.parents:
        if folder.name == _SESSIONS:
            if folder not in known:
                known[folder] = _root_with(folder, config)
            if root := known[folder]:
                yield root


def _root_with(sessions: Path, config: pytest.Config) -> Root | None:
    # A project may itself lie in some folder of that name, which could be huge.
    if sessions in config.rootpath.parents and not (sessions / _SETTINGS).is_file():
        return None
    settings = min(
        sessions.rglob(_SETTINGS), key=lambda it: (len(it.parts), it), default=None
    )
    return None if settings is None else Root(sessions.parent, settings)
