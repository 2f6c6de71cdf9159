package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"unicode/utf16"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"tatara/internal/markdown"
	"tatara/internal/secret"
)

// Output is stdout or stderr. Text from a forge or the model reaches it only
// through clean, which masks secrets and disarms escape sequences and runner commands.
type Output struct {
	file    *errorKeeper
	secrets *secret.Set
	// width is 0 where the output is no terminal, and lines are not wrapped.
	width int

	// The terminal's own palette suits its background, light or dark, with no need to ask which it is.
	plain, bold, faint, good, bad, notice, link lipgloss.Style
}

// NewOutput wraps a file. With plain set it gets no colour or animation even on a terminal.
func NewOutput(file *os.File, secrets *secret.Set, plain bool) *Output {
	width := 0
	if fd := int(file.Fd()); !plain && term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		width, _, _ = term.GetSize(fd)
		if width < 20 { // some terminals tell no size
			width = 80
		}
	}
	return newOutput(file, secrets, width, width > 0 && os.Getenv("NO_COLOR") == "")
}

func newOutput(file io.Writer, secrets *secret.Set, width int, colour bool) *Output {
	renderer := lipgloss.NewRenderer(file)
	renderer.SetColorProfile(termenv.Ascii)
	if colour {
		renderer.SetColorProfile(termenv.ANSI)
	}
	plain := renderer.NewStyle().TabWidth(lipgloss.NoTabConversion)
	coloured := func(code string) lipgloss.Style { return plain.Foreground(lipgloss.Color(code)) }
	return &Output{
		file: &errorKeeper{to: file}, secrets: secrets, width: width, plain: plain, bold: plain.Bold(true), faint: plain.Faint(true),
		good: coloured("2"), bad: coloured("1"), notice: coloured("5"), link: coloured("6"),
	}
}

// errorKeeper remembers a failed write, so that the many prints need no check of their own.
type errorKeeper struct {
	to  io.Writer
	err error
}

func (k *errorKeeper) Write(data []byte) (int, error) {
	// A reader that has had enough, such as head, is no failure.
	if _, err := k.to.Write(data); err != nil && !errors.Is(err, syscall.EPIPE) {
		k.err = err
	}
	return len(data), nil
}

// Err returns the failure of an earlier print, such as a full disk.
func (o *Output) Err() error { return o.file.err }

// clean masks after it strips as well as before, since stripping can join the halves of a secret.
func (o *Output) clean(text string) string {
	return o.secrets.Mask(markdown.Lines(o.secrets.Mask(text)))
}

func (o *Output) cleanLine(text string) string { return markdown.Line(o.clean(text)) }

// Text prints text as it is, but clean.
func (o *Output) Text(text string) { fmt.Fprintln(o.file, strings.TrimRight(o.clean(text), "\n")) }

// Error prints why a command failed. It is not wrapped, so that a command in it can be copied.
func (o *Output) Error(err error) {
	fmt.Fprintln(o.file, o.bad.Render("tatara:"), strings.TrimSpace(o.clean(err.Error())))
}

// paragraph prints text wrapped at words, after lead and then beneath it.
func (o *Output) paragraph(lead string, style lipgloss.Style, text string) {
	hang := strings.Repeat(" ", lipgloss.Width(lead))
	for i, line := range o.wrap(text, len(hang)) {
		if i > 0 {
			lead = hang
		}
		fmt.Fprintln(o.file, strings.TrimRight(lead+style.Render(line), " "))
	}
}

// wrap breaks only at spaces, so a URL or a label stays whole.
func (o *Output) wrap(text string, indent int) []string {
	text = strings.Trim(o.clean(text), "\n")
	if o.width > 0 {
		const keep = "\uE000" // stands in for a hyphen, after which Wordwrap would break
		text = ansi.Wordwrap(strings.ReplaceAll(text, "-", keep), min(o.width, 100)-indent, "")
		text = markdown.Lines(strings.ReplaceAll(text, keep, "-")) // wrapping starts new lines
	}
	return strings.Split(text, "\n")
}

// In JSON only these can still act on a terminal or a runner.
var liveInJSON = regexp.MustCompile(`[\x7f-\x9f\p{Cf}]|##\[`)

// JSON prints a value whole: what could act on a terminal or a runner is escaped, not dropped.
func JSON[T any](o *Output, value T) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(o.file, liveInJSON.ReplaceAllStringFunc(o.secrets.Mask(out.String()), jsonEscaped))
	return err
}

func jsonEscaped(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return escaped.String()
}
