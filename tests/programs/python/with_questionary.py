"""A text field and a menu, with questionary."""

import questionary

name = questionary.text("Name?").ask()
fruit = questionary.select("Fruit?", choices=["apple", "banana", "cherry"]).ask()
print(name, "takes", fruit)
