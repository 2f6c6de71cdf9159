package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"tatara/internal/fault"
	"tatara/internal/machine"
)

// inherited are the variables with which git finds programs, proxies and certificates.
// The user's git settings stay out: they can name filters, hooks and other hosts for a URL.
var inherited = slices.Concat(machine.ProxyVariables, []string{
	"PATH", "GIT_EXEC_PATH", "DEVELOPER_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR",
})

// placeholderIdentity is for commands that make no commit, but want a name and an address all the same.
var placeholderIdentity = []string{"GIT_COMMITTER_NAME=tatara", "GIT_COMMITTER_EMAIL=tatara@localhost"}

// call is one run of git on a store.
type call struct {
	args  []string
	stdin []byte
	env   []string
	// workTree and index, when set, are the folder and the index file to work on.
	workTree, index string
	// remote adds the token, and gives a failure its class. No such call has a workTree, so none reads a file that the agent wrote.
	remote bool
}

func (s *store) git(ctx context.Context, args ...string) (string, error) {
	return s.line(ctx, call{args: args})
}

// line runs a command whose output is one value.
func (s *store) line(ctx context.Context, c call) (string, error) {
	out, err := s.run(ctx, c)
	return strings.TrimSpace(string(out)), err
}

// list runs a command whose output is entries that each end in a NUL.
func (s *store) list(ctx context.Context, args ...string) ([]string, error) {
	return s.entries(ctx, call{args: args})
}

// entries is list for any call.
func (s *store) entries(ctx context.Context, c call) ([]string, error) {
	out, err := s.run(ctx, c)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// do runs commands whose output doesn't matter, until one fails.
func (s *store) do(ctx context.Context, calls ...call) error {
	for _, c := range calls {
		if _, err := s.run(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) run(ctx context.Context, c call) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", c.args...)
	cmd.Dir = cmp.Or(c.workTree, s.dir)
	cmd.Env = s.environment(c)
	cmd.Stdin = bytes.NewReader(c.stdin)
	// git leaves its HTTP helper running when only git itself is killed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.Output()
	if ctx.Err() != nil && c.remote {
		return nil, fault.Passing.Mark(context.Cause(ctx))
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		return out, err
	}
	err = fmt.Errorf("git %s: %s", c.args[0], strings.Join(strings.Fields(string(exit.Stderr)), " "))
	if c.remote {
		return out, classifyRemote(err, string(exit.Stderr))
	}
	return out, err
}

func (s *store) environment(c call) []string {
	env := append([]string{"HOME=" + s.dir, "GIT_DIR=" + s.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, c.env...)
	env = append(env, machine.ParseEnv(os.Environ()).Only(inherited).List()...)
	if c.workTree != "" {
		env = append(env, "GIT_WORK_TREE="+c.workTree)
	}
	if s.objectsDir != "" {
		env = append(env, "GIT_OBJECT_DIRECTORY="+s.objectsDir)
	}
	if c.index != "" {
		env = append(env, "GIT_INDEX_FILE="+c.index)
	}
	settings := [][2]string{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"core.fsync", "none"},
		{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"fetch.unpackLimit", "1"}, {"checkout.workers", "0"},
		{"http.followRedirects", "false"}, {"http.lowSpeedLimit", "100"}, {"http.lowSpeedTime", "120"},
	}
	if c.remote && s.source.Token != "" {
		// Both forges take any user name. In the environment the token is in no argument, URL or file.
		basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + s.source.Token))
		settings = append(settings, [2]string{"http." + s.source.URL + ".extraHeader", "Authorization: Basic " + basic})
	}
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
}

// object is a git object; a missing one is the zero value.
type object struct {
	kind    string
	size    int64
	content []byte
}

// objects reads many objects with one git: their contents with --batch, only their sizes with --batch-check.
func (s *store) objects(ctx context.Context, mode string, names []string) ([]object, error) {
	out, err := s.run(ctx, call{args: []string{"cat-file", mode + "=%(objecttype) %(objectsize)"}, stdin: []byte(strings.Join(names, "\n") + "\n")})
	if err != nil {
		return nil, err
	}
	objects := make([]object, len(names))
	for i := range objects {
		var header []byte
		header, out, _ = bytes.Cut(out, []byte("\n"))
		kind, digits, _ := strings.Cut(string(header), " ")
		size, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			continue // "NAME missing"
		}
		objects[i] = object{kind: kind, size: size}
		if mode == "--batch" {
			objects[i].content = out[:size]
			out = out[size+1:]
		}
	}
	return objects, nil
}

// smallObjects returns objects by id: all with their sizes, and those up to a size with their contents.
func (s *store) smallObjects(ctx context.Context, ids []string, sizeLimit int64) (map[string]object, error) {
	sized, err := s.objects(ctx, "--batch-check", ids)
	if err != nil {
		return nil, err
	}
	byID := map[string]object{}
	var small []string
	for i, id := range ids {
		if _, seen := byID[id]; !seen && sized[i].size <= sizeLimit {
			small = append(small, id)
		}
		byID[id] = sized[i]
	}
	loaded, err := s.objects(ctx, "--batch", small)
	for i, object := range loaded {
		byID[small[i]] = object
	}
	return byID, err
}

// readTree fills a scratch index with a tree, and returns the index's path.
func (s *store) readTree(ctx context.Context, tree string) (string, error) {
	index := filepath.Join(s.dir, "scratch-index")
	return index, s.do(ctx, call{index: index, args: []string{"read-tree", tree}})
}

// attributes returns, for each path, the values that a tree's .gitattributes files give to the named attributes.
func (s *store) attributes(ctx context.Context, tree string, paths []string, names ...string) (map[string][]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	index, err := s.readTree(ctx, tree)
	if err != nil {
		return nil, err
	}
	out, err := s.run(ctx, call{index: index, stdin: nulTerminated(paths), args: append([]string{"check-attr", "--cached", "-z", "--stdin"}, names...)})
	values := map[string][]string{}
	for answer := range slices.Chunk(strings.Split(string(out), "\x00"), 3) { // path, attribute, value
		if len(answer) == 3 {
			values[answer[0]] = append(values[answer[0]], answer[2])
		}
	}
	return values, err
}

// nulTerminated is the input of a command that was given -z.
func nulTerminated(entries []string) []byte { return []byte(strings.Join(entries, "\x00") + "\x00") }

var gitVersion = regexp.MustCompile(`(\d+)\.(\d+)\S*`)

// GitVersion returns the version of git, and an error when it is missing or too old.
func GitVersion(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	match := gitVersion.FindStringSubmatch(string(out))
	if err != nil || match == nil {
		return "", errors.New("git is not on PATH: install git 2.32 or later")
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	if major < 2 || major == 2 && minor < 32 {
		return match[0], fmt.Errorf("git %s is too old: install 2.32 or later", match[0])
	}
	return match[0], nil
}
