// Command tatara surveys a project's repositories and has claude propose and build improvements.
package main

import (
	"os"

	"tatara/internal/cli"
)

// version is set by the linker in a release build.
var version string

func main() { os.Exit(cli.Main(version, os.Args[1:])) }
