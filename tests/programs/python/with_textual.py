"""A clock, a blinking field and a worker that takes 800 ms, with Textual."""

import time

from textual import work
from textual.app import App, ComposeResult
from textual.widgets import Header, Input, Label


class Sender(App[None]):
    def compose(self) -> ComposeResult:
        yield Header(show_clock=True)
        yield Input(placeholder="message")
        yield Label("ready")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.query_one(Label).update("sending")
        self.send(event.value)
        event.input.clear()

    @work(thread=True)
    def send(self, text: str) -> None:
        time.sleep(0.8)
        self.call_from_thread(self.query_one(Label).update, f"sent {text}")


if __name__ == "__main__":
    Sender().run()
