package batch

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
	"tatara/internal/parallel"
)

// maxLogs bounds the downloads for a large matrix, whose jobs tend to fail alike.
const maxLogs = 20

// FailedJob is a job and the way to its log; Download is nil where the forge holds none.
type FailedJob struct {
	forge.Job
	Download func(ctx context.Context, log io.Writer) error
}

// WithLogs returns the jobs by name, each with an excerpt of its log.
func WithLogs(ctx context.Context, failed []FailedJob, excerpt transport.Excerpt) []forge.Job {
	slices.SortStableFunc(failed, func(a, b FailedJob) int { return strings.Compare(a.Name, b.Name) })
	jobs := make([]forge.Job, len(failed))
	parallel.Each(failed, func(i int, job FailedJob) {
		jobs[i] = job.Job
		switch {
		case job.Download == nil:
		case i >= maxLogs:
			jobs[i].LogErr = fmt.Errorf("only the logs of the first %d jobs are read", maxLogs)
		default:
			var log strings.Builder
			err := job.Download(transport.WithExcerpt(ctx, excerpt), &log)
			jobs[i].Log = log.String()
			jobs[i].LogErr = transport.Describe(err, "reading the log of %s", job.Name)
		}
	})
	return jobs
}

// Failure is the CI of a commit on which the named checks failed.
func Failure(names []string) forge.CI {
	slices.Sort(names)
	return forge.CI{Status: forge.CIFailure, Failed: slices.Compact(names)}
}
