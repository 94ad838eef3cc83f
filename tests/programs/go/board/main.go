// A board of cards, with Bubble Tea. It is correct, unless the argument names one of its faults.
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

var titles = []string{"Planned", "Doing", "Done"}

type expired struct{}

type board struct {
	fault       string
	columns     [3][]string
	column, row int
	width       int
	// What is being typed, and where its cursor is. It is nil outside the editor.
	text     []rune
	cursor   int
	history  []string
	back     int
	archived []string
	notice   string
	leaving  bool
}

func (b *board) Init() tea.Cmd { return nil }

func (b *board) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		b.width = message.Width
	case expired:
		if b.fault == "timer-after-restore" || len(b.archived) > 0 {
			b.archived = b.archived[1:]
		}
		b.notice = ""
	case tea.KeyMsg:
		if message.Type == tea.KeyCtrlC {
			return b, tea.Quit
		}
		if b.text != nil {
			b.edit(message)
		} else {
			return b, b.command(message.String())
		}
	}
	return b, nil
}

func (b *board) take() string {
	cards := b.columns[b.column]
	card := cards[b.row]
	b.columns[b.column] = append(cards[:b.row], cards[b.row+1:]...)
	return card
}

func (b *board) command(key string) (next tea.Cmd) {
	hasCard := len(b.columns[b.column]) > 0
	if b.leaving {
		b.leaving = false
		if key == "s" && b.fault == "exit-after-saving" {
			os.Exit(0)
		}
		if key == "y" || key == "s" {
			return tea.Quit
		}
		return nil
	}
	switch {
	case key == "q":
		b.leaving = true
	case key == "right" || key == "l":
		b.column = (b.column + 1) % 3
		if b.fault == "row-kept-across-columns" {
			return nil
		}
	case key == "left" || key == "h":
		b.column = (b.column + 2) % 3
	case key == "down" || key == "j":
		b.row++
	case key == "up" || key == "k":
		b.row--
	case key == "m" && (hasCard || b.fault == "move-from-empty-column"):
		card := b.take()
		b.columns[(b.column+1)%3] = append(b.columns[(b.column+1)%3], card)
	case key == "n":
		b.text, b.cursor, b.back = []rune{}, 0, 0
	case key == "A" && hasCard:
		b.archived, b.notice = append(b.archived, b.take()), "Archived. Press r to restore."
		next = tea.Tick(3*time.Second, func(time.Time) tea.Msg { return expired{} })
	case key == "r" && len(b.archived) > 0:
		b.columns[0], b.archived, b.notice = append(b.columns[0], b.archived[0]), b.archived[1:], ""
	}
	if b.row >= len(b.columns[b.column]) {
		b.row = len(b.columns[b.column]) - 1
	}
	if b.row < 0 {
		b.row = 0
	}
	return next
}

func (b *board) edit(key tea.KeyMsg) {
	switch {
	case key.Type == tea.KeyEnter && len(b.text) > 0:
		b.columns[b.column] = append(b.columns[b.column], string(b.text))
		b.history, b.text = append(b.history, string(b.text)), nil
	case key.Type == tea.KeyEsc:
		b.text = nil
	case key.Type == tea.KeyLeft && b.cursor > 0:
		b.cursor--
	case key.Type == tea.KeyRight && b.cursor < len(b.text):
		b.cursor++
	case key.Type == tea.KeyEnd && b.fault == "end-counts-bytes":
		b.cursor = len(string(b.text))
	case key.Type == tea.KeyEnd:
		b.cursor = len(b.text)
	case key.Type == tea.KeyBackspace && (b.cursor > 0 || (b.fault == "backspace-at-start" && len(b.text) > 0)):
		b.text = append(b.text[:b.cursor-1], b.text[b.cursor:]...)
		b.cursor--
	case key.Type == tea.KeyUp && (b.back < len(b.history) || (b.fault == "history-past-oldest" && b.back > 0)):
		b.back++
		b.text = []rune(b.history[len(b.history)-b.back])
		b.cursor = len(b.text)
	case key.Type == tea.KeyRunes || key.Type == tea.KeySpace:
		b.text = []rune(string(b.text[:b.cursor]) + string(key.Runes) + string(b.text[b.cursor:]))
		b.cursor += len(key.Runes)
	}
}

func (b *board) cell(text string) string {
	room := b.width / 3
	if runes := []rune(text); len(runes) > room && b.fault != "padding-below-zero" {
		return string(runes[:room])
	}
	return text + strings.Repeat(" ", room-len([]rune(text)))
}

func (b *board) View() string {
	lines := make([]string, 9)
	for column, cards := range b.columns {
		if b.fault == "column-overflows" && len(cards) >= len(lines) {
			lines[len(cards)] += "more"
		}
		for row := range lines {
			text := ""
			if row == 0 {
				text = titles[column]
			} else if row <= len(cards) && column == b.column && row-1 == b.row {
				text = "> " + cards[row-1]
			} else if row <= len(cards) {
				text = "  " + cards[row-1]
			}
			lines[row] += b.cell(text)
		}
	}
	last := "h/j/k/l select • m move • n new • A archive • q quit"
	if b.text != nil {
		last = fmt.Sprintf("Title: %s|%s", string(b.text[:b.cursor]), string(b.text[b.cursor:]))
	} else if b.leaving {
		last = "Leave? y yes • s save first • n no"
	}
	return strings.Join(append(lines, b.notice, last), "\n")
}

func main() {
	start := &board{fault: strings.Join(os.Args[1:], ""), width: 80}
	start.columns = [3][]string{{"design", "budget", "hiring"}, {"website"}, {"logo", "lease"}}
	if err := tea.NewProgram(start, tea.WithAltScreen()).Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
