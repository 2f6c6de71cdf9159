package report

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Levels below slog.LevelInfo say what is going on now. A terminal shows them on one live line.
const (
	// Stage starts a part of a run; a GitLab log folds each one.
	Stage = slog.LevelInfo - 1
	// Step is one thing that the agent does.
	Step = slog.LevelInfo - 2
	// Tick is a count that changes too often for a CI log.
	Tick = slog.LevelDebug
)

// Progress is the slog.Handler that writes to stderr.
type Progress struct {
	out   *Output
	folds bool
	start time.Time

	mu      sync.Mutex
	live    string
	section int // the open one, from 1
	opened  int
	stop    chan struct{}
}

// NewProgress starts the clock. folds turns on GitLab's log sections.
func NewProgress(out *Output, folds bool) *Progress {
	return &Progress{out: out, folds: folds, start: time.Now()}
}

// Enabled implements slog.Handler.
func (p *Progress) Enabled(_ context.Context, level slog.Level) bool {
	return level > Tick || p.out.width > 0
}

// WithAttrs implements slog.Handler; progress is sentences, with no attributes.
func (p *Progress) WithAttrs([]slog.Attr) slog.Handler { return p }

// WithGroup implements slog.Handler.
func (p *Progress) WithGroup(string) slog.Handler { return p }

// Handle implements slog.Handler.
func (p *Progress) Handle(_ context.Context, record slog.Record) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := p.out.cleanLine(record.Message)
	if record.Level >= slog.LevelWarn {
		text = "warning: " + text
	}
	if p.out.width == 0 {
		p.plainLine(record.Level, text)
		return nil
	}
	p.erase()
	switch {
	case record.Level >= slog.LevelWarn:
		p.out.paragraph(p.out.notice.Render("!")+" ", p.out.plain, text)
	case record.Level == slog.LevelInfo:
		p.out.paragraph(p.out.faint.Render("·")+" ", p.out.faint, text)
	default:
		p.live = text
	}
	if p.stop == nil {
		p.stop = make(chan struct{})
		go p.animate(p.stop)
	}
	p.draw()
	return nil
}

func (p *Progress) plainLine(level slog.Level, text string) {
	if p.folds && (level == Stage || level >= slog.LevelWarn) {
		p.endSection() // a warning must not be folded away
	}
	if p.folds && level == Stage {
		p.opened++
		p.section = p.opened
		fmt.Fprintf(p.out.file, "\x1b[0Ksection_start:%d:tatara_%d[collapsed=true]\r\x1b[0K", time.Now().Unix(), p.section)
	}
	fmt.Fprintf(p.out.file, "[%s] %s\n", p.clock(), text)
}

func (p *Progress) endSection() {
	if p.section > 0 {
		fmt.Fprintf(p.out.file, "\x1b[0Ksection_end:%d:tatara_%d\r\x1b[0K\n", time.Now().Unix(), p.section)
		p.section = 0
	}
}

func (p *Progress) clock() string {
	seconds := int(time.Since(p.start).Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

const frameTime = 100 * time.Millisecond

func (p *Progress) animate(stop chan struct{}) {
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			p.mu.Lock()
			p.draw()
			p.mu.Unlock()
		}
	}
}

func (p *Progress) draw() {
	if p.live == "" {
		return
	}
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := string(frames[int(time.Since(p.start)/frameTime)%len(frames)])
	line := p.out.link.Render(frame) + " " + p.out.faint.Render(p.clock()) + " " + p.live
	fmt.Fprint(p.out.file, "\r"+ansi.Truncate(line, p.out.width-1, "…")+ansi.EraseLineRight)
}

func (p *Progress) erase() {
	if p.live != "" {
		fmt.Fprint(p.out.file, "\r"+ansi.EraseLineRight)
	}
}

// Clear ends the live line or the open section, so that results can be printed.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.endSection()
	p.live = ""
	if p.stop != nil {
		close(p.stop)
		p.stop = nil
	}
}
