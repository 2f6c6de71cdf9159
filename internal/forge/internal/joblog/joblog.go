// Package joblog cuts a failed CI job's log down to the lines of the step that failed. It reads a
// log of any length in bounded memory.
package joblog

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	// budget keeps an excerpt within what a prompt shows of one job.
	budget = 5600
	// lineCost is what a line takes beside its text: its end, and the prompt's mark of a quote.
	lineCost    = 3
	longestLine = 1000
	// bufferSize is the length at which a line is read as several.
	bufferSize = 64 << 10
	leftOut    = "(earlier lines left out)"
)

// eachLine calls use with each line of a log, without its end.
func eachLine(log io.Reader, use func(string)) error {
	reader := bufio.NewReaderSize(log, bufferSize)
	for {
		line, err := reader.ReadSlice('\n')
		if len(line) > 0 {
			use(strings.TrimSuffix(string(line), "\n"))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// shown returns a line as a terminal leaves it: without colours, and without what a progress bar overwrote.
func shown(line string) string {
	if strings.Contains(line, "\x1b") {
		line = ansi.Strip(line)
	}
	line = strings.TrimRight(line, "\r")
	return line[strings.LastIndexByte(line, '\r')+1:]
}

// clipped keeps both ends of a long line. It cuts between words where it can, since half of a secret
// would not be recognised and masked.
func clipped(line string) string {
	if len(line) <= longestLine {
		return line
	}
	start := line[:longestLine/2]
	end := line[len(line)-longestLine/2:]
	if at := strings.LastIndexAny(start, wordBreaks); at >= 0 {
		start = start[:at]
	}
	return start + " … " + end[strings.IndexAny(end, wordBreaks)+1:]
}

const wordBreaks = " \t\"',;"

// A tail is the last lines of a step. A copy of it stays as it was.
type tail struct {
	// command is what the step runs. It is shown even when its own line is not.
	command string
	// sinceCommand counts the lines from the command's own on.
	sinceCommand int
	lines        []string
	size         int
	cut          bool
}

func (t *tail) add(line string) {
	line = strings.ToValidUTF8(clipped(line), "")
	t.lines = append(t.lines, line)
	t.size += len(line) + lineCost
	t.sinceCommand++
	t.shrink(budget)
}

func (t *tail) addCommand(line string) {
	t.sinceCommand = 0
	t.add(line)
	t.command = t.lines[len(t.lines)-1]
}

func (t *tail) shrink(size int) {
	for t.size > size && len(t.lines) > 1 {
		t.size -= len(t.lines[0]) + lineCost
		t.lines = t.lines[1:]
		t.cut = true
	}
}

// text returns as much of the tail as fits in room.
func (t tail) text(room int) string {
	if t.cut || t.size > room {
		t.shrink(room - len(t.command) - len(leftOut) - 2*lineCost)
	}
	var out strings.Builder
	if t.command != "" && t.sinceCommand > len(t.lines) {
		out.WriteString(t.command + "\n")
	}
	if t.cut {
		out.WriteString(leftOut + "\n")
	}
	for _, line := range t.lines {
		out.WriteString(line + "\n")
	}
	return out.String()
}
