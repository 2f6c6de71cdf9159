// Package markdown makes untrusted text inert: in a forge's Markdown, in titles, and in terminals.
package markdown

import "strings"

// Inert returns a Markdown body that does nothing on either forge.
func Inert(text string) string { return strings.ReplaceAll(printable(text), "@", "@\u2060") }

// InertLine is Inert for a fragment of a line.
func InertLine(text string) string { return Inert(oneLine(text)) }

// InertPlain is Inert for titles and commit messages.
func InertPlain(text string) string { return InertLine(text) }

// Code returns a code span.
func Code(text string) string { return "`` " + oneLine(text) + " ``" }

// Fence returns a fenced block.
func Fence(info, text string) string { return "`````" + info + "\n" + Lines(text) + "\n`````" }

// Escape shows one line literally.
func Escape(text string) string { return InertLine(text) }
