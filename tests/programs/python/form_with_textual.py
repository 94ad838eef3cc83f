"""A note with buttons and a list, for the mouse, paste and modern keys, with Textual."""

from textual import events
from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.widgets import Button, Label, OptionList, TextArea


class Form(App[None]):
    CSS = "#top { height: 6; } TextArea { width: 30; } OptionList { height: 6; }"

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield TextArea()
            yield OptionList(*(f"folder {number}" for number in range(1, 30)))
        yield Label("Ready")
        with Horizontal():
            yield Button("Save", id="save")
            yield Button("Quit", id="quit")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "quit":
            self.exit()
        self.query_one(Label).update(f"Saved {self.query_one(TextArea).text!r}")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.query_one(Label).update(f"In {event.option.prompt}")

    def on_key(self, event: events.Key) -> None:
        if "+" in event.key:
            self.query_one(Label).update(f"Pressed {event.key}")


if __name__ == "__main__":
    Form().run()
