// A blinking field, and 800 ms of work behind a spinner, with Bubble Tea.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
)

type sent string

type model struct {
	field     textinput.Model
	spinner   spinner.Model
	isSending bool
	status    string
}

func send(text string) tea.Cmd {
	return func() tea.Msg {
		time.Sleep(800 * time.Millisecond)
		return sent(fmt.Sprintf("sent %q in %d", text, time.Now().Year()))
	}
}

func (m model) Init() tea.Cmd { return textinput.Blink }

func (m model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch message := message.(type) {
	case tea.KeyMsg:
		switch message.Type {
		case tea.KeyCtrlC:
			return m, tea.Quit
		case tea.KeyEnter:
			text := m.field.Value()
			m.field.Reset()
			m.isSending = true
			return m, tea.Batch(send(text), m.spinner.Tick)
		}
	case sent:
		m.isSending, m.status = false, string(message)
		return m, nil
	case spinner.TickMsg:
		if m.isSending {
			m.spinner, next = m.spinner.Update(message)
		}
		return m, next
	}
	m.field, next = m.field.Update(message)
	return m, next
}

func (m model) View() string {
	if m.isSending {
		return m.field.View() + "\n" + m.spinner.View() + " sending\n"
	}
	return m.field.View() + "\n" + m.status + "\n"
}

func main() {
	start := model{field: textinput.New(), spinner: spinner.New(), status: "ready"}
	start.field.Focus()
	if err := tea.NewProgram(start).Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
