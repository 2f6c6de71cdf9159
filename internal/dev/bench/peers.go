package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
)

var skip = model.Call("skip_brainstorm", model.Input{"reason": "Nothing clears the bar."})

func usualContext(b *bench) {
	dir := must(os.MkdirTemp("", "gh-"))
	defer os.RemoveAll(dir)
	github := latency
	github.Socket = filepath.Join(dir, "socket")
	b.load(usual, github)
	table("`tatara context` with an empty cache: 50 GitHub repositories, each with 30 issues and 10 PRs", "Tool", "Time", "Requests", "At once", "Speed")

	own := median(7, func() { b.cold("context") })
	ownRow := []string{"tatara", seconds(own), strconv.Itoa(len(b.requests())), strconv.Itoa(b.GitHub.PeakConcurrency())}
	gh := os.Getenv("TATARA_BENCH_GH")
	if gh == "" {
		row(append(ownRow, "gh is not installed")...)
		return
	}
	check(os.WriteFile(filepath.Join(dir, "config.yml"), []byte("version: 1\nhttp_unix_socket: "+github.Socket+"\n"), 0o600))
	env := []string{"HOME=" + b.Home, "GH_CONFIG_DIR=" + dir, "GH_HOST=ghe.localhost", "GH_ENTERPRISE_TOKEN=" + b.Getenv("GH_TOKEN"),
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1"}
	peer := median(3, func() {
		b.GitHub.ResetLog()
		var calls errgroup.Group
		calls.SetLimit(8)
		for _, repo := range b.GitHub.Repos() {
			for _, call := range []string{
				"issue list -R %s --json number,title,body,labels", "pr list -R %s --json number,title,statusCheckRollup", "api repos/%s/commits/main/check-runs",
			} {
				calls.Go(func() error {
					cmd := exec.Command(gh, strings.Fields(fmt.Sprintf(call, repo.Path))...)
					cmd.Env = env
					succeed(rig.Launch(cmd)())
					return nil
				})
			}
		}
		check(calls.Wait())
	})
	row("gh", seconds(peer), strconv.Itoa(len(b.requests())), strconv.Itoa(b.GitHub.PeakConcurrency()), "1x")
	row(append(ownRow, fmt.Sprintf("%.1fx", peer.Seconds()/own.Seconds()))...)
}
