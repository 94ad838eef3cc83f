"""The `terminal` fixture of pytest, and the screen in the report of a failed test."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import pytest

from ._driver import PathLike, TerminalError
from ._screen import Screen
from ._terminal import Terminal

__tracebackhide__ = True

_TERMINALS = pytest.StashKey[list[Terminal]]()


@pytest.fixture
def terminal(request: pytest.FixtureRequest) -> Iterator[Callable[..., Terminal]]:
    """Start programs as `Terminal` does, and close them when the test ends.

    Where no program is named, the root is the nearest one above the test's file.
    """
    started: list[Terminal] = request.node.stash.setdefault(_TERMINALS, [])
    with contextlib.ExitStack() as closing:

        def start(
            command: Sequence[PathLike] | None = None, **settings: Any
        ) -> Terminal:
            if command is None:
                settings.setdefault("cwd", request.path.parent)
            started.append(closing.enter_context(Terminal(command, **settings)))
            return started[-1]

        yield start


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    has_screen = call.excinfo is not None and call.excinfo.errisinstance(TerminalError)
    if report.failed and not has_screen:
        for app in item.stash.get(_TERMINALS, []):
            report.sections.append(("the screen", _picture_of(app)))


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    if op in ("in", "not in") and isinstance(right, Screen):
        return [f"{left!r} {op} the screen", *right.picture.splitlines()]
    return None


def _picture_of(app: Terminal) -> str:
    try:
        return app.screen.picture
    except TerminalError as error:
        return str(error)
