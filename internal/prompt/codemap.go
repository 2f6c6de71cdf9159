package prompt

import (
	"fmt"
	"strings"
	"time"

	"tatara/internal/codemap"
	"tatara/internal/markdown"
)

// Bounds in bytes on the parts of the code map. With its headings they sum to less than 4 KB.
const (
	mapNameBytes     = 160
	mapPurposeBytes  = 280
	mapTopBytes      = 320
	mapSubjectBytes  = 100
	mapSubjectsBytes = 420
	mapPathBytes     = 240
	mapFilesBytes    = 1400
	mapFixesBytes    = 680
	mapLatelyBytes   = 300
)

// codeMap renders the block that tells the agent where to start. It belongs inside the forge data.
func codeMap(m codemap.Map) string {
	var b strings.Builder
	b.WriteString("CODE MAP:\nRepository: " + clip(m.Repo, mapNameBytes) + "\n")
	if purpose := clip(purposeOf(m), mapPurposeBytes); purpose != "" {
		b.WriteString("Purpose: " + purpose + "\n")
	}
	writeMapList(&b, "Top level: ", ", ", topEntries(m.Top), mapTopBytes)
	writeMapList(&b, "Recent commits:"+bullet, bullet, clipSubjects(m.Subjects), mapSubjectsBytes)
	if len(m.Target.Files) == 0 {
		b.WriteString("Target: none, since no file here is code, docs or settings.\n")
		return b.String()
	}
	fmt.Fprintf(&b, "Target: %s; %s.\n", targetReason(m), targetPast(m.Target))
	writeMapList(&b, "Its files, the most suspect first:"+bullet, bullet, targetFiles(m.Target.Files), mapFilesBytes)
	writeMapList(&b, "Their latest fixes, which show how this code breaks:"+bullet, bullet, clipSubjects(m.Target.Fixes), mapFixesBytes)
	writeMapList(&b, "Examined lately:"+bullet, bullet, visits(m.Lately), mapLatelyBytes)
	return b.String()
}

const bullet = "\n- "

// clip is short with a bound in bytes.
func clip(text string, limit int) string {
	clipped := short(text, limit)
	if len(clipped) <= limit {
		return clipped
	}
	return strings.ToValidUTF8(clipped[:limit-len("…")], "") + "…"
}

// writeMapList writes as many items as fit the limit, and counts the others.
func writeMapList(b *strings.Builder, heading, separator string, items []string, limit int) {
	if len(items) == 0 {
		return
	}
	shown := 0
	for size := 0; shown < len(items); shown++ {
		size += len(items[shown]) + len(separator)
		if size > limit {
			break
		}
	}
	b.WriteString(heading + strings.Join(items[:shown], separator))
	if shown < len(items) {
		fmt.Fprintf(b, "%s(%d more)", separator, len(items)-shown)
	}
	b.WriteString("\n")
}

func purposeOf(m codemap.Map) string {
	description := strings.TrimRight(m.Description, ". ")
	switch {
	case strings.Contains(m.Purpose, description):
		return m.Purpose
	case m.Purpose == "":
		return m.Description
	}
	return description + ". " + m.Purpose
}

func topEntries(top []codemap.Entry) []string {
	var items []string
	for _, entry := range top {
		item := clip(entry.Name, nameChars)
		if entry.Files > 0 {
			item += fmt.Sprintf(" (%d)", entry.Files)
		}
		items = append(items, item)
	}
	return items
}

func clipSubjects(subjects []string) []string {
	var items []string
	for _, subject := range subjects {
		items = append(items, clip(subject, mapSubjectBytes))
	}
	return items
}

func targetReason(m codemap.Map) string {
	switch m.Target.Reason {
	case codemap.ByPath:
		return "what the focus names"
	case codemap.ByWords:
		return "the area whose paths best match the focus"
	case codemap.ByRotation:
		return "an area that has its turn, whatever its rank"
	}
	if !m.Due {
		return "the area that ranks first, although none is due"
	}
	return fmt.Sprintf("the area that ranks first, with %d of %d due", m.AreasDue, m.Areas)
}

func targetPast(target codemap.Target) string {
	switch {
	case target.Examined.IsZero():
		return "no earlier examination is on record"
	case target.Changed:
		return "changed since it was examined on " + target.Examined.Format(time.DateOnly)
	}
	return "unchanged since it was examined on " + target.Examined.Format(time.DateOnly)
}

func targetFiles(files []codemap.RankedFile) []string {
	var items []string
	for _, f := range files {
		facts := []string{fmt.Sprintf("%d KB", (f.Size+1023)/1024)}
		for _, count := range []struct {
			n         int
			one, many string
		}{{f.Changes, "change", "changes"}, {f.Fixes, "fix", "fixes"}, {f.Issues, "open issue", "open issues"}} {
			if count.n > 0 {
				facts = append(facts, markdown.Count(count.n, count.one, count.many))
			}
		}
		if f.Untested {
			facts = append(facts, "no test found")
		}
		items = append(items, clip(f.Path, mapPathBytes)+": "+strings.Join(facts, ", "))
	}
	return items
}

func visits(lately []codemap.Visit) []string {
	var items []string
	for _, visit := range lately {
		item := visit.At.Format(time.DateOnly) + " " + clip(visit.Area, mapNameBytes)
		if visit.Yielded {
			item += ", which led to a proposal"
		}
		items = append(items, item)
	}
	return items
}
