package workspace

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/fault"
)

func TestMessage(t *testing.T) {
	for want, commit := range map[string]Commit{
		"Fix it\n\nTatara-Tree: t\n":                      {Subject: "Fix it", Body: " \n", Tree: "t"},
		"F\u2060ix #1\n\n@\u2060dana\n\nTatara-Tree: t\n": {Subject: "F\u2060ix #1", Body: "@\u2060dana", Tree: "t"},
		"Fix it now\n\nWhy.\n\n  code\n\nSigned-off-by: A Bot <a@example.com>\nTatara-Tree: t\n": {
			Subject: "Fix it\nnow", Body: "\nWhy. \r\n\r\n  co\x00de\n\n", Tree: "t", SignOff: true, Name: "A\nBot", Email: "a@example.com",
		},
	} {
		if got := commit.Message(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// keygen returns the two halves of a new SSH key.
func keygen(t *testing.T, options string) (private, public string) {
	dir := t.TempDir()
	sh(t, dir, "ssh-keygen -q -C '' -f key "+options)
	return string(must(os.ReadFile(filepath.Join(dir, "key")))), sh(t, dir, "cat key.pub")
}

func TestGitVerifiesTheSignature(t *testing.T) {
	for keyType, format := range map[string]string{"ed25519": "sha1", "ecdsa": "sha256", "rsa -b 2048 -m PEM": "sha1"} {
		t.Run(keyType, func(t *testing.T) {
			t.Parallel()
			private, public := keygen(t, "-N '' -t "+keyType)
			source := local(t, "git init -q -b main --object-format="+format+"; git commit -q --allow-empty -m one")
			w := fresh(t)
			tree := must(w.Stage(t.Context(), source, source.Head, newFilePatch("x", "x"), 1<<20)).Tree
			unsigned := Commit{Tree: tree, Subject: "Add x", Body: "Née.\n\nBecause.", Name: "Bot", Email: "bot@example.com", SignOff: true}
			signed := unsigned
			signed.SigningKey = []byte(private)
			for _, commit := range []Commit{unsigned, signed} {
				if err := w.Publish(t.Context(), source, "tatara/x", commit); err != nil {
					t.Fatal(err)
				}
			}
			got := sh(t, source.URL, "echo 'bot@example.com "+public+"' >signers; git config gpg.ssh.allowedSignersFile signers\n"+
				"git fsck --strict --no-dangling; git verify-commit tatara/x 2>log; git log -1 --format='%G? %(trailers)' tatara/x")
			if want := "G Signed-off-by: Bot <bot@example.com>\nTatara-Tree: " + tree; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if err := w.checkBranch(t.Context(), source, "tatara/x"); err != nil {
				t.Errorf("a signed commit is not tatara's own: %v", err)
			}
		})
	}
}

func TestAKeyIsReadAsItWasPasted(t *testing.T) {
	t.Parallel()
	private, public := keygen(t, "-N '' -t ed25519")
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	lineEnds := func(end string) string { return strings.ReplaceAll(private, "\n", end) }
	for name, pasted := range map[string]string{
		"CRLF": lineEnds("\r\n"), "no final newline": strings.TrimSpace(private), "one line": lineEnds(" "), "indented": lineEnds("\n  "),
		"escaped and quoted": `"` + lineEnds(`\n`) + `"`, "base64": encode(private), "base64 of CRLF": encode(lineEnds("\r\n")),
		"wrapped base64": encode(private)[:76] + "\n" + encode(private)[76:] + "\n",
	} {
		if key, err := ParseSigningKey([]byte(pasted)); err != nil || key.PublicKey() != public {
			t.Errorf("%s: %v", name, err)
		}
	}
	locked, _ := keygen(t, "-N secret -a 1 -t ed25519")
	lockedPEM, _ := keygen(t, "-N secret -t ecdsa -m PEM")
	lockedPKCS8, _ := keygen(t, "-N secret -t ecdsa -m PKCS8")
	lines := strings.Split(private, "\n")
	for pasted, want := range map[string]string{
		locked: "passphrase", lockedPEM: "passphrase", encode(lockedPKCS8): "passphrase",
		public: "a public key", encode(public): "a public key",
		"-----BEGIN PGP PRIVATE KEY BLOCK-----": "PGP",
		"":                                      "not an SSH private key", "/builds/key": "not an SSH private key", private[:200]: "not an SSH private key",
		strings.Join(slices.Concat(lines[:2], lines[4:]), "\n"): "damaged",
	} {
		if _, err := ParseSigningKey([]byte(pasted)); fault.Of(err) != fault.Final || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACommitOfTheFirstReleaseIsStillItsOwn(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	w, commit := h.staged(t)
	sh(t, t.TempDir(), "git clone -q "+h.cloneURL()+` .; echo old >old; git add old
		git commit -qm 'Add it' -m "Tatara-Tree: $(git write-tree)"; git push -q origin HEAD:tatara/x`)
	if err := w.Publish(t.Context(), h.source, "tatara/x", commit); err != nil || h.repo.Commits("tatara/x")[0].Message+"\n" != commit.Message() {
		t.Errorf("not replaced: %v", err)
	}
}

func (h hosted) cloneURL() string {
	return strings.Replace(h.source.URL, "://", "://x:"+h.source.Token+"@", 1)
}

func (h hosted) remake(_ context.Context, message, tree string, parents []string) (string, error) {
	return h.repo.SignedCommit(tree, parents[0], forges.Commit{Author: "forge", Message: message})
}

func TestRemakeSurvivesAKillAtEveryRequest(t *testing.T) {
	t.Parallel()
	for step, killed := int32(1), true; killed; step++ {
		h := host(t, forges.RepoSpec{})
		w, commit := h.staged(t)
		commit.Remake = h.remake
		ctx, kill := context.WithCancel(t.Context())
		var requests atomic.Int32
		h.server.OnRequest(func(r forges.Request) forges.Fault {
			if r.Method == http.MethodPost && requests.Add(1) == step {
				return forges.Fault{Then: kill}
			}
			return forges.Fault{}
		})
		err := w.Publish(ctx, h.source, "tatara/x", commit)
		killed = ctx.Err() != nil
		kill()
		if !killed && err != nil {
			t.Fatal(err)
		}
		h.server.OnRequest(nil)
		again, _ := h.staged(t)
		if err := again.Publish(t.Context(), h.source, "tatara/x", commit); err != nil {
			t.Fatalf("after a kill at request %d: %v", step, err)
		}
		refs := sh(t, t.TempDir(), "git ls-remote --refs "+h.cloneURL()+" | cut -f2 | xargs")
		got := fmt.Sprint(h.repo.Commits("tatara/x")[0].Author, " ", len(h.server.Writes()), " ", refs)
		if want := "forge 1 refs/heads/main refs/heads/tatara/x"; got != want {
			t.Errorf("after a kill at request %d, the author, the pushes to branches and the refs are %s", step, got)
		}
	}
}

func TestRemakeNeverOverwritesAPerson(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	w, commit := h.staged(t)
	var theirs string
	commit.Remake = func(ctx context.Context, message, tree string, parents []string) (string, error) {
		theirs = h.repo.Push("tatara/x", forges.Commit{Author: "dana"})
		return h.remake(ctx, message, tree, parents)
	}
	if err := w.Publish(t.Context(), h.source, "tatara/x", commit); !errors.Is(err, ErrBranchTaken) || h.repo.Head("tatara/x") != theirs {
		t.Errorf("got %v", err)
	}
}

func TestAnotherCommitThanTheOneAskedForIsNotPublished(t *testing.T) {
	t.Parallel()
	h := host(t, forges.RepoSpec{})
	w, commit := h.staged(t)
	commit.Remake = func(_ context.Context, _, _ string, parents []string) (string, error) { return parents[0], nil }
	if err := w.Publish(t.Context(), h.source, "tatara/x", commit); fault.Of(err) != fault.Final || h.repo.Head("tatara/x") != "" {
		t.Errorf("got %v", err)
	}
}
