"""A table that scrolls beside a menu, between a header and a footer, with Textual."""

from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Footer, Header, Label, OptionList

FRUIT = ["apple", "banana", "cherry", "damson", "elderberry", "fig", "grape"]


class Stock(App[None]):
    TITLE = "Fruit in stock"
    CSS = "OptionList { width: 20; height: 100%; } DataTable { height: 100%; }"
    BINDINGS: ClassVar[list[BindingType]] = [("q", "quit", "Quit")]

    def compose(self) -> ComposeResult:
        yield Header()
        with Horizontal():
            yield DataTable(cursor_type="row")
            yield OptionList("Order", "Sell", "Count", "Throw away")
        yield Label("Choose a crate")
        yield Footer()

    def on_mount(self) -> None:
        table = self.query_one(DataTable)
        table.styles.width = "1fr"
        table.add_columns("crate", "fruit", "kilos")
        table.add_rows((100 + n, FRUIT[n % len(FRUIT)], n * 7 % 40) for n in range(60))

    def on_data_table_row_selected(self, event: DataTable.RowSelected) -> None:
        self.query_one(Label).update(f"Crate {100 + event.cursor_row}")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.query_one(Label).update(f"{event.option.prompt}: done")


if __name__ == "__main__":
    Stock().run()
