package workspace

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sh runs a script as a person or an agent would.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=p", "GIT_AUTHOR_EMAIL=p@example.com", "GIT_COMMITTER_NAME=p", "GIT_COMMITTER_EMAIL=p@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func fresh(t *testing.T) *Workspace {
	w := must(New())
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	return w
}

// editing returns a repository made by script, and the folder of its checkout.
func editing(t *testing.T, script string) (*Workspace, Source, string) {
	t.Parallel()
	remote := t.TempDir()
	head := sh(t, remote, "git init -q -b main; seq 30 >a.txt; git add -A\n"+script+"\ngit commit -qm one; git rev-parse HEAD")
	w, source := fresh(t), Source{Folder: "github/acme/api", URL: remote, Branch: "main", Head: head}
	if err := w.CheckoutForEditing(t.Context(), source); err != nil {
		t.Fatal(err)
	}
	return w, source, filepath.Join(w.Dir(), source.Folder)
}

// publish takes a patch through a second workspace, as `tatara apply` does.
func publish(t *testing.T, source Source, patch []byte) error {
	w, base := fresh(t), source.Head
	source.Head = sh(t, source.URL, "git rev-parse main")
	staged, err := w.Stage(t.Context(), source, base, patch, 1<<20)
	if err != nil {
		return err
	}
	return w.Publish(t.Context(), source, "tatara/x", Commit{Tree: staged.Tree, Subject: "Change it", Name: "bot", Email: "bot@example.com"})
}

func TestEveryKindOfEditSurvives(t *testing.T) {
	w, source, dir := editing(t, `printf 'x\r\n' >crlf.txt; seq 50 >old.txt; echo x >run.sh; echo gone >gone; echo build/ >.gitignore; git add -A
		echo '* text=auto' >.gitattributes; git add .gitattributes`)
	if patch := must(w.Diff(t.Context(), source)); len(patch) != 0 {
		t.Fatalf("an untouched checkout has a diff:\n%s", patch)
	}
	want := sh(t, dir, `git mv old.txt 'new näme.txt'; chmod +x run.sh; rm gone; printf '\0\1\377' >blob.bin; printf 'caf\351 \n' >latin1.txt
		ln -s a.txt link; : >empty; printf 'y\r\n' >>crlf.txt; mkdir build; echo junk >build/out
		git add -A; git commit -qm 'the agent may commit'; git rev-parse HEAD^{tree}`)
	if err := publish(t, source, must(w.Diff(t.Context(), source))); err != nil {
		t.Fatal(err)
	}
	if got := sh(t, source.URL, "git rev-parse tatara/x^{tree}"); got != want {
		t.Errorf("the published tree differs:\n%s", sh(t, source.URL, "git show --stat tatara/x"))
	}
}

func TestNothingThatTheAgentWroteRuns(t *testing.T) {
	w, source, dir := editing(t, "git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,sub")
	ran := filepath.Join(t.TempDir(), "ran")
	sh(t, dir, `arm() { mkdir -p .git/hooks; for h in pre-commit pre-push post-index-change reference-transaction; do
			printf '#!/bin/sh\ntouch `+ran+`\n' >.git/hooks/$h; chmod +x .git/hooks/$h; done
		git config core.fsmonitor 'touch `+ran+`'; git config filter.x.clean 'touch `+ran+`'; git config diff.x.command 'touch `+ran+`'
		echo '* filter=x diff=x' >.gitattributes; }
		(cd sub; git init -q; echo 1 >f; git add f; git commit -qm f; arm; echo 2 >f)
		(git init -q unborn; cd unborn; echo 1 >f; arm); arm; echo more >>a.txt`)
	if _, err := w.Diff(t.Context(), source); !errors.Is(err, ErrSubmodule) {
		t.Errorf("with an edit in the submodule: %v", err)
	}
	if err := w.Settle(t.Context(), source); err != nil {
		t.Fatal(err)
	}
	sh(t, dir, "echo more >>a.txt")
	if err := publish(t, source, must(w.Diff(t.Context(), source))); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a hook, a filter or a monitor ran")
	}
}

func TestALinkInPlaceOfTheCheckoutIsNotFollowed(t *testing.T) {
	w, source, dir := editing(t, "")
	outside := t.TempDir()
	sh(t, outside, "echo private >key; rm -rf "+dir+"; ln -s "+outside+" "+dir)
	if patch, err := w.Diff(t.Context(), source); err == nil {
		t.Errorf("read through the link:\n%s", patch)
	}
}

func TestAMovedBase(t *testing.T) {
	w, source, dir := editing(t, "")
	sh(t, dir, "sed s/^5$/five/ a.txt >b; mv b a.txt")
	patch := must(w.Diff(t.Context(), source))
	sh(t, source.URL, "sed s/^7$/seven/ a.txt >b; mv b a.txt; git commit -qam near")
	if err := publish(t, source, patch); err != nil {
		t.Fatal(err)
	}
	if got := sh(t, source.URL, "git show tatara/x:a.txt | grep -c e"); got != "2" {
		t.Errorf("the branch lacks one of the two edits: %s", got)
	}
	sh(t, source.URL, "sed s/^5$/cinq/ a.txt >b; mv b a.txt; git commit -qam conflict")
	if err := publish(t, source, patch); err == nil || !strings.Contains(err.Error(), "main has moved") {
		t.Errorf("on a conflict: %v", err)
	}
}

func TestOnlyItsOwnCommitIsReplaced(t *testing.T) {
	w, source, dir := editing(t, "")
	attempt := func() error {
		sh(t, dir, "echo more >>a.txt")
		return publish(t, source, must(w.Diff(t.Context(), source)))
	}
	if err := errors.Join(attempt(), attempt()); err != nil {
		t.Fatal(err)
	}
	own := sh(t, source.URL, "git rev-parse tatara/x")
	for _, byPerson := range []string{"git commit -qam mine", "git commit -qa --amend --no-edit"} {
		tip := sh(t, source.URL, "git checkout -qB tatara/x "+own+"; echo mine >>a.txt; "+byPerson+"; git checkout -q main; git rev-parse tatara/x")
		if err := attempt(); !errors.Is(err, ErrBranchTaken) || sh(t, source.URL, "git rev-parse tatara/x") != tip {
			t.Errorf("after %q: %v", byPerson, err)
		}
	}
	if err := w.checkBranch(t.Context(), source, "main"); !errors.Is(err, ErrBranchTaken) {
		t.Errorf("the default branch: %v", err)
	}
}

func TestAPatchCannotReachIntoGit(t *testing.T) {
	_, source, _ := editing(t, "")
	for _, path := range []string{".git/hooks/x", "../x", ".GIT/config"} {
		patch := "diff --git a/" + path + " b/" + path + "\nnew file mode 100644\n--- /dev/null\n+++ b/" + path + "\n@@ -0,0 +1 @@\n+x\n"
		if err := publish(t, source, []byte(patch)); err == nil {
			t.Errorf("%s was published", path)
		}
	}
}

func TestFileReadsTheCommitAndNotTheCheckout(t *testing.T) {
	w, source, dir := editing(t, "mkdir d; echo kept >'d/x 1'; git add -A")
	sh(t, dir, "echo changed >'d/x 1'; echo new >n")
	if file := must(w.File(t.Context(), source, source.Head, "d/x 1")); string(file.Content) != "kept\n" || !must(w.File(t.Context(), source, source.Head, "d")).Dir {
		t.Errorf("File = %+v", file)
	}
	for _, path := range []string{"n", "a 1", "a.txt\nHEAD"} {
		if _, err := w.File(t.Context(), source, source.Head, path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("File(%q): %v", path, err)
		}
	}
	if _, err := w.File(t.Context(), source, "--upload-pack=x", "a.txt"); err == nil {
		t.Error("an option passed for a commit")
	}
}

// local returns a repository in a folder, made by script.
func local(t *testing.T, script string) Source {
	remote := t.TempDir()
	head := sh(t, remote, "(\n"+script+"\n) >/dev/null 2>&1; git rev-parse HEAD")
	return Source{Folder: "github/acme/api", URL: remote, Branch: "main", Head: head}
}

func TestMessages(t *testing.T) {
	t.Parallel()
	source := local(t, `git init -q -b main; c() { git commit -q --allow-empty "$@"; }; c -m one; c -m two
		git checkout -qb topic; c -s -m 'fix: three' -m Why. --author 'Dana <d@example.com>'; git checkout -q main; git merge --no-ff topic -m Merge`)
	w := fresh(t)
	must(w.Paths(t.Context(), source))
	all := must(w.Messages(t.Context(), source, 10))
	want := Message{Author: "Dana", Email: "d@example.com", Subject: "fix: three", Body: "Why.\n\nSigned-off-by: p <p@example.com>"}
	signedOff := slices.DeleteFunc(slices.Clone(all), func(m Message) bool { return !m.SignedOff() })
	if len(all) != 3 || all[2].Subject != "one" || !slices.Equal(signedOff, []Message{want}) {
		t.Errorf("got %+v", all)
	}
	if got := must(w.Messages(t.Context(), source, 2)); !slices.Equal(got, all[:2]) {
		t.Errorf("the two newest are %+v", got)
	}
}
