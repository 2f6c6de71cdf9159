package plan

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"tatara/internal/survey"
)

// addPipelines adds GitLab's pipeline file and all that it includes. Any project
// can take its pipeline from this repository, with the setting FILE@PROJECT:REF.
func (c *ciFiles) addPipelines(project *survey.Project) {
	c.addPipeline(".gitlab-ci.yml")
	if setting := c.repo.CIConfigPath; setting != "" && !c.includeSetting(setting) {
		c.unresolved = setting
	}
	for _, other := range project.Repos {
		file, owner := splitConfigPath(other.CIConfigPath)
		if c.isOwnProject(owner) {
			c.includeLocal(file)
		}
	}
}

func splitConfigPath(setting string) (file, project string) {
	file, project, _ = strings.Cut(setting, "@")
	project, _, _ = strings.Cut(project, ":")
	return file, project
}

func (c *ciFiles) addPipeline(name string) {
	name = c.add(name)
	if !c.firstVisit("pipeline", name) {
		return
	}
	documents, resolved := yamlDocuments(c.content(name))
	for _, document := range documents {
		resolved = resolved && document.Kind == yaml.MappingNode
	}
	// The key is also that of a child pipeline, and of a `spec` header.
	for _, value := range valuesOf(documents, "include") {
		entries, known := listItems(value, map[*yaml.Node]bool{})
		for _, entry := range entries {
			followed := c.include(entry)
			known = known && followed
		}
		resolved = resolved && known
	}
	if !resolved {
		c.unresolved = cmp.Or(c.unresolved, name)
	}
}

// listItems flattens one value, or lists of them. It is false when an item is a `!reference`,
// whose value depends on how all of the pipeline's files merge.
func listItems(node *yaml.Node, seen map[*yaml.Node]bool) (items []*yaml.Node, known bool) {
	node = withoutAlias(node)
	if seen[node] || node.IsZero() {
		return nil, true
	}
	seen[node] = true
	if node.Tag == "!reference" {
		return nil, false
	}
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}, true
	}
	known = true
	for _, child := range node.Content {
		inner, innerKnown := listItems(child, seen)
		items = append(items, inner...)
		known = known && innerKnown
	}
	return items, known
}

// includeEntry is the long form of an include.
type includeEntry struct {
	Local, Remote, Template, Component, Artifact, Project string
	File                                                  yaml.Node
}

// include adds the files that one entry names. Like the functions below, it reports whether those
// are all known. A file from elsewhere is never known: it can include any file of this project.
func (c *ciFiles) include(node *yaml.Node) bool {
	if node.Kind == yaml.ScalarNode {
		return c.includeLocation(node.Value)
	}
	var entry includeEntry
	if node.Decode(&entry) != nil {
		return false
	}
	switch {
	case entry.Local != "":
		return c.includeLocal(entry.Local)
	case entry.Remote != "":
		return c.includeRemote(entry.Remote)
	case entry.Component != "":
		return c.includeComponent(entry.Component)
	case entry.Project != "":
		return c.isOwnProject(entry.Project) && c.includeFiles(&entry.File)
	case entry.Artifact != "":
		c.includeLocal(entry.Artifact)
		return false // a job writes it
	}
	return entry.Template != "" // GitLab's own templates include only each other
}

func (c *ciFiles) includeSetting(setting string) bool {
	file, project := splitConfigPath(setting)
	if project == "" {
		return c.includeLocation(setting)
	}
	return c.isOwnProject(project) && c.includeLocal(file)
}

// includeLocation takes the short form of an include, which is a path or a URL.
func (c *ciFiles) includeLocation(location string) bool {
	if strings.Contains(c.expand(location), "://") {
		return c.includeRemote(location)
	}
	return c.includeLocal(location)
}

func (c *ciFiles) includeFiles(files *yaml.Node) bool {
	items, known := listItems(files, map[*yaml.Node]bool{})
	for _, item := range items {
		followed := c.includeLocal(item.Value)
		known = known && followed
	}
	return known && len(items) > 0
}

// includeComponent takes HOST/PROJECT/NAME@VERSION.
func (c *ciFiles) includeComponent(address string) bool {
	address, _, _ = strings.Cut(c.expand(address), "@")
	name, own := cutPrefixFold(address, withoutScheme(c.repo.URL)+"/")
	if !own || strings.Contains(name, "/") {
		return false
	}
	c.includeLocal("templates/" + name + "/template.yml")
	return c.includeLocal("templates/" + name + ".yml")
}

// includeRemote follows the address of one of this project's raw files.
func (c *ciFiles) includeRemote(address string) bool {
	address, _, _ = strings.Cut(c.expand(address), "?")
	page, own := cutPrefixFold(withoutScheme(address), withoutScheme(c.repo.URL)+"/")
	rest, raw := strings.CutPrefix(strings.TrimPrefix(page, "-/"), "raw/")
	if !own || !raw {
		return false
	}
	// A branch's name can hold slashes, so the path may start after any of them.
	known := !strings.Contains(rest, "%")
	for strings.Contains(rest, "/") {
		_, rest, _ = strings.Cut(rest, "/")
		followed := c.includeLocal(rest)
		known = known && followed
	}
	return known
}

var (
	// placeholder matches an input or a variable.
	placeholder = regexp.MustCompile(`\$\[\[.*?\]\]|\$\{\w+\}|\$\w+|%\w+%`)
	// wildcards turns a quoted path into an expression. A single star stays within one folder.
	wildcards = strings.NewReplacer(`\*\*/`, `.*`, `\*\*`, `.*`, `\*`, `[^/]*`)
)

// includeLocal takes a path in this repository, in which a placeholder can stand for anything.
func (c *ciFiles) includeLocal(name string) bool {
	name = strings.TrimLeft(c.expand(name), "/")
	glob := path.Clean(placeholder.ReplaceAllLiteralString(name, "**"))
	fixed, _, wild := strings.Cut(glob, "*")
	if !wild {
		c.addPipeline(name)
		return true
	}
	// A placeholder at the start can also be a URL, or a whole list of includes.
	known := fixed != "" || !placeholder.MatchString(name)
	if !known && strings.Trim(strings.TrimSuffix(glob, path.Ext(glob)), "*/") == "" {
		return false
	}
	folder, _ := path.Split(fixed)
	glob = path.Join(c.add(folder), glob[len(folder):])
	c.addPipelinesMatching(glob)
	return known
}

func (c *ciFiles) addPipelinesMatching(glob string) {
	if !c.firstVisit("glob", glob) {
		return
	}
	expression := "^" + wildcards.Replace(quotePath(glob))
	if strings.HasSuffix(glob, "*") {
		expression += `(?i:\.ya?ml)` // GitLab includes no other kind of file
	}
	pattern := regexp.MustCompile(expression + "$")
	c.patterns = append(c.patterns, pattern)
	for _, name := range c.tree {
		if pattern.MatchString(name) {
			c.addPipeline(name)
		}
	}
}

func (c *ciFiles) isOwnProject(name string) bool {
	return strings.EqualFold(strings.Trim(c.expand(name), "/"), c.repo.Path)
}

// expand fills in the predefined variables that name this project and its server.
func (c *ciFiles) expand(text string) string {
	server := strings.TrimSuffix(c.repo.URL, "/"+c.repo.Path)
	values := map[string]string{
		"CI_SERVER_URL": server, "CI_SERVER_FQDN": withoutScheme(server), "CI_SERVER_HOST": withoutScheme(server),
		"CI_PROJECT_URL": c.repo.URL, "CI_PROJECT_PATH": c.repo.Path,
		"CI_PROJECT_NAMESPACE": path.Dir(c.repo.Path), "CI_PROJECT_NAME": path.Base(c.repo.Path),
	}
	return placeholder.ReplaceAllStringFunc(text, func(variable string) string {
		return cmp.Or(values[strings.Trim(variable, "${}%")], variable)
	})
}

func withoutScheme(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
}
