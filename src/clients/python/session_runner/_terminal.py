"""A running program in a test, and all that the test can do with it."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from ._driver import Driver, PathLike, TerminalError
from ._screen import Screen

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._settings import Settings

# pytest then shows a failure at the test's own line.
__tracebackhide__ = True


@dataclass(frozen=True)
class Finished:
    """How a program has ended. `status` is None if it was still waiting, and had to be stopped."""

    status: int | None
    left_broken: list[str]


class Terminal:
    """A program that runs on a terminal until this is closed, or its `with` block ends.

    Each call is one step, as a line of a `.keys` file is, and returns when the program waits
    again. It raises `TerminalError` if the program has crashed or hangs, or a step cannot be done.

    `settings` are keys of session.toml. With a `command` nothing is inherited, and the clock is
    on. Without one, the settings of the root hold, which is the nearest from `cwd` upward.
    """

    def __init__(
        self,
        command: Sequence[PathLike] | None = None,
        *,
        cwd: PathLike | None = None,
        root: PathLike | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        self._driver = Driver(cwd, root)
        self._last_screen: Screen | None = None
        self._finished: Finished | None = None
        try:
            request = {"as_test": True, **settings, "op": "start", "command": command}
            self._start = self._driver.ask(request)
        except BaseException:
            self._driver.close()
            raise

    def press(self, keys: str) -> Self:
        """Do one line of a `.keys` file, such as "<Down*2><Enter>" or '<hover "Save">'."""
        return self._step(op="press", keys=keys)

    def type_text(self, text: str) -> Self:
        """Type `text` key by key. A `<` is itself, and a line break is Enter."""
        return self._step(op="type_text", text=text)

    def paste(self, text: str) -> Self:
        """Paste `text`, in brackets if the program has asked for them."""
        return self._step(op="paste", text=text)

    def burst(self, keys: str) -> Self:
        """Send `keys` so that they arrive in one read. They are written as for `press`."""
        return self._step(op="burst", keys=keys)

    def click(self, text: str) -> Self:
        """Click on the middle of `text`, which must be in the window just once."""
        return self._step(op="click", text=text)

    def click_at(self, column: int, row: int) -> Self:
        """Click on a cell, counting from 1."""
        return self._step(op="click_at", column=column, row=row)

    def wait(self, time: float | timedelta) -> Self:
        """Let so many seconds of the program's time pass, which takes no real time."""
        seconds = time.total_seconds() if isinstance(time, timedelta) else time
        return self._step(op="wait", seconds=seconds)

    def wait_for(self, text: str) -> Self:
        """Go on until the program waits with `text` on its screen."""
        return self._step(op="wait_for", text=text)

    def wait_for_not(self, text: str) -> Self:
        """Go on until the program waits without `text`, which must be on its screen now."""
        return self._step(op="wait_for_not", text=text)

    def wait_for_match(self, pattern: str) -> Self:
        """Go on until the program waits with a match of the pattern, which has Rust's syntax."""
        return self._step(op="wait_for_match", pattern=pattern)

    def wait_for_no_match(self, pattern: str) -> Self:
        """Do what `wait_for_not` does, for a pattern."""
        return self._step(op="wait_for_no_match", pattern=pattern)

    def expect_match(self, pattern: str) -> Self:
        """Fail unless the frame has a match of the pattern."""
        return self._step(op="expect_match", pattern=pattern)

    def expect_no_match(self, pattern: str) -> Self:
        """Fail if the frame has a match of the pattern."""
        return self._step(op="expect_no_match", pattern=pattern)

    def signal(self, name: str) -> Self:
        """Send the program a signal, such as "TERM"."""
        return self._step(op="signal", name=name)

    def signal_service(self, name: str, service: str) -> Self:
        """Send a signal to a service, whose death is then no fault."""
        return self._step(op="signal_service", name=name, service=service)

    def run(self, command: str) -> Self:
        """Run a command of `sh` in the program's folder. It needs the setting `sandbox`."""
        return self._step(op="run", command=command)

    def hangup(self) -> Self:
        """Close the terminal, as when its window is closed. It fails if the program then spins."""
        return self._step(op="hangup")

    @property
    def screen(self) -> Screen:
        """The window as it is now, after the filters. Once the terminal is closed, the last one."""
        if self._driver.is_open or self._last_screen is None:
            answer = self._driver.ask({"op": "look", "frame": True, "cells": True})
            return Screen(answer, self._driver.ask)
        return self._last_screen

    @property
    def home(self) -> Path:
        """The fresh home that was made for the program."""
        return Path(self._start["home"])

    @property
    def sandbox(self) -> Path:
        """The folder in which the program runs. It stays until the terminal is closed."""
        if self._start["sandbox"] is None:
            message = "the program has no sandbox\n  help: start it with sandbox=True"
            raise TerminalError(message, "bad_request")
        return Path(self._start["sandbox"])

    def port(self, service: str) -> int:
        """Give the number that `{port.NAME}` stands for."""
        if service not in self._start["ports"]:
            message = f"no setting has {{port.{service}}}, so there is no such port"
            raise TerminalError(message, "bad_request")
        return int(self._start["ports"][service])

    def save(self, name: str, *, force: bool = False) -> Self:
        """Keep the steps so far as a session, and its golden once a replay has matched."""
        return self._step(op="save", name=name, force=force)

    def finish(self) -> Finished:
        """Tell how the program has ended. One that is still waiting is stopped and closed."""
        if self._finished is None:
            answer = self._driver.ask({"op": "look"})
            self._finished = Finished(answer["status"], answer.get("left_broken", []))
            if answer["state"] == "waiting":
                self.close()
        return self._finished

    def close(self) -> None:
        """End the program and every process that it has started, and remove its folders."""
        if self._driver.is_open:
            try:
                answer = self._driver.ask(
                    {"op": "finish", "frame": True, "cells": True}
                )
                self._last_screen = Screen(answer, self._driver.ask)
            finally:
                self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            return self.close()
        with contextlib.suppress(TerminalError):
            self.close()
        # The test's own assertion has failed, and says nothing of the screen.
        if isinstance(error, AssertionError) and self._last_screen is not None:
            note = f"the screen:\n{self._last_screen.picture.rstrip()}"
            if sys.version_info >= (3, 11):
                error.add_note(note)
            else:
                print(note, file=sys.stderr)

    def _step(self, **request: object) -> Self:
        self._driver.ask(request)
        return self
