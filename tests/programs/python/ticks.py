"""Counts ticks of 250 ms and keys, with curses."""

import curses


def main(window: curses.window) -> None:
    window.timeout(250)
    keys = 0
    while (key := window.getch()) != ord("q"):
        keys += key != -1
        window.addstr(0, 0, f"{keys} keys")


curses.wrapper(main)
