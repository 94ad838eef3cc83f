"""Presses the keys of the benchmark `clock-speed` with pytest-textual-snapshot."""

import os
from collections.abc import Callable


def test_keys(snap_compare: Callable[..., bool]) -> None:
    keys = [*"hello", "enter", *"bye", "enter"]
    assert snap_compare(os.environ["TEXTUAL_APP"], press=keys, terminal_size=(80, 24))
