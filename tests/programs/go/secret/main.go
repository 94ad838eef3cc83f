// A field for a secret, with Bubble Tea. With the argument "masked" it draws masks, and otherwise nothing.
package main

import (
	"log"
	"os"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
)

type model struct{ field textinput.Model }

func (m model) Init() tea.Cmd { return nil }

func (m model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	if key, isKey := message.(tea.KeyMsg); isKey && key.Type == tea.KeyEnter {
		return m, tea.Quit
	}
	m.field, _ = m.field.Update(message)
	return m, nil
}

func (m model) View() string { return "Schlüssel " + m.field.View() + "\n" }

func main() {
	field := textinput.New()
	field.EchoMode = textinput.EchoNone
	if len(os.Args) > 1 && os.Args[1] == "masked" {
		field.EchoMode = textinput.EchoPassword
	}
	field.Focus()
	if err := tea.NewProgram(model{field}).Start(); err != nil {
		log.Fatal(err)
	}
}
