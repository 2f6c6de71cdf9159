package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tatara/internal/files"
	"tatara/internal/machine"
)

// install runs the steps that the checkout calls for, and notes how each went.
func (p *Project) install(ctx context.Context) error {
	steps, err := findSteps(ctx, p.checkout, p.isHidden)
	if err != nil {
		return err
	}
	beyond := max(0, len(steps)-mostSteps)
	steps = steps[:len(steps)-beyond]
	p.folders = []string{"."}
	for _, s := range steps {
		if !slices.Contains(p.folders, s.dir) {
			p.folders = append(p.folders, s.dir)
		}
	}
	if isFile(p.checkout, setupFile) {
		steps = []step{{ownSetup, "."}}
		beyond = 0
	}
	if len(steps) == 0 {
		p.Notes = []string{"No dependencies were fetched: there is no manifest that tatara knows, and no " + setupFile + "."}
		return nil
	}
	err = p.keepingFiles(ctx, func() error { return p.runSteps(ctx, steps) })
	if beyond > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%d more projects in subfolders were left out, since tatara prepares at most %d.", beyond, mostSteps))
	}
	return err
}

func (p *Project) runSteps(ctx context.Context, steps []step) error {
	var programs []string
	for _, s := range steps {
		programs = append(programs, s.asks)
	}
	p.host = p.host.WithRegistries(ctx, programs...)
	if err := p.mirrors.write(p.cache); err != nil {
		return err
	}
	shown := p.viewWith(p.fetchTools())
	gate := newProxy(p.host, p.host.Endpoints(p.mirrors.addresses()...))
	deadline := time.Now().Add(p.limits.Setup)
	for _, s := range steps {
		j := p.newJob("set -e\ncd \"./$STEP_FOLDER\"\n"+s.script, time.Until(deadline).Round(time.Second))
		j.view = shown.clone()
		var result Result
		var err error
		switch {
		case j.timeout <= 0:
			result.Stopped = fmt.Sprint("the time for fetching, ", p.limits.Setup, ", was used up")
		case p.bwrap == "":
			result, err = p.fetchPlain(ctx, j, s.dir)
		default:
			result, err = p.fetchConfined(ctx, j, s.dir, gate)
		}
		if err != nil {
			return err
		}
		p.Notes = append(p.Notes, p.note(s, result))
	}
	p.Refusal = gate.refusal()
	if p.Refusal != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("While fetching, %v.", p.Refusal))
	}
	return nil
}

// fetchTools are the paths that a fetch reads on the machine.
func (p *Project) fetchTools() []string { return slices.Concat(p.tools, p.host.RegistryPaths()) }

func (p *Project) fetchConfined(ctx context.Context, j job, folder string, gate *proxy) (Result, error) {
	err := errors.Join(j.view.addFolder("--bind", p.checkout, ".", p.hidden), j.view.addFolder("--bind", p.cache, ".", p.hidden))
	if err != nil {
		return Result{}, err
	}
	j.network = newNetwork(ctx, gate)
	defer j.network.close()
	j.env = p.setupEnv("/tmp", folder)
	useProxy(j.env)
	j.fill = func(root string) error { return os.MkdirAll(root+j.env["HOME"], 0o700) }
	return j.runConfined(ctx, p.bwrap)
}

func (p *Project) fetchPlain(ctx context.Context, j job, folder string) (Result, error) {
	temp := filepath.Join(p.private, "setup")
	defer func() { _ = files.RemoveAll(temp) }()
	j.env = p.setupEnv(temp, folder)
	maps.Copy(j.env, p.host.Only(machine.ProxyVariables).WithoutAccounts())
	if err := os.MkdirAll(j.env["HOME"], 0o700); err != nil {
		return Result{}, err
	}
	prefix, err := p.landlockPrefix(p.fetchTools(), append(p.ownFolders(), temp)...)
	if err != nil {
		return Result{}, err
	}
	return j.runPlain(ctx, prefix)
}

// note says in one line how a step went.
func (p *Project) note(s step, result Result) string {
	subject := fmt.Sprintf("%s dependencies (%s)", s.ecosystem, s.tool)
	if s.dir != "." {
		subject += fmt.Sprintf(" of %q", s.dir)
	}
	switch {
	case result.Stopped != "":
		return fmt.Sprintf("%s are not complete: %s.", subject, result.Stopped)
	case result.Exit != 0:
		return fmt.Sprintf("%s are not complete: exit status %d, %q.", subject, result.Exit, cause(result.Output))
	case s.inCheckout != "" && isFolder(p.checkout, path.Join(s.dir, s.inCheckout)):
		return fmt.Sprintf("%s are installed in %q.", subject, p.inCheckout(s.dir, s.inCheckout))
	case s.inCache != "" && isFolder(p.cache, s.inCache):
		return fmt.Sprintf("%s are installed in %q.", subject, p.inCache(s.inCache))
	}
	return fmt.Sprintf("%s are ready. What was fetched is in the checkout or in %q.", subject, p.cache.Name())
}

// cause picks the words of a failed tool's output that most likely say why:
// from its first line that speaks of an error, or else its end.
func cause(output string) string {
	const longest = 300
	lines := strings.Split(strings.TrimSpace(output), "\n")
	first := slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(strings.ToLower(line), "error") || strings.Contains(line, "ERR")
	})
	if first < 0 {
		first = max(0, len(lines)-3)
	}
	return fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(strings.Join(lines[first:], " ")), " "))
}
