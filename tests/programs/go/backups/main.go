// Backs folders up, with Bubble Tea. It is correct, unless the argument names one of its faults of timing.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

var stages = []struct {
	name   string
	length time.Duration
}{
	{"Scanning", 350 * time.Millisecond},
	{"Copying", 150 * time.Millisecond},
	{"Copying", 150 * time.Millisecond},
	{"Copying", 150 * time.Millisecond},
	{"Verifying", 40 * time.Millisecond},
}

type job struct {
	folder string
	stage  int
}

type stageOver struct{ of *job }

type askedToEnd struct{}

type backups struct {
	fault               string
	folders             []string
	chosen              int
	filter, notice      string
	isTyping, hidesSome bool
	job                 *job
}

func (b *backups) Init() tea.Cmd {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	return func() tea.Msg {
		<-signals
		return askedToEnd{}
	}
}

func (b *backups) shown() (shown []string) {
	for _, folder := range b.folders {
		if strings.Contains(folder, b.filter) && !(b.hidesSome && folder[0] == '.') {
			shown = append(shown, folder)
		}
	}
	return shown
}

func (b *backups) failIf(fault, stage string) {
	if b.fault == fault && b.job != nil && stages[b.job.stage].name == stage {
		panic(fault)
	}
}

func (b *backups) nextStage() tea.Cmd {
	over := stageOver{b.job}
	return tea.Tick(stages[b.job.stage].length, func(time.Time) tea.Msg { return over })
}

func (b *backups) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case askedToEnd:
		b.failIf("term-while-copying", "Copying")
		return b, tea.Quit
	case tea.WindowSizeMsg:
		b.failIf("resize-while-scanning", "Scanning")
	case stageOver:
		isCancelled := b.job != message.of
		if isCancelled && !(b.fault == "cancel-while-copying" && message.of.stage > 0) {
			break
		}
		if b.job.stage++; b.job.stage < len(stages) {
			return b, b.nextStage()
		}
		b.notice, b.job = "Backed up "+b.job.folder, nil
	case tea.KeyMsg:
		if message.Type == tea.KeyCtrlC {
			return b, tea.Quit
		}
		if b.isTyping {
			b.edit(message)
		} else {
			return b, b.command(message.String())
		}
	}
	return b, nil
}

func (b *backups) clamp() {
	if last := len(b.shown()) - 1; b.chosen > last {
		b.chosen = last
	}
	if b.chosen < 0 {
		b.chosen = 0
	}
}

func (b *backups) command(key string) tea.Cmd {
	isStale := key == "o" && b.fault == "open-below-filter" && b.filter != "" ||
		key == "x" && b.fault == "remove-below-hidden" && b.filter == ""
	if !isStale && !strings.Contains("/.", key) {
		b.clamp()
	}
	shown := b.shown()
	switch {
	case key == "q":
		return tea.Quit
	case key == "down" || key == "j":
		b.chosen++
		b.clamp()
	case key == "up" || key == "k":
		b.chosen--
		b.clamp()
	case key == "/":
		b.isTyping, b.filter = true, ""
	case key == ".":
		b.hidesSome = !b.hidesSome
	case key == "esc":
		b.job, b.filter = nil, ""
	case key == "o" && len(shown) > 0:
		b.notice = "Opened " + shown[b.chosen]
	case key == "x" && len(shown) > 0:
		b.notice = "Will skip " + shown[b.chosen]
	case key == "s" && b.job != nil:
		b.failIf("start-while-verifying", "Verifying")
	case key == "s" && len(shown) > 0:
		b.job = &job{folder: shown[b.chosen]}
		return b.nextStage()
	}
	return nil
}

func (b *backups) edit(key tea.KeyMsg) {
	switch runes := []rune(b.filter); {
	case key.Type == tea.KeyEnter:
		b.isTyping = false
	case key.Type == tea.KeyEsc:
		b.isTyping, b.filter = false, ""
	case key.Type == tea.KeyBackspace && len(runes) > 0:
		b.filter = string(runes[:len(runes)-1])
	case key.Type == tea.KeyRunes:
		b.filter += string(key.Runes)
	}
}

func (b *backups) View() string {
	lines := make([]string, len(b.folders))
	for row, folder := range b.shown() {
		lines[row] = map[bool]string{true: "> ", false: "  "}[row == b.chosen] + folder
	}
	status, last := b.notice, "s sync • o open • x skip • . hide • / filter • esc cancel • q quit"
	if b.job != nil {
		status = fmt.Sprintf("%s %s %s", stages[b.job.stage].name, b.job.folder, strings.Repeat("#", b.job.stage))
	}
	if b.isTyping {
		last = "Filter: " + b.filter
	}
	return strings.Join(append(lines, status, last), "\n")
}

func main() {
	folders := strings.Fields("books .cache drafts games letters .local music photos recipes taxes videos work")
	start := &backups{fault: strings.Join(os.Args[1:], ""), folders: folders}
	if err := tea.NewProgram(start, tea.WithAltScreen()).Start(); err != nil {
		os.Exit(1)
	}
}
