package config

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Home says where the project's settings file is, or would be, in a form that is the same in each checkout of
// its repository. It is empty where a flag or a variable says what the project is, since one file can then serve several.
func (c *Config) Home(ctx context.Context) string {
	if slices.Contains(c.naming, "--repo") || os.Getenv("TATARA_PROJECT")+os.Getenv("TATARA_REPOS") != "" {
		return ""
	}
	checkout, _ := FindCheckout(ctx)
	file, _ := filepath.Abs(cmp.Or(c.File, filepath.Join(checkout.Root, FileName)))
	folder, _ := filepath.EvalSymlinks(filepath.Dir(file))
	inside, err := filepath.Rel(checkout.Root, filepath.Join(folder, filepath.Base(file)))
	if checkout.Remote == "" || err != nil || !filepath.IsLocal(inside) {
		return file
	}
	address, err := c.Hosts.ParseRemote(ctx, checkout.Remote)
	if err != nil {
		return file
	}
	return strings.ToLower(c.Hosts.URL(address)) + "/" + filepath.ToSlash(inside)
}
