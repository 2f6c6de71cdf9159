package config

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"tatara/internal/forge"
	"tatara/internal/naming"
)

// Scope is the part of a repository that tatara works on, as the long form of a repos entry gives it.
// The zero value is the whole of the default branch.
type Scope struct {
	// Branch stands in for the default branch.
	Branch string
	// Paths are folders and files from the repository's root, with forward slashes and none at either end.
	Paths []string
}

// ScopedAddress is a repos entry in the long form.
type ScopedAddress struct {
	Address
	Scope
}

// ScopeOf returns the scope of a repository that goes by any of these paths. An entry that names the
// repository outranks one for its owner, and a subgroup's entry outranks its parent's.
func (c *Config) ScopeOf(kind forge.Kind, repoPaths ...string) Scope {
	var owner ScopedAddress
	for _, entry := range c.Scopes {
		for _, repoPath := range repoPaths {
			repo := Address{Kind: kind, Path: repoPath}
			if entry.Same(repo) {
				return entry.Scope
			}
			if entry.Covers(repo) && len(entry.Path) > len(owner.Path) {
				owner = entry
			}
		}
	}
	return owner.Scope
}

// repoList is the value of repos.
type repoList struct {
	repos []string
	// scopes are the entries in the long form.
	scopes []ScopedAddress
}

var yamlCollection = regexp.MustCompile(`^\s*([\[{]|- )`)

// parseRepos also takes the long form from a variable, where it is written as YAML or JSON.
// The variable's scopes outrank the file's, which hold whatever selects the repositories.
func (c *Config) parseRepos(typed typedList) ([]Address, error) {
	texts := typed.words()
	if yamlCollection.MatchString(typed.text) {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(typed.text), &document); err != nil {
			return nil, err
		}
		long, err := c.Hosts.readRepoList(document.Content[0])
		if err != nil {
			return nil, err
		}
		c.Scopes = append(long.scopes, c.Scopes...)
		texts = long.repos
	}
	if len(texts) > forge.MaxRepos {
		return nil, fmt.Errorf("%d repositories; the limit is %d, so split the project", len(texts), forge.MaxRepos)
	}
	var repos []Address
	for _, text := range texts {
		address, err := c.Hosts.ParseAddress(text)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(repos, address.Same) {
			repos = append(repos, address)
		}
	}
	return repos, nil
}

func (h Hosts) readRepoList(node *yaml.Node) (repoList, error) {
	entries := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		entries = node.Content
	}
	var l repoList
	for _, entry := range entries {
		var repo string
		if entry.Decode(&repo) == nil {
			l.repos = append(l.repos, repo)
		} else if err := l.addLongEntry(h, entry); err != nil {
			return l, lineError{line: entry.Line, error: fmt.Errorf("repos: %w", err)}
		}
	}
	return l, nil
}

func (l *repoList) addLongEntry(hosts Hosts, node *yaml.Node) (err error) {
	var fields map[string]yaml.Node
	if node.Decode(&fields) != nil {
		return errors.New("an entry is a repository, or the keys repo, branch and paths, each once")
	}
	var repo string
	var entry ScopedAddress
	for key, value := range fields {
		switch strings.ToLower(key) {
		case "repo":
			repo, err = decodeText(&value)
		case "branch":
			entry.Branch, err = decodeBranch(&value)
		case "paths":
			entry.Paths, err = decodePaths(&value)
		default:
			return fmt.Errorf("unknown key %q; an entry takes repo, branch and paths", key)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	if repo == "" {
		return errors.New("an entry names no repository: start it with `- repo: owner/name`, and put branch and paths below with no dash")
	}
	if entry.Address, err = hosts.ParseAddress(repo); err != nil {
		return err
	}
	l.repos = append(l.repos, repo)
	at := slices.IndexFunc(l.scopes, func(other ScopedAddress) bool { return other.Same(entry.Address) })
	if at < 0 {
		l.scopes = append(l.scopes, entry)
	} else if first := l.scopes[at]; first.Branch != entry.Branch || !slices.Equal(first.Paths, entry.Paths) {
		return fmt.Errorf("%s is listed twice, with another branch or other paths: keep one entry, which can hold several paths", entry.Path)
	}
	return nil
}

func decodeText(node *yaml.Node) (string, error) {
	var text string
	if node.Decode(&text) != nil {
		return "", errors.New("takes one value")
	}
	return strings.TrimSpace(text), nil
}

func decodeBranch(node *yaml.Node) (string, error) {
	typed, err := decodeText(node)
	if err != nil || typed == "" {
		return "", err
	}
	branch := strings.TrimPrefix(typed, "refs/heads/")
	switch {
	case !naming.ValidBranch(branch):
		return "", fmt.Errorf("%q is not the name of one branch, such as develop or release/2.x", typed)
	case strings.HasPrefix(branch, naming.Namespace):
		return "", fmt.Errorf("%q is among tatara's own branches: name the one that its changes are merged into", typed)
	}
	return branch, nil
}

// decodePaths returns nil when one of the paths is the whole repository.
func decodePaths(node *yaml.Node) ([]string, error) {
	var typed []string
	var text string
	if node.Decode(&text) == nil {
		typed = splitPhrases(text)
	} else if node.Decode(&typed) != nil {
		return nil, errors.New("takes a list of folders and files, one `- item` a line")
	}
	var paths []string
	for _, text := range typed {
		cleaned, err := cleanPath(text)
		if err != nil {
			return nil, err
		}
		paths = append(paths, cleaned)
	}
	if slices.Contains(paths, ".") {
		return nil, nil
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

var (
	everythingBelow = regexp.MustCompile(`(^|/)\*\*?(/\*)?/?$`)
	driveOrURL      = regexp.MustCompile(`^([A-Za-z]:|~|\w+:/)/`)
)

func cleanPath(typed string) (string, error) {
	slashed := strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/")
	cleaned := path.Clean(strings.TrimLeft(everythingBelow.ReplaceAllString(slashed, ""), "/"))
	switch {
	case slashed == "" || strings.ContainsFunc(slashed, unicode.IsControl):
		return "", fmt.Errorf("%q is not a path: write it with forward slashes, such as services/billing", typed)
	case driveOrURL.MatchString(slashed) || cleaned == ".." || strings.HasPrefix(cleaned, "../"):
		return "", fmt.Errorf("%q is not inside the repository: write it from the root, such as services/billing", typed)
	case strings.ContainsAny(cleaned, "*?") || strings.HasPrefix(cleaned, "!"):
		return "", fmt.Errorf("%q is a pattern: list each folder or file", typed)
	}
	return cleaned, nil
}
