package cli

import (
	"errors"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"tatara/internal/activity"
	"tatara/internal/agent"
	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/report"
	"tatara/internal/state"
	"tatara/internal/transcript"
)

type runOptions struct {
	pipeline.Options
	printPrompt    bool
	reports        []string
	transcriptPath string
}

func (o *runOptions) addRunFlags(cmd *cobra.Command) {
	addProjectFlags(cmd)
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", config.DryRunByDefault(), "show what would be written, and write nothing")
	cmd.Flags().StringArrayVar(&o.reports, "report", nil, "also save the report to a .json or Markdown `file`")
}

// checkPaths finds a bad --out, --report or --transcript before the model is paid for, or an input is overwritten.
func (o *runOptions) checkPaths(inputs ...string) error {
	outputs := o.reports
	if o.Out != "" {
		outputs = append([]string{o.Out}, outputs...)
	}
	if o.transcriptPath != "" {
		outputs = append([]string{o.transcriptPath}, outputs...)
	}
	if err := errors.Join(files.CheckDistinct(append(inputs, outputs...)...), files.CheckWritable(outputs...)); err != nil {
		o.reports = nil
		o.transcriptPath = ""
		return config.Errorf("--out, --report or --transcript: %w", err)
	}
	return nil
}

const maxFocusChars = 2000

// readFocusAndProve takes --focus and --prove from their variables, on a command that has the flags and was not given them.
func (o *runOptions) readFocusAndProve(cmd *cobra.Command) (err error) {
	prove := cmd.Flags().Lookup("prove")
	if prove == nil {
		return nil
	}
	if focus := cmd.Flags().Lookup("focus"); focus != nil && !focus.Changed {
		o.Focus = os.Getenv("TATARA_FOCUS")
	}
	o.Focus = strings.TrimSpace(o.Focus)
	if n := utf8.RuneCountInString(o.Focus); n > maxFocusChars {
		return config.Errorf("--focus has %d characters, and the limit is %d: put what always holds in the charter", n, maxFocusChars)
	}
	if !prove.Changed {
		o.Prove, err = config.Switch("TATARA_PROVE")
	}
	return err
}

func (o *runOptions) readHandover() (err error) {
	o.Only, err = pipeline.ParseHandover(os.Getenv("TATARA_ONLY"))
	if err != nil {
		return config.Errorf("TATARA_ONLY: %w", err)
	}
	return nil
}

func (o *runOptions) addActivityFlags(cmd *cobra.Command) {
	o.addRunFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Out, "out", "", "save the plan to a `file`, for tatara apply")
	flags.StringVar(&o.transcriptPath, "transcript", "", "save what the agent said, called and got to a Markdown `file`")
	flags.BoolVar(&o.printPrompt, "print-prompt", false, "print all the text for the model, then stop")
	flags.BoolVar(&o.Preflight, "preflight", false, "do only the work that needs no model, and list the rest")
	flags.BoolVar(&o.Force, "force", false, "run although nothing has changed, and resume no plan")
	flags.String("effort", "", "claude's `level` of effort: "+strings.Join(agent.Efforts, ", ")+" (default xhigh)")
	flags.String("model", "", "the model's `name` (default: claude's own)")
	_ = cmd.RegisterFlagCompletionFunc("effort", cobra.FixedCompletions(agent.Efforts, cobra.ShellCompDirectiveNoFileComp))
}

// activityCommand makes the command for a definition.
func (a *app) activityCommand(definition pipeline.Definition) *cobra.Command {
	options := &runOptions{}
	cmd := &cobra.Command{
		Use: definition.Name, Short: definition.Summary, Example: definition.Example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.runActivity(cmd, definition, options, "")
			}
			parse := parseIssue
			if definition.TakesIssueOrChange {
				parse = parseIssueOrChange
			}
			ref, repo, err := parse(args[0])
			if err != nil {
				return err
			}
			options.Issue = &ref
			return a.runActivity(cmd, definition, options, repo)
		},
	}
	options.addActivityFlags(cmd)
	if definition.Finds {
		cmd.Flags().StringVar(&options.Focus, "focus", "", "a question or a path, as `text`, for this run to start from")
	}
	if definition.Proves {
		cmd.Flags().BoolVar(&options.Prove, "prove", false, "let the run execute the project's code in a sandbox, to prove what it finds")
	}
	if definition.TakesIssueOrChange {
		cmd.Use += " [ISSUE-OR-PR]"
		cmd.Args = cobra.MaximumNArgs(1)
	}
	if queue := definition.Queue; queue != nil {
		queued := cmd.Flags().Bool(queue.Flag, false, queue.Help)
		cmd.Use += " {ISSUE | --" + queue.Flag + "}"
		cmd.Args = func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || *queued == (len(args) == 1) {
				return errors.New("give either one ISSUE (a URL or repo#N) or --" + queue.Flag)
			}
			return nil
		}
	}
	return cmd
}

type printedPrompt struct {
	Prompt string `json:"prompt"`
}

func (a *app) runActivity(cmd *cobra.Command, definition pipeline.Definition, options *runOptions, fallback string) error {
	env, err := a.openToAct(cmd, fallback)
	err = errors.Join(err, options.checkPaths(), options.readFocusAndProve(cmd), options.readHandover())
	var createErr error
	options.Transcript, createErr = transcript.Create(options.transcriptPath, definition.Name, a.secrets)
	err = errors.Join(err, createErr)
	if err != nil {
		return a.conclude(cmd, options, report.Unstarted(definition.Name, options.DryRun, err), err)
	}
	var printed printedPrompt
	if options.printPrompt {
		options.PrintPrompt = func(text string) { printed.Prompt = text }
	}
	result, err := pipeline.Execute(cmd.Context(), env, definition, options.Options)
	if printed.Prompt != "" {
		showErr := show(a, cmd, printed, func(p printedPrompt) { a.stdout.Text(p.Prompt) })
		return errors.Join(showErr, options.Transcript.Close(string(result.Outcome)))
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
			p, definition, err := loadPlan(args[0])
			var env *pipeline.Env
			if err == nil {
				env, err = a.openToAct(cmd, "")
			}
			err = errors.Join(err, options.checkPaths(args[0]))
			if err != nil {
				return a.conclude(cmd, options, report.Unstarted("apply", options.DryRun, err), err)
			}
			result, err := pipeline.Apply(cmd.Context(), env, definition, p, args[0], options.DryRun)
			return a.conclude(cmd, options, result, err)
		},
	}
	options.addRunFlags(cmd)
	return cmd
}

// loadPlan reads a plan file, and finds the activity whose rules it is held to.
func loadPlan(path string) (plan.Plan, pipeline.Definition, error) {
	p, err := state.LoadPlan(path)
	if err != nil {
		return p, pipeline.Definition{}, err
	}
	definition, err := activity.Named(p.Activity)
	if err != nil {
		return p, definition, config.Errorf("the plan %s is refused: %w", path, err)
	}
	return p, definition, nil
}

// conclude sends a run's report everywhere that it is wanted, and passes on the run's error.
func (a *app) conclude(cmd *cobra.Command, options *runOptions, result *report.Run, runErr error) error {
	failures := []error{show(a, cmd, result, a.stdout.Run), options.Transcript.Close(string(result.Outcome))}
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
