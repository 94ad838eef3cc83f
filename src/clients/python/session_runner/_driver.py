"""One process of `session-runner drive`, and the errors that its answers become."""

from __future__ import annotations

import contextlib
import functools
import importlib.metadata
import json
import os
import subprocess
import sys
import threading
import warnings
import weakref
from collections.abc import Mapping
from typing import IO, Any, Union, cast

from ._screen import Screen

# pytest then shows a failure at the test's own line.
__tracebackhide__ = True

Answer = dict[str, Any]
PathLike = Union[str, "os.PathLike[str]"]

_encode = json.JSONEncoder(default=os.fspath).encode
_SECONDS_TO_END = 10


class TerminalError(Exception):
    """A call has failed. `code` is the protocol's, and `screen` is the window at that moment."""

    def __init__(
        self, message: str, code: str = "refused", screen: Screen | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.screen = screen


class TerminalWarning(UserWarning):
    """The runner has noticed something that fails no test, such as a terminal left broken."""


class Driver:
    def __init__(
        self, cwd: PathLike | None = None, root: PathLike | None = None
    ) -> None:
        in_root = [] if root is None else ["--root", os.path.abspath(root)]
        # In a session of its own, it outlives a Ctrl-C for long enough to clean up.
        process = subprocess.Popen(
            [_binary(), "drive", *in_root, "--"],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], process.stdin)
        self._answers = cast(IO[bytes], process.stdout)
        self._lock = threading.Lock()
        self._ending = weakref.finalize(self, _end, process, os.getpid())

    @property
    def is_open(self) -> bool:
        return self._ending.alive

    def ask(self, request: Mapping[str, object]) -> Answer:
        """Give the answer if it is ok, and raise it otherwise."""
        answer: Answer = json.loads(self._exchange(_encode(request).encode() + b"\n"))
        for warning in answer["warnings"]:
            warnings.warn(warning, TerminalWarning, stacklevel=_depth_of_the_user())
        if not answer["ok"]:
            raise _error_of(answer, self)
        return answer

    def close(self) -> None:
        """Return when the program and its folders have gone."""
        self._ending()

    def _exchange(self, request: bytes) -> str:
        with self._lock:
            if not self.is_open:
                raise TerminalError("the terminal has been closed", "bad_request")
            answer = b""
            try:
                with contextlib.suppress(BrokenPipeError):
                    self._requests.write(request)
                    self._requests.flush()
                    answer = self._answers.readline()
            finally:
                # After a Ctrl-C or a timeout, the next call would get the answer to this one.
                if not answer.endswith(b"\n"):
                    self.close()
            if not self.is_open:
                raise TerminalError("session-runner has ended without an answer")
            return answer.decode()


def _error_of(answer: Answer, driver: Driver) -> TerminalError:
    error = answer["error"]
    screen = Screen(answer, driver.ask) if "frame" in answer else None
    parts = [error["message"], error["help"] and f"  help: {error['help']}"]
    parts += [] if screen is None else [f"the screen:\n{screen.picture}"]
    return TerminalError("\n".join(filter(None, parts)).rstrip(), error["code"], screen)


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    for stream in filter(None, [process.stdin, process.stdout]):
        with contextlib.suppress(BrokenPipeError):
            stream.close()
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@functools.cache
def _binary() -> str:
    """Find the binary of this very package, whose folder need not be on PATH."""
    if given := os.environ.get("SESSION_RUNNER_BINARY"):
        return given
    files = importlib.metadata.files("session-runner") or []
    installed = (str(file.locate()) for file in files if file.name == "session-runner")
    return next(filter(os.path.isfile, installed), "session-runner")


def _depth_of_the_user() -> int:
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, depth = frame.f_back, depth + 1
    return depth
