package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tatara/internal/forge"
)

// Pattern is one entry of exclude. With no Kind it matches on both forges.
type Pattern struct {
	Kind forge.Kind
	Glob string
	// mayMatchUnseen is set when repositories that it could match were not listed.
	mayMatchUnseen bool
}

func (h Hosts) parsePatterns(typed typedList) ([]Pattern, error) {
	var patterns []Pattern
	for _, text := range typed.words() {
		kind, parts, err := h.split(text)
		if err != nil {
			return nil, err
		}
		glob := strings.ToLower(strings.Join(parts, "/"))
		if _, err := path.Match(glob, ""); err != nil || glob == "" {
			return nil, fmt.Errorf("%q is not a repository or a pattern such as acme/legacy-*", glob)
		}
		patterns = append(patterns, Pattern{Kind: kind, Glob: glob})
	}
	return patterns, nil
}

// Excludes reports whether an entry of exclude matches a repository.
func (c *Config) Excludes(kind forge.Kind, repoPath string) bool {
	return slices.ContainsFunc(c.Exclude, func(p Pattern) bool { return p.matches(kind, repoPath) })
}

func (p Pattern) appliesOn(kind forge.Kind) bool { return p.Kind == "" || p.Kind == kind }

// matches reports whether the pattern names a repository, its bare name or a group above it.
func (p Pattern) matches(kind forge.Kind, repoPath string) bool {
	repoPath = strings.ToLower(repoPath)
	names := []string{path.Base(repoPath)}
	for above := repoPath; above != "." && above != "/"; above = path.Dir(above) {
		names = append(names, above)
	}
	return p.appliesOn(kind) && slices.ContainsFunc(names, func(name string) bool {
		matched, _ := path.Match(p.Glob, name)
		return matched
	})
}

// DropForge takes a forge's repositories out of the project, as when it has no token.
func (c *Config) DropForge(kind forge.Kind) {
	c.Repos = slices.DeleteFunc(c.Repos, func(a Address) bool { return a.Kind == kind })
	for i, pattern := range c.Exclude {
		if pattern.appliesOn(kind) {
			c.Exclude[i].mayMatchUnseen = true
		}
	}
}

// IdleExcludes returns a warning for each entry of exclude that matches none of the
// repositories that were left out. It is for a project that could be listed in full.
func (c *Config) IdleExcludes(leftOut []forge.Repo) []string {
	// With --repo the file's entries may be meant for the rest of the project.
	isPart := c.File != "" && c.reposAreNamed()
	var warnings []string
	for _, pattern := range c.Exclude {
		matched := slices.ContainsFunc(leftOut, func(repo forge.Repo) bool { return pattern.matches(repo.Kind, repo.Path) })
		if matched || pattern.mayMatchUnseen || isPart && !slices.ContainsFunc(c.Repos, pattern.liesUnder) {
			continue
		}
		warnings = append(warnings, c.describeIdle(pattern))
	}
	return warnings
}

// liesUnder reports whether the pattern can match only repositories that a wildcard lists.
func (p Pattern) liesUnder(a Address) bool {
	return a.All && p.appliesOn(a.Kind) && strings.HasPrefix(p.Glob, strings.ToLower(a.Path)+"/")
}

func (c *Config) describeIdle(pattern Pattern) string {
	entry := pattern.Glob
	if pattern.Kind != "" {
		entry = c.Hosts.URL(Address{Kind: pattern.Kind, Path: pattern.Glob})
	}
	if !slices.ContainsFunc(c.Repos, func(a Address) bool { return a.All && pattern.appliesOn(a.Kind) }) {
		return fmt.Sprintf("the exclude entry %q matches no repository of the project: correct it, or remove it", entry)
	}
	return fmt.Sprintf("the exclude entry %q matches no active repository that the token can see: check its spelling. "+
		"An archived repository needs no entry, since a wildcard leaves it out", entry)
}
