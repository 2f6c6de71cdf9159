package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

var (
	// A fence's language is not on the page, so only a well-known one is passed on.
	languages = strings.Fields(`asm bash bat c c# c++ clojure cmake cmd console cpp cs csharp css csv dart diff docker dockerfile dotenv
		elixir env erlang fish fsharp go golang gradle graphql groovy haskell hcl html http ini java javascript jinja js json json5 jsonc jsx
		julia kotlin kt latex less log lua make makefile markdown math md mermaid nginx nix objc ocaml patch perl php plaintext powershell
		properties proto protobuf ps1 py python r rb regex rs rst ruby rust scala scss sh shell shell-session sql suggestion svelte swift
		terraform tex text tf toml ts tsx txt typescript vim vue xml yaml yml zig zsh`)
	// A forge shows a picture or a table in place of the code of these languages.
	pictured = strings.Fields(`geojson topojson stl plantuml glql json:table`)
	// GitLab draws these where an administrator has turned Kroki on.
	drawnByKroki = strings.Fields(`actdiag blockdiag bpmn bytefield c4plantuml d2 dbml diagramsnet ditaa erd excalidraw graphviz nomnoml
		nwdiag packetdiag pikchr rackdiag seqdiag structurizr svgbob umlet vega vegalite wavedrom wireviz`)

	// These match what a formula or a diagram holds without showing it.
	hiddenInTeX = pattern(`%.*|(?s:\\(?:[hv]?phantom|[gex]?def|let|(?:re)?newcommand|label|href|class|style|cssId|html[A-Z]\w*|` +
		`(?:text)?color\s*\{\s*(?i:white|transparent|#?f{3,6}))\b.*)`)
	hiddenInMermaid = pattern(`(?s:\A\s*---\n.*?\n\s*---|%%\{.*?(?:\}%%|\z)|\baccDescr\s*\{[^}]*\}?)|%%.*|\b(?:accTitle|accDescr)\s*:.*|(?m:(?:^|;)[ \t]*click\s.*)`)

	plainTeX = pattern(`^(?:[^\\%]|\\(?:frac|sqrt|sum|prod|log|ln|min|max|cdot|times|[lg]eq?|neq?|approx|in|to|left|right|` +
		`[lr]floor|[lr]ceil|infty|text|alpha|beta|delta|epsilon|lambda|mu|pi|sigma)(?:\b|[_\d]))*`)

	formula = pattern(`\$\$((?s:.+?))\$\$|\$([^\s$](?:[^$]*[^\s$])?)\$`)
	// GitLab shows only the text of [[text|page]].
	wikiTarget = pattern(`\[\[[^\[\]|\n]*(\|[^\[\]|\n]*)\]\]`)
)

func knownLanguage(word string) string {
	if slices.Contains(languages, strings.ToLower(word)) {
		return word
	}
	return ""
}

func isDrawn(language string) bool {
	language = strings.ToLower(language)
	return language == "math" || language == "mermaid" || slices.Contains(pictured, language)
}

// cutFence takes out a fence's info string, and what a drawing made from its code doesn't show.
func (p *page) cutFence(hidden *cuts, fence *ast.FencedCodeBlock) {
	if fence.Info == nil {
		return
	}
	word := p.languageOf(fence)
	hidden.replace(fence.Info.Segment.Start, fence.Info.Segment.Stop, knownLanguage(word))
	code := extent(fence)
	code.end = max(code.start, code.end-len("\n"))
	// GitLab reads what follows a colon as the language's parameters.
	language, _, _ := strings.Cut(strings.ToLower(word), ":")
	switch {
	case language == "math":
		// An escaped percent sign starts no comment.
		p.cutFormula(hidden, strings.ReplaceAll(p.source[code.start:code.end], `\%`, "  "), code.start)
	case p.home != nil && (isDrawn(language) || p.forge == GitLab && slices.Contains(drawnByKroki, language)):
		hidden.replace(code.start, code.end, "(a diagram, left out)")
	case language == "mermaid":
		hidden.dropMatches(hiddenInMermaid(), p.source[code.start:code.end], code.start)
	case isDrawn(language), isDrawn(word):
		hidden.drop(code.start, code.end)
	}
}

// languageOf returns the first word of a fence's info string.
func (p *page) languageOf(fence *ast.FencedCodeBlock) string {
	if fence.Info == nil {
		return ""
	}
	for word := range strings.FieldsSeq(html.UnescapeString(p.source[fence.Info.Segment.Start:fence.Info.Segment.Stop])) {
		return word
	}
	return ""
}

// cutFormula takes out the commands that are known to hide text. For an agent that edits, it ends
// the formula at the first command that is not known to show it.
func (p *page) cutFormula(hidden *cuts, tex string, offset int) {
	if p.home == nil {
		hidden.dropMatches(hiddenInTeX(), tex, offset)
	} else if plain := plainTeX().FindString(tex); plain != tex {
		hidden.replace(offset+len(plain), offset+len(tex), ellipsis)
	}
}

// eitherGroup returns the span of whichever of two groups matched. The other is at -1.
func eitherGroup(match []int) span { return span{max(match[2], match[4]), max(match[3], match[5])} }

func (c *cuts) dropMatches(expr *regexp.Regexp, text string, offset int) {
	for _, match := range expr.FindAllStringIndex(text, -1) {
		c.drop(offset+match[0], offset+match[1])
	}
}

// cutProse takes out what shortened addresses, formulas and wiki links hide in a block. goldmark knows none of them.
func (p *page) cutProse(hidden *cuts, block ast.Node) {
	if p.home != nil {
		p.cutAddresses(hidden, block)
	}
	whole := extent(block)
	if source := p.source[whole.start:whole.end]; !strings.Contains(source, "$") && !strings.Contains(source, "[[") {
		return
	}
	prose := p.withoutCode(block)
	for _, match := range formula().FindAllStringSubmatchIndex(prose, -1) {
		tex := eitherGroup(match)
		// A dollar sign before a digit starts a price.
		if match[2] >= 0 || !isDigit(at(prose, match[1])) {
			p.cutFormula(hidden, prose[tex.start:tex.end], whole.start+tex.start)
		}
	}
	if p.forge == GitLab {
		for _, match := range wikiTarget().FindAllStringSubmatchIndex(prose, -1) {
			hidden.drop(whole.start+match[2], whole.start+match[3])
		}
	}
}

// withoutCode returns a block's source with its code spans blanked, but for a formula in $`…`$.
func (p *page) withoutCode(block ast.Node) string {
	whole := extent(block)
	prose := []byte(p.source[whole.start:whole.end])
	walk(block, func(node ast.Node) bool {
		code, isText := node.(*ast.Text)
		if isText && node.Parent().Kind() == ast.KindCodeSpan && at(p.source, node.Parent().Pos()-1) != '$' {
			copy(prose[code.Segment.Start-whole.start:], strings.Repeat(" ", code.Segment.Stop-code.Segment.Start))
		}
		return true
	})
	return string(prose)
}
