"""A field for a secret, with the library that the first argument names."""

import curses
import getpass
import sys

LABEL = "Schlüssel:"


def with_curses(window: curses.window) -> None:
    window.addstr(LABEL + " ")
    window.getstr()


def with_textual() -> None:
    from textual.app import App, ComposeResult
    from textual.widgets import Input

    class Login(App[None]):
        def compose(self) -> ComposeResult:
            field = Input(placeholder=LABEL, password=True)
            field.cursor_blink = False
            yield field

        def on_input_submitted(self) -> None:
            self.exit()

    Login().run()


def with_questionary() -> None:
    import questionary

    questionary.password(LABEL).ask()


{
    "getpass": lambda: getpass.getpass(LABEL + " "),
    "curses": lambda: curses.wrapper(with_curses),
    "textual": with_textual,
    "questionary": with_questionary,
}[sys.argv[1]]()
