package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"tatara/internal/files"
)

// FileName is the settings file that tatara looks for.
const FileName = ".tatara.yaml"

const maxFileSize = 1 << 20

// namedFile returns the file that the user named, or "".
func namedFile(flags *pflag.FlagSet) string {
	flag, _ := flags.GetString("config")
	return cmp.Or(flag, os.Getenv("TATARA_CONFIG"))
}

// findFile returns the file that the user named, else the nearest one between
// here and the checkout's root, else "".
func findFile(flags *pflag.FlagSet) (string, error) {
	if named := namedFile(flags); named != "" {
		return named, nil
	}
	for _, dir := range foldersToRoot() {
		found := slices.DeleteFunc([]string{filepath.Join(dir, FileName), filepath.Join(dir, ".tatara.yml")},
			func(path string) bool { return !exists(path) })
		if len(found) > 1 {
			return "", Errorf("both %s and %s exist: remove one, or pass --config", found[0], found[1])
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return "", nil
}

// foldersToRoot lists this folder and its parents up to the checkout's root; outside a checkout, only this one.
func foldersToRoot() []string {
	here, _ := os.Getwd()
	folders := []string{"."}
	for dir := here; !exists(filepath.Join(dir, ".git")); {
		if dir == filepath.Dir(dir) {
			return folders[:1]
		}
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// settingsFile is what a file holds, by each key's own spelling.
type settingsFile struct {
	// values holds a string or a []string for each key that is not empty.
	values map[string]any
	lines  map[string]int
	// config gets the scopes of the long entries in repos.
	config *Config
}

// readFile parses the YAML for viper, whose own reader would drop line numbers
// and repeated or empty keys, and take a name such as 1.10 for a number.
func (c *Config) readFile() (settingsFile, error) {
	file := settingsFile{values: map[string]any{}, lines: map[string]int{}, config: c}
	if c.File == "" {
		return file, nil
	}
	data, err := files.Read(c.File, maxFileSize)
	if err != nil {
		return file, Error{err}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return file, nil
		}
		if err != nil {
			return file, Errorf("%s: %w%s", c.File, err, yamlHint(data))
		}
		root := document.Content[0]
		if len(file.lines) > 0 && !isNull(root) {
			return file, Errorf("%s:%d: a second YAML document; keep one project in a file", c.File, root.Line)
		}
		if err := file.walk(root, ""); err != nil {
			return file, Errorf("%s:%w", c.File, err)
		}
	}
}

// yamlHint names the usual causes of a syntax error, which the parser's message doesn't.
func yamlHint(data []byte) string {
	for _, cause := range []struct{ pattern, advice string }{
		{"(?m)^ *\t", "indent with spaces, not tabs"},
		{"(?m)^```", "remove the ``` lines"},
		{"\u00a0", "the file holds a no-break space: type a plain one"},
		{`(?m)(-|:|\[|,) *[*@]`, "put quotes around a value that starts with * or @"},
	} {
		if regexp.MustCompile(cause.pattern).Match(data) {
			return "; " + cause.advice
		}
	}
	return ""
}

// sections are the keys that hold other keys.
var sections = []string{"agent", "pullRequests"}

// lineError is a mistake on a line below its key's.
type lineError struct {
	error
	line int
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func (f settingsFile) walk(node *yaml.Node, prefix string) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("%d: expected lines of the form `key: value`", node.Line)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key := prefix + pair[0].Value
		value := pair[1]
		if slices.ContainsFunc(sections, func(section string) bool { return strings.EqualFold(key, section) }) {
			if err := f.walk(value, key+"."); err != nil {
				return err
			}
			continue
		}
		err := f.take(key, pair[0].Line, value)
		if below, ok := errors.AsType[lineError](err); ok {
			return fmt.Errorf("%d: %w", below.line, err)
		}
		if err != nil {
			return fmt.Errorf("%d: %w", pair[0].Line, err)
		}
	}
	return nil
}

func (f settingsFile) take(key string, line int, node *yaml.Node) error {
	settings := f.config.settings()
	at := slices.IndexFunc(settings, func(s setting) bool { return strings.EqualFold(s.key, key) })
	if at < 0 {
		return unknownKey(key, settings)
	}
	s := settings[at]
	if first, twice := f.lines[s.key]; twice {
		return fmt.Errorf("%s is already set on line %d", s.key, first)
	}
	f.lines[s.key] = line
	var text string
	var items []string
	switch {
	case node.Decode(&text) == nil:
		if text != "" {
			f.values[s.key] = text
		}
	case s.key == reposKey:
		l, err := f.config.Hosts.readRepoList(node)
		f.values[s.key] = l.repos
		f.config.Scopes = l.scopes
		return err
	case !s.isList:
		return fmt.Errorf("%s takes one value; put quotes around a text that holds `: ` or starts with a bracket", s.key)
	case node.Decode(&items) == nil:
		f.values[s.key] = items
	default:
		return fmt.Errorf("%s takes a list of texts, one `- item` a line", s.key)
	}
	return nil
}

// unknownKey says where the user's setting belongs.
func unknownKey(key string, settings []setting) error {
	lower := strings.ToLower(key)
	switch {
	case strings.Contains(lower, "token"):
		return fmt.Errorf("unknown key %q: tokens come from the environment (GH_TOKEN, GITLAB_TOKEN), never from this file", key)
	case strings.HasSuffix(lower, "prove"):
		return fmt.Errorf("unknown key %q: only --prove or TATARA_PROVE lets a run execute the project's code, never this file", key)
	case strings.HasSuffix(lower, "signingkey"):
		return fmt.Errorf("unknown key %q: the key comes from TATARA_SIGNING_KEY, never from this file", key)
	case lower == "branch" || lower == "paths":
		return fmt.Errorf("%s belongs to one entry of repos: put it below `- repo: owner/name`, in line with repo", key)
	}
	return fmt.Errorf("unknown key %q; the nearest known one is %q", key, nearestKey(key, settings))
}

// nearestKey also finds a key that stands at the wrong level, such as effort outside agent.
func nearestKey(key string, settings []setting) string {
	leaf := func(key string) string { return strings.ToLower(key[strings.LastIndex(key, ".")+1:]) }
	typed := leaf(key[:min(len(key), 100)])
	distance := func(known string) float64 {
		return float64(levenshtein.ComputeDistance(typed, leaf(known))) / float64(max(len(typed), len(leaf(known))))
	}
	known := slices.Clone(sections)
	for _, s := range settings {
		known = append(known, s.key)
	}
	return slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
