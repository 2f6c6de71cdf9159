package sandbox_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tatara/internal/files"
	"tatara/internal/machine"
	"tatara/internal/sandbox"
)

// tree holds the content of files by their paths.
type tree map[string]string

// A fixture is a machine with an empty home folder, and a checkout in that folder as on many CI runners.
type fixture struct {
	*testing.T
	root, home string
	options    sandbox.Options
	project    *sandbox.Project
	// company is set for a machine whose registries only its proxy can reach.
	company *company
}

func setUp(t *testing.T) *fixture {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, files.RemoveAll(root)) })
	f := &fixture{T: t, root: root, home: filepath.Join(root, "home")}
	f.options = sandbox.Options{Checkout: filepath.Join(f.home, "run/repo"), Cache: filepath.Join(f.home, "run/cache")}
	// Of the real environment only the toolchains are kept, and no registry can be reached.
	toolchains := machine.ParseEnv(os.Environ()).Toolchains().Only([]string{"RUSTUP_HOME", "PYENV_ROOT", "JAVA_HOME"})
	f.setenv(toolchains.List()...)
	f.setenv("HOME="+f.home, "PATH="+os.Getenv("PATH"), "GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", "PIP_NO_INDEX=1")
	f.setenv("npm_config_registry=" + f.serve(nil))
	must(t, os.MkdirAll(f.options.Checkout, 0o755))
	if err := sandbox.Available(t.Context(), f.options.Environ); err != nil {
		t.Skip(err)
	}
	return f
}

func (f *fixture) setenv(pairs ...string) { f.options.Environ = append(f.options.Environ, pairs...) }

// withoutBubblewrap makes the machine a container in which bubblewrap can't start.
func (f *fixture) withoutBubblewrap(asked machine.Sandboxing) *fixture {
	if !sandbox.CanDoWithout(asked) {
		f.Skip("this kernel has no Landlock")
	}
	f.options.Sandbox = asked
	programs := f.write(filepath.Join(f.root, "container"), tree{"bwrap": "#!/bin/sh\nexit 1"})
	f.setenv("PATH=" + programs + ":" + machine.ParseEnv(f.options.Environ)["PATH"])
	return f
}

func (f *fixture) inCheckout(name string) string { return filepath.Join(f.options.Checkout, name) }

// write creates the files in dir, and returns dir.
func (f *fixture) write(dir string, content tree) string {
	f.Helper()
	for name, text := range content {
		path := filepath.Join(dir, name)
		must(f.T, os.MkdirAll(filepath.Dir(path), 0o755))
		must(f.T, os.WriteFile(path, []byte(text), 0o755))
	}
	return dir
}

func (f *fixture) link(target, path string) {
	f.Helper()
	must(f.T, os.MkdirAll(filepath.Dir(path), 0o755))
	must(f.T, os.Symlink(target, path))
}

// prepare adds content to the checkout, prepares it, and returns the notes.
func (f *fixture) prepare(content tree) string {
	f.Helper()
	f.write(f.options.Checkout, content)
	project, err := sandbox.Prepare(f.Context(), f.options)
	must(f.T, err)
	f.Cleanup(func() { must(f.T, project.Close()) })
	f.project = project
	return strings.Join(project.Notes, "\n")
}

func (f *fixture) run(command string, files ...sandbox.File) sandbox.Result {
	f.Helper()
	result, err := f.project.Run(f.Context(), sandbox.Check{Command: command, Files: files})
	must(f.T, err)
	return result
}

// pass runs a check that must succeed, and returns its output.
func (f *fixture) pass(command string, files ...sandbox.File) string {
	f.Helper()
	result := f.run(command, files...)
	if result.Exit != 0 || result.Stopped != "" {
		f.Fatalf("%s: %+v\nnotes: %q", command, result, f.project.Notes)
	}
	return result.Output
}

// outside runs a command in the checkout with no sandbox, to make lock files and the like.
func (f *fixture) outside(command string, env ...string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", command)
	cmd.Dir = f.options.Checkout
	cmd.Env = append(cmd.Env, f.options.Environ...)
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func wantNoText(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("%q is in:\n%s", text, got)
		}
	}
}

func zipped(t *testing.T, content tree) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for name, text := range content {
		file, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(file, text)
		must(t, err)
	}
	must(t, archive.Close())
	return buffer.String()
}

func tarball(t *testing.T, content tree) string {
	var buffer bytes.Buffer
	compressed := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(compressed)
	for name, text := range content {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}))
		_, err := io.WriteString(archive, text)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, compressed.Close())
	return buffer.String()
}
