"""Drives a terminal program from a test. Each call returns when the program waits again."""

from ._driver import TerminalError, TerminalWarning
from ._screen import Cell, Screen
from ._terminal import Finished, Terminal

__all__ = ["Cell", "Finished", "Screen", "Terminal", "TerminalError", "TerminalWarning"]
