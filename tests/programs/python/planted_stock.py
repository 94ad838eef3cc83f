"""A stock book with three tabs, with curses. It is correct, unless the argument names a fault."""

import ctypes
import curses
import locale
import os
import sys
from contextlib import suppress

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
TABS = ["Stock", "Totals", "Export"]
HELP = ["n new  e edit  x remove  s search", "r recount", "w write"]
PAGE = 4


class Book:
    def __init__(self, window: "curses.window") -> None:
        self.window = window
        self.items = [
            (name, 3 * len(name))
            for name in ["bolts", "nails", "hinges", "glue", "rope", "wire"]
        ]
        self.tab = 0
        self.chosen = 0
        self.status = ""

    def put(self, row: int, text: str, style: int = 0) -> None:
        if FAULT == "draw-past-bottom" and row < len(self.items):
            self.window.move(row, 0)
        with suppress(curses.error):
            self.window.addnstr(row, 0, text, self.window.getmaxyx()[1] - 1, style)

    def draw(self, last_row: str) -> None:
        self.window.erase()
        self.put(
            0, " | ".join(f"[{it}]" if it == TABS[self.tab] else it for it in TABS)
        )
        if self.tab == 0:
            first = self.chosen // PAGE * PAGE
            for row, (name, amount) in enumerate(self.items[first : first + PAGE]):
                self.put(
                    2 + row,
                    f"{name:12}{amount}",
                    curses.A_REVERSE * (first + row == self.chosen),
                )
        elif self.tab == 1:
            count = (
                len(self.items)
                if FAULT == "average-of-none"
                else max(len(self.items), 1)
            )
            self.put(
                2, f"Average amount: {sum(amount for _, amount in self.items) // count}"
            )
        else:
            self.put(2, "Labels are written in batches.")
        self.put(7, self.status)
        self.put(8, last_row)

    def read_key(self, last_row: str) -> int | str:
        self.draw(last_row)
        return self.window.get_wch()

    def ask(self, question: str) -> str | None:
        text = ""
        while True:
            key = self.read_key(f"{question} {text}")
            if key == "\x03" and FAULT == "ctrl-c-in-question":
                os._exit(130)
            if key in ("\x1b", "\x03", "\n"):
                return text if key == "\n" else None
            if key in (curses.KEY_BACKSPACE, "\x7f"):
                text = text[:-1]
            elif isinstance(key, str) and key.isprintable():
                text += key

    def ask_number(self, question: str) -> int | None:
        text = self.ask(question)
        if text is None or not (text.isdecimal() or FAULT == "amount-is-no-number"):
            return None
        return int(text[:9])

    def search(self) -> None:
        wanted = self.ask("Search for:") or ""
        found = [at for at, (name, _) in enumerate(self.items) if wanted in name]
        while FAULT == "search-wraps-for-ever" and not found:
            self.chosen = (self.chosen + 1) % PAGE
        self.chosen, self.status = (
            (found[0], "") if found else (self.chosen, "Nothing matches.")
        )

    def write(self) -> None:
        batch = self.ask_number("Batch size:")
        if batch is not None:
            while FAULT == "batches-of-none" and batch == 0:
                print("label " * 1000)
            self.status = f"Wrote {len(self.items)} labels."

    def in_stock(self, key: int | str) -> None:
        moves: dict[int | str, int] = {
            curses.KEY_DOWN: 1,
            curses.KEY_UP: -1,
            curses.KEY_NPAGE: PAGE,
            curses.KEY_PPAGE: -PAGE,
        }
        self.chosen += moves.get(key, 0)
        if key == "n" and (name := self.ask("Name:")):
            if FAULT == "long-name" and len(name) > 64:
                ctypes.string_at(0)
            self.items.append((name, 0))
        elif (
            key == "e"
            and self.items
            and (amount := self.ask_number("Amount:")) is not None
        ):
            self.items[self.chosen] = (self.items[self.chosen][0], amount)
        elif key == "x" and self.items:
            del self.items[self.chosen]
        elif key == "s":
            self.search()
        if not (FAULT == "page-past-the-end" and key == curses.KEY_NPAGE):
            self.chosen = max(0, min(self.chosen, len(self.items) - 1))

    def run(self) -> None:
        curses.raw()
        while (key := self.read_key(f"{HELP[self.tab]}  tab next  q quit")) not in (
            "q",
            "\x03",
        ):
            self.status = ""
            if key == "\t":
                self.tab = (self.tab + 1) % len(TABS)
            elif self.tab == 0:
                self.in_stock(key)
            elif (self.tab, key) == (1, "r"):
                amounts = [
                    amount
                    for _, amount in self.items
                    if amount or FAULT == "share-of-zero"
                ]
                self.status = (
                    f"Spread: {max(amounts, default=0) // min(amounts, default=1)}"
                )
            elif (self.tab, key) == (2, "w"):
                self.write()


if __name__ == "__main__":
    locale.setlocale(locale.LC_ALL, "")
    curses.wrapper(lambda window: Book(window).run())
