package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tatara/internal/activity"
	"tatara/internal/config"
	"tatara/internal/doctor"
	"tatara/internal/pipeline"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/survey"
	"tatara/internal/tools"
)

// surveying makes a command that surveys the project and shows something of it.
func (a *app) surveying(cmd *cobra.Command, present func(*pipeline.Env, *survey.Project) error) *cobra.Command {
	addProjectFlags(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		env, err := a.open(cmd, "")
		if err != nil {
			return err
		}
		project, err := env.Read(cmd.Context())
		if err != nil {
			return err
		}
		for _, warning := range project.Warnings {
			a.log.Warn(warning)
		}
		return present(env, project)
	}
	return cmd
}

func (a *app) contextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "context",
		Short: "Print a summary of the issues, MRs and CI",
		Example: `  tatara context
  tatara context --repo 'acme/*' --json`,
	}
	return a.surveying(cmd, func(env *pipeline.Env, project *survey.Project) error {
		return show(a, cmd, project.View(cmd.Context(), env.Now()), func(view survey.View) { a.stdout.Text(prompt.Context(view)) })
	})
}

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show where each proposal stands, and what was accepted and spent",
		Example: `  tatara status
  tatara status --since 30d
  tatara status --json | jq .acceptedShare`,
	}
	var since sinceFlag
	cmd.Flags().Var(&since, "since", "also sum up the period from this `time`: days such as 30d, or a date such as 2027-01-31")
	return a.surveying(cmd, func(env *pipeline.Env, project *survey.Project) error {
		status := env.Status(cmd.Context(), project, since.start)
		for _, warning := range status.Warnings {
			a.log.Warn(warning)
		}
		status.Warnings = slices.Concat(project.Warnings, status.Warnings)
		return show(a, cmd, status, a.stdout.Status)
	})
}

// sinceFlag is the start of a day in UTC.
type sinceFlag struct{ start time.Time }

func (f *sinceFlag) String() string { return "" }
func (f *sinceFlag) Type() string   { return "time" }

func (f *sinceFlag) Set(text string) (err error) {
	today := time.Now().UTC().Truncate(24 * time.Hour)
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); inDays && err == nil {
		f.start = today.AddDate(0, 0, -int(days))
		return nil
	}
	f.start, err = time.Parse(time.DateOnly, text)
	switch {
	case err != nil || f.start.IsZero():
		return errors.New("give days such as 30d, or a date such as 2027-01-31")
	case f.start.After(today.AddDate(0, 0, 1)): // the user's own date may be a day ahead
		return errors.New("that day is in the future")
	}
	return nil
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that a run can work, with no model call",
		Long: `Check the settings, each token and what it may do in each repository, claude,
git and the sandbox. Exits 1 when a brainstorm would fail.`,
		Example: `  tatara doctor
  tatara doctor --config projects/platform.yaml --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(cmd.Context(), cmd.Flags(), "")
			patient := doctor.Patient{SettingsErr: err}
			if err == nil {
				patient.Env, patient.TokenErrs = a.connect(cmd.Context(), cfg)
			}
			diagnosis := report.NewDiagnosis(doctor.Examine(cmd.Context(), patient))
			if cmd.Context().Err() != nil {
				return context.Cause(cmd.Context())
			}
			if err := show(a, cmd, diagnosis, a.stdout.Diagnosis); err != nil || diagnosis.OK {
				return err
			}
			return errors.New("a brainstorm would fail, or miss part of the project: mend the checks that failed")
		},
	}
	addProjectFlags(cmd)
	return cmd
}

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the MCP tools on stdio",
		Long: `claude starts this during a run, and it relays to the tatara process that owns
the run. Started alone it lists every tool, with no token, settings or network.`,
		Example: `  npx @modelcontextprotocol/inspector tatara mcp`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return tools.Stdio(cmd.Context(), a.version, os.Getenv(tools.SocketVariable), activity.Tools())
		},
	}
}
