// Command bench measures tatara beside its peers, through the built binary and the
// real claude, against stand-in forges with a simulated latency. `make bench` runs it;
// arguments select the benchmarks whose names hold them.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
)

var benchmarks = []struct {
	name string
	run  func(*bench)
}{
	{"context", usualContext},
	{"warm", warmSurveys},
	{"unchanged", unchangedRuns},
	{"bytes", modelBytes},
	{"scale", scale},
	{"paced", paced},
	{"issues", manyIssues},
	{"checkout", checkouts},
	{"finding", finding},
	{"follow-up", idleFollowUp},
	{"start", startUp},
	{"commands", otherCommands},
}

var latency = forges.Options{Latency: 100 * time.Millisecond, ItemLatency: 500 * time.Microsecond, QueryTime: time.Minute, NoSchema: true}

// bench gives a benchmark fresh stand-ins. A failed step panics, since no figure after it would mean anything.
type bench struct {
	binary string
	*rig.Rig
}

func main() {
	check(rig.WithBinary(func(binary string) error {
		fmt.Printf("%s/%s, %d cores, %s. The forges and the model are simulated.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
		b := &bench{binary: binary}
		defer b.close()
		for _, benchmark := range benchmarks {
			if len(os.Args) == 1 || slices.ContainsFunc(os.Args[1:], func(arg string) bool { return strings.Contains(benchmark.name, arg) }) {
				benchmark.run(b)
			}
		}
		return nil
	}))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) close() {
	if b.Rig != nil {
		b.Close()
	}
}

// load starts new stand-ins that hold a project.
func (b *bench) load(s shape, github forges.Options) {
	b.close()
	b.Rig = must(rig.Start(b.binary, github, latency))
	s.fill(b.Rig)
	check(b.Configure("maxOpenProposals: 100"))
	runtime.GC()
}

func succeed(result rig.Result) rig.Result {
	if result.Exit != 0 {
		panic(result.String())
	}
	return result
}

// tatara runs a command with empty request logs, so that they then describe this run.
func (b *bench) tatara(args ...string) rig.Result {
	b.GitHub.ResetLog()
	b.GitLab.ResetLog()
	return succeed(b.Run(args...))
}

func (b *bench) repos() []*forges.Repo { return slices.Concat(b.GitHub.Repos(), b.GitLab.Repos()) }

func (b *bench) requests() []forges.Request {
	return slices.Concat(b.GitHub.Requests(), b.GitLab.Requests())
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func median(runs int, work func()) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = timed(work)
	}
	slices.Sort(times)
	return times[runs/2]
}

func table(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
func millis(d time.Duration) string  { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
func kilobytes(n int) string         { return fmt.Sprintf("%.1f KB", float64(n)/1000) }
