"""A window as a test reads it: text, rows, cells, the cursor and the title."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

# pytest then shows a failure at the test's own line.
__tracebackhide__ = True

Ask = Callable[[Mapping[str, object]], Mapping[str, Any]]


@dataclass(frozen=True)
class Cell:
    """One place of a screen.

    A colour is a name such as "red", a number from 8 to 255, "#rrggbb", or None for the
    terminal's own. Both halves of a wide character have its text.
    """

    text: str = " "
    foreground: str | int | None = None
    background: str | int | None = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False
    blink: bool = False
    reverse: bool = False
    strike: bool = False
    link: str | None = None


class Screen:
    """What a terminal showed at one moment. Columns and rows count from 1.

    `str()` gives the whole frame of a golden, with its styles, for a snapshot.
    """

    def __init__(self, answer: Mapping[str, Any], ask: Ask) -> None:
        self._answer = answer
        self._ask = ask

    @property
    def text(self) -> str:
        """All rows, each ended by a line break, less the blank ones at the bottom."""
        return str(self._answer["text"])

    @property
    def rows(self) -> list[str]:
        """Every row of the window, with no spaces at its end."""
        return list(self._answer["rows"])

    @property
    def cursor(self) -> tuple[int, int] | None:
        """The cursor's column and row, unless it is hidden."""
        return _pair_of(self._answer["cursor"])

    @property
    def title(self) -> str:
        return str(self._answer["title"])

    @property
    def picture(self) -> str:
        """The rows with their numbers, and what is highlighted, in a form that is safe to print."""
        return str(self._answer["picture"])

    def row(self, row: int) -> str:
        return str(self._answer["rows"][self._index_of(row)])

    def cell(self, column: int, row: int) -> Cell:
        if column < 1:
            raise IndexError(f"there is no column {column}: columns count from 1")
        cells = self._answer["cells"][self._index_of(row)]
        return Cell(**cells[column - 1]) if column <= len(cells) else Cell()

    def contains(self, text: str) -> bool:
        """Tell whether `text` stands within one line, even a line that wraps."""
        return any(text in line + " " * len(text) for line in self._answer["lines"])

    def find(self, text: str) -> tuple[int, int] | None:
        """Give the column and the row that a click on `text` would go to, where it stands first."""
        request = {"op": "find", "text": text, "window": self._answer["window"]}
        return _pair_of(self._ask(request)["place"])

    def __contains__(self, text: str) -> bool:
        return self.contains(text)

    def __eq__(self, other: object) -> bool:
        """Two are equal if a golden could not tell them apart."""
        return str(self) == str(other) if isinstance(other, Screen) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return str(self._answer["frame"])

    def __repr__(self) -> str:
        return f"<Screen\n{self}>"

    def _index_of(self, row: int) -> int:
        height = len(self._answer["rows"])
        if not 1 <= row <= height:
            raise IndexError(
                f"there is no row {row}: the rows count from 1 to {height}"
            )
        return row - 1


def _pair_of(place: Mapping[str, int] | None) -> tuple[int, int] | None:
    return None if place is None else (place["column"], place["row"])
