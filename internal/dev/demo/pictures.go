package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"tatara/internal/dev/standin/forges"
)

// A page is an issue or a PR as the stand-in forge holds it.
type page struct {
	Title  string
	Number int
	Labels []string
	// Posts are the description and then the comments.
	Posts []post
}

type post struct{ Author, Body string }

func issuePage(issue forges.Issue) page {
	return page{Title: issue.Title, Number: issue.Number, Labels: issue.Labels, Posts: []post{{issue.Author, issue.Body}}}
}

func changePage(change forges.Change, remarks []forges.Remark) page {
	posts := []post{{change.Author, change.Body}}
	for _, remark := range remarks {
		posts = append(posts, post{remark.Author, remark.Body})
	}
	return page{Title: change.Title, Number: change.Number, Labels: change.Labels, Posts: posts}
}

//go:embed page.html
var pageHTML string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"markdown": renderMarkdown}).Parse(pageHTML))

// renderMarkdown lets HTML through, as a forge does for the tags that tatara writes.
func renderMarkdown(text string) (template.HTML, error) {
	var out bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	err := renderer.Convert([]byte(text), &out)
	return template.HTML(out.String()), err
}

// picture saves a page as NAME.png for the manual, if the demo was asked for pictures.
func (d demo) picture(name string, p page) error {
	if d.pictures == "" {
		return nil
	}
	shot, err := screenshot(p)
	if err != nil {
		return err
	}
	var full bytes.Buffer
	if err := png.Encode(&full, withoutBlankEnd(shot)); err != nil {
		return err
	}
	shrink := exec.Command("pngquant", "--force", "--strip", "--nofs", "--output", filepath.Join(d.pictures, name+".png"), "64", "-")
	shrink.Stdin = &full
	return runTool(shrink)
}

// screenshot draws a page in a window that is taller than it, with no network.
func screenshot(p page) (image.Image, error) {
	dir, err := os.MkdirTemp("", "tatara-picture-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var source bytes.Buffer
	if err := pageTemplate.Execute(&source, p); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "page.html"), source.Bytes(), 0o600); err != nil {
		return nil, err
	}
	// As root, chromium starts only with --no-sandbox. The page holds nothing but the demo's own text.
	browser := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-lcd-text", "--hide-scrollbars",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
		"--window-size=840,2000", "--screenshot=page.png", "page.html")
	browser.Dir = dir
	if err := runTool(browser); err != nil {
		return nil, err
	}
	shot, err := os.ReadFile(filepath.Join(dir, "page.png"))
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(shot))
}

// withoutBlankEnd cuts off the rows below the last box, whose bottom edge crosses the middle column.
func withoutBlankEnd(shot image.Image) image.Image {
	const margin = 16
	bounds := shot.Bounds()
	background := shot.At(0, 0)
	last := bounds.Max.Y - 1
	for last > 0 && shot.At(bounds.Dx()/2, last) == background {
		last--
	}
	bounds.Max.Y = last + margin
	return shot.(croppable).SubImage(bounds)
}

// croppable is met by every kind of image that png.Decode returns.
type croppable interface {
	SubImage(image.Rectangle) image.Image
}

func runTool(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("the pictures need chromium and pngquant, and %s failed: %w\n%s", cmd.Args[0], err, out)
	}
	return nil
}
