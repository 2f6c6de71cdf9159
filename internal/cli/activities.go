package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tatara/internal/activity"
	"tatara/internal/agent"
	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/plan"
	"tatara/internal/report"
)

type runOptions struct {
	activity.Options
	printPrompt bool
	reports     []string
}

func (o *runOptions) addRunFlags(cmd *cobra.Command) {
	addProjectFlags(cmd)
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", config.DryRunByDefault(), "show what would be written, and write nothing")
	cmd.Flags().StringArrayVar(&o.reports, "report", nil, "also save the report to a .json or Markdown `file`")
}

// checkPaths finds a bad --out or --report before the model is paid for, or an input is overwritten.
func (o *runOptions) checkPaths(inputs ...string) error {
	outputs := o.reports
	if o.Out != "" {
		outputs = append([]string{o.Out}, outputs...)
	}
	if err := errors.Join(files.CheckDistinct(append(inputs, outputs...)...), files.CheckWritable(outputs...)); err != nil {
		o.reports = nil
		return config.Errorf("--out or --report: %w", err)
	}
	return nil
}

func (o *runOptions) addActivityFlags(cmd *cobra.Command) {
	o.addRunFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Out, "out", "", "save the plan to a `file`, for tatara apply")
	flags.BoolVar(&o.printPrompt, "print-prompt", false, "print all the text for the model, then stop")
	flags.BoolVar(&o.Force, "force", false, "run although nothing has changed")
	flags.String("effort", "", "`level`: "+strings.Join(agent.Efforts, ", ")+" (default xhigh)")
	flags.String("model", "", "the model's `name` (default: claude's own)")
	_ = cmd.RegisterFlagCompletionFunc("effort", cobra.FixedCompletions(agent.Efforts, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) proposeCommand(name plan.Activity) *cobra.Command {
	options := &runOptions{}
	cmd := &cobra.Command{
		Use:   string(name),
		Short: "Propose a new idea as an issue, or skip",
		Example: strings.ReplaceAll(`  tatara NAME --dry-run
  tatara NAME --repo acme/api --repo https://gitlab.com/acme/infra/dns
  tatara NAME --dry-run --out plan.json --effort high`, "NAME", string(name)),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runActivity(cmd, name, options, "") },
	}
	if name == plan.HealthCheck {
		cmd.Short = "Find defects and debt: propose, comment, or do nothing"
	}
	options.addActivityFlags(cmd)
	return cmd
}

func (a *app) implementCommand() *cobra.Command {
	options, approved := &runOptions{}, false
	cmd := &cobra.Command{
		Use:   "implement {ISSUE | --approved}",
		Short: "Turn an issue into a branch and a PR or MR",
		Example: `  tatara implement --approved
  tatara implement acme/api#12 --dry-run
  tatara implement https://gitlab.com/acme/infra/dns/-/issues/7`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || approved == (len(args) == 1) {
				return errors.New("give either one ISSUE (a URL or repo#N) or --approved")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if approved {
				return a.runActivity(cmd, plan.Implement, options, "")
			}
			ref, repo, err := parseIssue(args[0])
			if err != nil {
				return err
			}
			options.Issue = &ref
			return a.runActivity(cmd, plan.Implement, options, repo)
		},
	}
	options.addActivityFlags(cmd)
	cmd.Flags().BoolVar(&approved, "approved", false, "take the oldest issue labelled tatara/approved")
	return cmd
}

type printedPrompt struct {
	Prompt string `json:"prompt"`
}

func (a *app) runActivity(cmd *cobra.Command, name plan.Activity, options *runOptions, fallback string) error {
	env, err := a.open(cmd, fallback)
	if err = errors.Join(err, options.checkPaths()); err != nil {
		return a.conclude(cmd, options, report.Unstarted(string(name), options.DryRun, err), err)
	}
	var printed printedPrompt
	if options.printPrompt {
		options.PrintPrompt = func(text string) { printed.Prompt = text }
	}
	result, err := activity.Run(cmd.Context(), env, name, options.Options)
	if printed.Prompt != "" {
		return show(a, cmd, printed, func(p printedPrompt) { a.stdout.Text(p.Prompt) })
	}
	return a.conclude(cmd, options, result, err)
}

func (a *app) applyCommand() *cobra.Command {
	options := &runOptions{}
	cmd := &cobra.Command{
		Use:   "apply PLAN",
		Short: "Carry out a saved plan, with no model call",
		Long: `Carry out a plan that --out saved. tatara surveys the project again and holds
the plan to the same rules as the agent. Applying it twice writes nothing twice.`,
		Example: `  tatara brainstorm --dry-run --out plan.json
  tatara apply plan.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := activity.LoadPlan(args[0])
			var env *activity.Env
			if err == nil {
				env, err = a.open(cmd, "")
			}
			if err = errors.Join(err, options.checkPaths(args[0])); err != nil {
				return a.conclude(cmd, options, report.Unstarted("apply", options.DryRun, err), err)
			}
			result, err := activity.Apply(cmd.Context(), env, p, args[0], options.DryRun)
			return a.conclude(cmd, options, result, err)
		},
	}
	options.addRunFlags(cmd)
	return cmd
}

// conclude sends a run's report everywhere that it is wanted, and passes on the run's error.
func (a *app) conclude(cmd *cobra.Command, options *runOptions, result *report.Run, runErr error) error {
	failures := []error{show(a, cmd, result, a.stdout.Run)}
	for _, path := range options.reports {
		failures = append(failures, a.stdout.SaveReport(path, result))
	}
	if a.ci.SummaryFile != "" {
		failures = append(failures, a.stdout.JobSummary(a.ci.SummaryFile, result))
	}
	if a.ci.OutputFile != "" {
		failures = append(failures, a.stdout.StepOutputs(a.ci.OutputFile, result))
	}
	return errors.Join(runErr, errors.Join(failures...))
}
