package dashboard

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"tatara/internal/codemap"
	"tatara/internal/fault"
	"tatara/internal/marker"
	"tatara/internal/state"
)

// recordVersion is the format of the record that this release reads and writes.
const recordVersion = 1

// GitHub takes 65,536 characters in a body. The page and the record each have a fixed
// part of them, so that a longer page never changes the record.
const (
	maxRecordBytes = 50_000
	maxPageBytes   = 15_000
)

// maxUnpackedBytes is far more than any record holds.
const maxUnpackedBytes = 1 << 20

var (
	errDamaged = errors.New("its record is missing or was edited")
	// ErrNewer means that a later release wrote the dashboard. This one neither reads nor edits it.
	ErrNewer = fault.Final.Errorf("a newer tatara wrote its record: upgrade tatara")
)

var recordLine = regexp.MustCompile(`(?m)^<!-- tatara:record v(\d{1,9}) (\S*)`)

// compose joins a body's parts: the marker, the page, the record's line and the project's.
func compose(project state.Identity, page, record string) string {
	identityLine := fmt.Sprintf("<!-- tatara:project repos=%s settings=%s -->", project.Repos, strings.Join(project.Homes, ","))
	return fmt.Sprintf("%s\n\n%s\n\n%s\n%s", marker.Marker{Kind: marker.Dashboard, ID: project.Name}, strings.TrimSpace(page), record, identityLine)
}

var identityForm = regexp.MustCompile(`(?m)^<!-- tatara:project repos=(\w*) settings=([\w,]*) -->`)

// identityIn reads a dashboard's body. The name is the id of its marker.
func identityIn(body string) state.Identity {
	stored := state.Identity{Name: marker.Parse(body).ID}
	if match := identityForm.FindStringSubmatch(body); match != nil {
		stored.Repos = match[1]
		stored.Homes = strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' })
	}
	return stored
}

// pageOf returns what a body shows.
func pageOf(body string) string {
	_, line := marker.Leading(body)
	page := strings.TrimPrefix(tidy(body), line)
	if at := recordLine.FindStringIndex(page); at != nil {
		page = page[:at[0]]
	}
	return strings.TrimSpace(page)
}

// tidy undoes what a forge or its editor does to a body's line ends.
func tidy(body string) string { return strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")) }

// decode reads the record in a body. gzip's checksum finds an edit.
func decode(body string) (state.Record, error) {
	match := recordLine.FindStringSubmatch(body)
	if match == nil {
		return state.Record{}, errDamaged
	}
	if version, _ := strconv.Atoi(match[1]); version > recordVersion {
		return state.Record{}, ErrNewer
	}
	unpacker, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(match[2])))
	if err != nil {
		return state.Record{}, errDamaged
	}
	var record state.Record
	data, err := io.ReadAll(io.LimitReader(unpacker, maxUnpackedBytes))
	if err != nil || json.Unmarshal(data, &record) != nil {
		return state.Record{}, errDamaged
	}
	return record, nil
}

// encode returns the record's line. Where that would be too long, the largest memories
// of examined areas forget their oldest visits, and the small ones stay whole.
func encode(record state.Record) (string, error) {
	const leastAreaBytes = 1000
	whole := record.Areas
	for room := codemap.MaxBytes; room >= leastAreaBytes; room -= room / 8 {
		record.Areas = whole.Map(func(stored json.RawMessage) json.RawMessage {
			if len(stored) <= room {
				return stored
			}
			return repackAreas(stored, room, func(*codemap.Memory) {})
		})
		line, err := pack(record)
		if err != nil || len(line) <= maxRecordBytes {
			return line, err
		}
	}
	return "", errors.New("the record is too large for an issue")
}

func pack(record state.Record) (string, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(record), packer.Close()); err != nil {
		return "", err
	}
	return fmt.Sprintf("<!-- tatara:record v%d %s -->", recordVersion, base64.StdEncoding.EncodeToString(packed.Bytes())), nil
}

func repackAreas(stored json.RawMessage, room int, change func(*codemap.Memory)) json.RawMessage {
	areas := state.AreasIn(stored)
	change(&areas)
	repacked, _ := areas.MarshalWithin(room) // it was read from JSON, so it can be written as JSON
	return repacked
}
