package workspace

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"tatara/internal/fault"
)

// git says why a remote failed only in prose. These patterns are anchored to git's own
// lines, so that the remote's words, which git prints after "remote: ", can't be mistaken for them.
var (
	refusedRef   = regexp.MustCompile(`(?m)^ ! \[remote rejected\] `)
	httpStatus   = regexp.MustCompile(`(?m)^(?:fatal|error): .*(?:returned error: |RPC failed; HTTP )(\d{3})`)
	noSuchRepo   = regexp.MustCompile(`(?m)^fatal: (?:repository '.*' not found|.* does not appear to be a git repository)`)
	noSuchCommit = regexp.MustCompile(`(?m)^(?:fatal|error): .*(?:not our ref|request for unadvertised object)`)
	badToken     = regexp.MustCompile(`(?m)^fatal: (?:could not read Username|Authentication failed)`)
	// A forge also refuses a ref when its own parts fail, or when two pushes meet.
	forgeTrouble = regexp.MustCompile(`(?im)^ ! \[remote rejected\] .*\((?:failure|failed|unpacker error|internal server error|` +
		`failed to (?:update ref|lock|write)|cannot lock ref|incorrect old value|reference already exists)[^()]*\)$|` +
		`^remote: GitLab: (?:internal API|API is not accessible|5\d\d )`)
)

// classifyRemote gives a failed call to a remote its class, from what git printed.
func classifyRemote(err error, stderr string) error {
	switch {
	case forgeTrouble.MatchString(stderr):
		return fault.Passing.Mark(err)
	case refusedRef.MatchString(stderr), noSuchRepo.MatchString(stderr):
		return fault.Final.Mark(err)
	case noSuchCommit.MatchString(stderr):
		return fmt.Errorf("%w: %w", errCommitGone, err)
	case badToken.MatchString(stderr):
		return fault.Passing.Errorf("the forge did not accept the token, which may have expired: %w", err)
	}
	if match := httpStatus.FindStringSubmatch(stderr); match != nil {
		status, _ := strconv.Atoi(match[1])
		return classOfStatus(status).Mark(err)
	}
	// What remains is the network: no reply, a dropped connection or a reply that was cut short.
	return fault.Passing.Mark(err)
}

var errCommitGone = fault.Final.Errorf("the repository no longer has the commit")

func classOfStatus(status int) fault.Class {
	mayPass := []int{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests}
	if status/100 == 4 && !slices.Contains(mayPass, status) {
		return fault.Final
	}
	return fault.Passing
}

// retryWaits ride out an outage of 15 seconds.
var retryWaits = []time.Duration{250 * time.Millisecond, time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}

// retryLimit ends the tries sooner when each of them is slow to fail, as with a remote that never replies.
const retryLimit = 3 * time.Minute

// retry runs a step that is safe to repeat, again after each passing failure.
func retry(ctx context.Context, step func() error) error {
	start := time.Now()
	err := step()
	for _, wait := range retryWaits {
		if fault.Of(err) != fault.Passing || ctx.Err() != nil || time.Since(start) > retryLimit {
			break
		}
		select {
		case <-ctx.Done():
			return fault.Passing.Errorf("%w, after %w", context.Cause(ctx), err)
		case <-time.After(wait):
		}
		err = step()
	}
	return err
}
