package joblog

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

var (
	// A timestamp is followed by the line's stream, and by "+" if it continues that stream's last line.
	runnerTimestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z ([0-9a-f]{2}[OE])([ +]?)`)
	sectionMarker   = regexp.MustCompile(`section_(start|end):\d+:([\w.-]+)(?:\[[^\]]*\])?\r?`)
	// The runner goes through these after a failure. It uploads "on success" only after a script that
	// passed, so in a failed job that section is the failure.
	teardownSections = []string{"after_script", "archive_cache", "archive_cache_on_failure", "upload_artifacts_on_failure", "cleanup_file_variables"}
)

// GitLab returns the end of a job's log without its teardown and its services' output.
func GitLab(log io.Reader) (string, error) {
	var job runnerJob
	err := eachLine(log, job.add)
	job.endLine()
	return job.work.text(budget), err
}

type runnerJob struct {
	work tail
	// teardown names the section of the teardown that is open, if one is.
	teardown string
	// line is held back, since its stream may continue it.
	line    []byte
	stream  string
	holding bool
}

func (j *runnerJob) add(line string) {
	var stream string
	continues := false
	if stamp := runnerTimestamp.FindStringSubmatch(line); stamp != nil {
		line = line[len(stamp[0]):]
		stream = stamp[1]
		continues = stamp[2] == "+"
	}
	if !continues || stream != j.stream || len(j.line) > bufferSize {
		j.endLine()
	}
	j.line = append(j.line, line...)
	j.stream = stream
	j.holding = true
}

// endLine takes the line that was held back. It may hold several section markers, with text around them.
func (j *runnerJob) endLine() {
	if !j.holding {
		return
	}
	line := string(j.line)
	j.line = j.line[:0]
	j.holding = false
	done := 0
	for _, at := range sectionMarker.FindAllStringSubmatchIndex(line, -1) {
		if text := shown(line[done:at[0]]); text != "" {
			j.addText(text)
		}
		edge := line[at[2]:at[3]]
		name := line[at[4]:at[5]]
		if edge == "start" && slices.Contains(teardownSections, name) {
			j.teardown = name
		} else if edge == "end" && name == j.teardown {
			j.teardown = ""
		}
		done = at[1]
	}
	if text := shown(line[done:]); text != "" || done == 0 {
		j.addText(text)
	}
}

func (j *runnerJob) addText(text string) {
	switch {
	case strings.HasPrefix(text, "ERROR: Job failed"), strings.HasPrefix(text, "Job's log exceeded limit"):
		j.work.add(text)
	case j.teardown != "", strings.HasPrefix(text, "[service:"):
	case strings.HasPrefix(text, "$ "):
		j.work.addCommand(text)
	default:
		j.work.add(text)
	}
}
