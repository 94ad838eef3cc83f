"""Notes that load and save slowly, with Textual. The argument may name one of its faults of timing."""

import asyncio
import sys
from typing import ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.events import Resize
from textual.widgets import Footer, Input, Label, Static

FAULT = "".join(sys.argv[1:])
TITLES = ["agenda", "budget", "chores", "diary", "essay", "films", "garden", "holiday"]


class Notes(App[None]):
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        ("up", "move(-1)", "Up"),
        ("down", "move(1)", "Down"),
        ("p", "preview", "Preview"),
        ("s", "save", "Save"),
        ("r", "reload", "Reload"),
        ("d", "delete", "Delete"),
        ("u", "undo", "Undo"),
        ("slash", "filter", "Filter"),
        ("q", "quit", "Quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.notes, self.chosen, self.wanted = list(TITLES), 0, ""
        self.stage = ""
        self.deleted: str | None = None

    def compose(self) -> ComposeResult:
        yield Static(id="list", markup=False)
        yield Label(id="status", markup=False)
        yield Input(placeholder="Filter", disabled=True)
        yield Footer()

    def on_mount(self) -> None:
        self.show("Ready")

    def shown(self) -> list[str]:
        return [note for note in self.notes if self.wanted in note]

    def show(self, status: str) -> None:
        if FAULT != "preview-below-filter" or not self.wanted:
            self.chosen = max(0, min(self.chosen, len(self.shown()) - 1))
        marks = [">" if row == self.chosen else " " for row in range(len(self.notes))]
        rows = [f"{mark} {note}" for mark, note in zip(marks, self.shown())]
        self.query_one("#list", Static).update("\n".join(rows))
        self.query_one("#status", Label).update(status)

    def fail_if(self, fault: str, stage: str) -> None:
        if (FAULT, self.stage) == (fault, stage):
            raise RuntimeError(fault)

    def on_resize(self, _: Resize) -> None:
        if (FAULT, self.stage) == ("resize-while-loading", "loading"):
            self.show("Loaded NaN notes")

    def action_move(self, rows: int) -> None:
        self.fail_if("move-while-loading", "loading")
        self.chosen = max(0, min(self.chosen + rows, len(self.shown()) - 1))
        self.show("")

    def action_preview(self) -> None:
        if self.shown():
            self.show(f"Preview of {self.shown()[self.chosen]}")

    def action_save(self) -> None:
        self.fail_if("save-while-renaming", "renaming")
        if not self.stage:
            self.go_through({"writing": 0.45, "renaming": 0.06}, "Saved")

    def action_reload(self) -> None:
        if not self.stage:
            self.notes = list(TITLES)
            self.go_through({"loading": 0.08}, "Loaded")

    def action_delete(self) -> None:
        self.fail_if("delete-while-writing", "writing")
        if not self.stage and self.chosen < len(self.shown()):
            self.deleted = self.shown()[self.chosen]
            self.notes.remove(self.deleted)
            self.go_through({"undoable": 0.8, "purging": 0.05}, "Deleted")

    def action_undo(self) -> None:
        self.fail_if("undo-while-purging", "purging")
        if self.stage == "undoable" and self.deleted:
            self.notes.append(self.deleted)
            self.deleted = None
            self.show("Restored")

    def action_filter(self) -> None:
        field = self.query_one(Input)
        field.disabled, field.value = False, ""
        field.focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.wanted, event.input.disabled = event.value, True
        self.show("")

    @work
    async def go_through(self, stages: dict[str, float], done: str) -> None:
        self.show("Working")
        for stage, seconds in stages.items():
            self.stage = stage
            await asyncio.sleep(seconds)
        self.stage = ""
        self.show(done)


if __name__ == "__main__":
    Notes().run()
