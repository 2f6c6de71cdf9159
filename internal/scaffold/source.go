package scaffold

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tatara/internal/config"
)

// Source is where a job gets tatara: a git repository with a commit, or an archive with its checksum.
type Source struct {
	URL, Commit string
	// Ref is the tag or branch that Commit was found under, if one was named.
	Ref    string
	SHA256 string
}

// PinName is the job's variable that fixes which tatara it runs.
func (s Source) PinName() string {
	if s.SHA256 != "" {
		return "TATARA_SHA256"
	}
	return "TATARA_COMMIT"
}

// Pin is that variable's value.
func (s Source) Pin() string { return cmp.Or(s.SHA256, s.Commit) }

// PinLine sets the variable in YAML.
func (s Source) PinLine() string {
	line := s.PinName() + ": " + strconv.Quote(s.Pin())
	if s.Ref != "" {
		return line + " # " + s.Ref
	}
	return line
}

// Origin is what the user said about where tatara comes from.
type Origin struct {
	// URL is a git repository, of which Ref names the commit. With SHA256 it is an archive of `make dist`.
	URL, Ref, SHA256 string
}

func (o Origin) resolve(ctx context.Context) (Source, error) {
	address, err := parseSource(o.URL)
	if err != nil {
		return Source{}, err
	}
	if o.SHA256 == "" && !strings.HasSuffix(address, ".tar.gz") {
		return resolveSource(ctx, address, o.Ref)
	}
	archive := Source{URL: address, SHA256: strings.ToLower(o.SHA256)}
	switch {
	case !checksum.MatchString(o.SHA256):
		return Source{}, config.Errorf("an archive needs --sha256 with its 64 digits from checksums.txt")
	case o.Ref != "":
		return Source{}, config.Errorf("--ref is for a git repository, and --sha256 for an archive: give one of them")
	case !archive.OverHTTP() && !strings.HasPrefix(address, "file://"):
		return Source{}, config.Errorf("with --sha256, --source must be the archive's https or file URL")
	}
	return archive, nil
}

var (
	// plainText means the same to YAML, to both forges' variable expansion and to a shell, and is no option.
	plainText = regexp.MustCompile(`^[\w/][\w@%+=:./~-]*$`)
	scpForm   = regexp.MustCompile(`^([\w.-]+@)?\w[\w.-]*:[^:@]+$`)
	commitID  = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	checksum  = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
)

// resolveSource finds the commit that ref names, or that of the default branch when ref is empty.
func resolveSource(ctx context.Context, address, ref string) (Source, error) {
	if commitID.MatchString(ref) {
		return Source{URL: address, Commit: strings.ToLower(ref)}, nil
	}
	if ref != "" && !plainText.MatchString(ref) {
		return Source{}, config.Errorf("--ref %q is not a tag, a branch or a commit", ref)
	}
	names := []string{"HEAD"}
	if ref != "" {
		// An annotated tag is an object of its own, and ^{} is the commit behind it.
		names = []string{"refs/tags/" + ref + "^{}", "refs/tags/" + ref, "refs/heads/" + ref, ref + "^{}", ref}
	}
	commits, err := listRemote(ctx, address, names)
	if err != nil {
		return Source{}, err
	}
	for _, name := range names {
		if commit := commits[name]; commitID.MatchString(commit) {
			return Source{URL: address, Commit: commit, Ref: ref}, nil
		}
	}
	return Source{}, config.Errorf("%s has no %s: give --ref a tag, a branch, or all 40 digits of a commit",
		address, cmp.Or(ref, "default branch"))
}

// parseSource never quotes its input in an error: a URL can hold a password.
func parseSource(typed string) (string, error) {
	text := strings.TrimSpace(typed)
	if text == "" {
		return "", config.Errorf("--source GIT-URL is missing: the job gets tatara from the git repository or the archive that you name there")
	}
	if info, err := os.Stat(text); err == nil && info.IsDir() {
		if text, err = filepath.Abs(text); err != nil {
			return "", err
		}
	}
	if !plainText.MatchString(text) {
		return "", config.Errorf("--source goes into a CI file, so it must start with a letter, a digit or /, and hold only those and _@%%+=:.~-")
	}
	if !strings.Contains(text, "://") && (filepath.IsAbs(text) || scpForm.MatchString(text)) {
		return text, nil
	}
	u, err := url.Parse(text)
	if err != nil || !slices.Contains([]string{"https", "http", "ssh", "file"}, u.Scheme) || u.Path == "" ||
		strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-") {
		return "", config.Errorf("--source is not a git URL such as https://HOST/OWNER/tatara.git, or a folder")
	}
	// Over HTTP, a lone user name is often a token.
	_, hasPassword := u.User.Password()
	if hasPassword || u.User != nil && u.Scheme != "ssh" {
		return "", config.Errorf("--source holds a user name or a password, which would be committed: give the URL without it")
	}
	return text, nil
}

// listRemote maps the refs that match the patterns to their objects.
func listRemote(ctx context.Context, address string, patterns []string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := config.Git(ctx, append([]string{"ls-remote", "--", address}, patterns...)...)
	if err != nil {
		return nil, config.Errorf("--source can't be read (%w): check the URL, or skip this look-up by giving --ref all 40 digits of a commit", err)
	}
	commits := map[string]string{}
	for line := range strings.Lines(out) {
		object, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[name] = object
	}
	return commits, nil
}

// OverHTTP reports whether a runner can be expected to reach the source.
func (s Source) OverHTTP() bool {
	return strings.HasPrefix(s.URL, "https://") || strings.HasPrefix(s.URL, "http://")
}
