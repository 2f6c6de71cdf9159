// Package doctor checks that a run can work, with no write and no model call.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"tatara/internal/agent"
	"tatara/internal/machine"
	"tatara/internal/parallel"
	"tatara/internal/pipeline"
	"tatara/internal/report"
	"tatara/internal/sandbox"
	"tatara/internal/state"
	"tatara/internal/workspace"
)

// Patient is a project as far as it could be opened.
type Patient struct {
	SettingsErr error
	TokenErrs   []error
	// Env is nil when SettingsErr is set.
	Env *pipeline.Env
}

// Examine runs every check that the ones before it allow.
func Examine(ctx context.Context, p Patient) []report.Check {
	return atOnce(
		func() []report.Check { return checkProject(ctx, p) },
		func() []report.Check { return checkJobs(ctx) },
		func() []report.Check { return checkClaude(ctx) },
		func() []report.Check {
			version, err := workspace.GitVersion(ctx)
			return []report.Check{verdict("git", version, err)}
		},
		func() []report.Check { return []report.Check{checkSandbox(ctx, p), checkProofs(ctx)} },
	)
}

// atOnce runs parts side by side, and returns their checks in the order of the parts.
func atOnce(parts ...func() []report.Check) []report.Check {
	results := make([][]report.Check, len(parts))
	parallel.Each(parts, func(i int, part func() []report.Check) { results[i] = part() })
	return slices.Concat(results...)
}

// verdict passes with detail, or fails with err, which says what to do.
func verdict(name, detail string, err error) report.Check {
	if err != nil {
		return report.Check{Name: name, Verdict: report.Fail, Detail: err.Error()}
	}
	return report.Check{Name: name, Verdict: report.Pass, Detail: detail}
}

func checkProject(ctx context.Context, p Patient) []report.Check {
	if p.SettingsErr != nil {
		return []report.Check{verdict("settings", "", p.SettingsErr)}
	}
	cfg := p.Env.Config
	cache, err := state.CacheDir()
	checks := []report.Check{
		verdict("settings", fmt.Sprintf("project %s, from %s", cfg.Project, cmp.Or(cfg.File, "the defaults, with no file")), nil),
		verdict("cache", cache, err),
	}
	if cfg.Local != nil {
		return append(checks, report.Check{
			Name: "forge", Verdict: report.Fail, Detail: "this checkout has no GitHub or GitLab remote, so only --dry-run works",
			Fix: "add a remote named origin, or list repos in .tatara.yaml",
		})
	}
	for _, err := range p.TokenErrs {
		checks = append(checks, verdict("token", "", err))
	}
	for _, kind := range cfg.Forges() {
		if p.Env.Accounts[kind] == nil {
			cfg.DropForge(kind)
		}
	}
	if len(cfg.Repos) == 0 {
		return checks
	}
	return append(checks, checkForges(ctx, p.Env)...)
}

func checkClaude(ctx context.Context) []report.Check {
	program, err := agent.Find(os.Environ())
	if err != nil {
		return []report.Check{verdict("claude", "", err)}
	}
	version, err := agent.Version(ctx, program, os.Environ())
	installed := verdict("claude", version, err)
	if err != nil {
		return []report.Check{installed}
	}
	if version != agent.PinnedVersion {
		installed.Detail += "; tatara is tested with " + agent.PinnedVersion
	}
	how, err := agent.SignIn(ctx, program, os.Environ())
	return []report.Check{installed, verdict("claude sign-in", how+" (not tried: that would be a model call)", err)}
}

func checkProofs(ctx context.Context) report.Check {
	if err := sandbox.Available(ctx, os.Environ()); err != nil {
		return report.Check{Name: "proofs", Verdict: report.Warn, Detail: "--prove would go on by reading: " + err.Error()}
	}
	return verdict("proofs", "--prove can run checks here", nil)
}

// checkSandbox never fails, since only implement needs the sandbox.
func checkSandbox(ctx context.Context, p Patient) report.Check {
	asked := machine.FullSandbox
	if p.Env != nil {
		asked = p.Env.Config.Agent.Sandbox
	}
	confinement, err := agent.Confine(ctx, os.Environ(), asked)
	switch {
	case err != nil:
		return report.Check{Name: "sandbox", Verdict: report.Warn, Detail: "implement would stop, since " + err.Error()}
	case confinement == agent.Unconfined:
		return report.Check{Name: "sandbox", Verdict: report.Warn,
			Detail: "agent.sandbox is false, so in implement the agent's shell can reach this job's secrets",
			Fix:    "give that job only a read token, and publish from a second job with `tatara apply`"}
	case confinement == agent.Landlocked:
		return report.Check{Name: "sandbox", Verdict: report.Warn,
			Detail: "bubblewrap can't start here, so implement would use Landlock, which hides secrets from the agent's shell but leaves its network open",
			Fix:    "install bubblewrap and socat, and allow unprivileged user namespaces"}
	}
	return verdict("sandbox", "implement can confine the agent's shell", nil)
}
