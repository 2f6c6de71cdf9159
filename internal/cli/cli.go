// Package cli is the command line: flags, wiring and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tatara/internal/activity"
	"tatara/internal/agent"
	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/pipeline"
	"tatara/internal/report"
	"tatara/internal/secret"
)

const (
	exitFinished = 0
	exitFailed   = 1
	exitUsage    = 2
)

// activitiesGroup holds the commands whose result is a run's report.
const activitiesGroup = "Activities:"

// app is what all commands share.
type app struct {
	version        string
	ci             config.CI
	secrets        *secret.Set
	stdout, stderr *report.Output
	progress       *report.Progress
	log            *slog.Logger
	// envs are closed when the command ends.
	envs []*pipeline.Env
	// hasShownResult is set once stdout has the command's result.
	hasShownResult bool
}

// Main runs tatara and returns its exit code.
func Main(version string, args []string) int {
	a := &app{version: orBuildVersion(version), ci: config.DetectCI(), secrets: &secret.Set{}}
	a.secrets.Add(config.EnvironmentTokens()...)
	a.secrets.Add(agent.Secrets(os.Environ())...)
	a.stdout = report.NewOutput(os.Stdout, a.secrets, a.ci.Plain)
	a.stderr = report.NewOutput(os.Stderr, a.secrets, a.ci.Plain)
	a.progress = report.NewProgress(a.stderr, a.ci.Kind == forge.GitLab)
	a.log = slog.New(a.progress)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends tatara at once
	// A closed pipe must not end a run before it has written and cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := a.root()
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	for _, env := range a.envs {
		env.Close()
	}
	a.progress.Clear()
	err = errors.Join(err, a.stdout.Err())
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New(strings.ReplaceAll(err.Error(), context.Canceled.Error(), "interrupted"))
	}
	switch {
	case err == nil:
		return exitFinished
	case !started:
		a.fail(cmd, args, fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath()))
		return exitUsage
	}
	a.fail(cmd, args, err)
	if errors.As(err, &config.Error{}) {
		return exitUsage
	}
	return exitFailed
}

func orBuildVersion(version string) string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "tatara",
		Short: "Propose and build improvements to a project's repositories",
		Long: `tatara surveys a project's GitHub and GitLab repositories, has claude look for
the most valuable improvement, and files it as a proposal. Tick an option, add
the label tatara/approved, and it opens the PR.

Exit codes: 0 finished, also with nothing to do or at a limit; 1 failed;
2 wrong usage or settings.`,
		Example: `  tatara brainstorm --dry-run     # try it in any checkout; writes nothing
  tatara init --source GIT-URL    # write the settings and the scheduled job
  tatara doctor                   # check that a run can work`,
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("tatara {{.Version}} (for claude " + agent.PinnedVersion + ")\n")
	var activities []*cobra.Command
	for _, definition := range activity.All {
		activities = append(activities, a.activityCommand(definition))
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{activitiesGroup, append(activities, a.applyCommand())},
		{"Looking at a project:", []*cobra.Command{a.contextCommand(), a.statusCommand(), a.branchNameCommand()}},
		{"Setting up:", []*cobra.Command{a.initCommand(), a.withRehearsal(a.doctorCommand()), a.mcpCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	// By itself cobra answers an unknown shell or help topic with exit 0.
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		}
	}
	return root
}
