"""A menu in curses. An argument gives the milliseconds after which a read times out."""

import curses
import sys

ITEMS = ["apple", "banana", "cherry"]


def choose(window: curses.window) -> str:
    curses.curs_set(0)
    window.timeout(int(sys.argv[1]) if len(sys.argv) > 1 else -1)
    chosen = 0
    while True:
        window.erase()
        window.box()
        for index, item in enumerate(ITEMS):
            look = curses.A_REVERSE if index == chosen else curses.A_NORMAL
            window.addstr(1 + index, 2, item, look)
        key = window.getch()
        if key == ord("\n"):
            return ITEMS[chosen]
        if key in (curses.KEY_DOWN, curses.KEY_UP):
            chosen = (chosen + (1 if key == curses.KEY_DOWN else -1)) % len(ITEMS)


print("chose", curses.wrapper(choose))
