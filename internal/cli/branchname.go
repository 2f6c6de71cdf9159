package cli

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tatara/internal/config"
	"tatara/internal/forge"
	"tatara/internal/naming"
	"tatara/internal/survey"
)

type branchOptions struct {
	number, title, kind, task string
	labels                    []string
}

type branchName struct {
	Branch string `json:"branch"`
}

func (a *app) branchNameCommand() *cobra.Command {
	var options branchOptions
	cmd := &cobra.Command{
		Use:   "branch-name [ISSUE]",
		Short: "Print the branch name for an issue or a task",
		Long:  "Print a branch name and nothing else. Only the ISSUE form needs the network.",
		Example: `  tatara branch-name --number 12 --title "Uploads stall" --label bug
  tatara branch-name acme/api#12
  tatara branch-name --task nightly-cleanup`,
		Args: func(cmd *cobra.Command, args []string) error {
			flags := cmd.Flags()
			if len(args) > 0 && (flags.Changed("number") || flags.Changed("title") || flags.Changed("label")) {
				return errors.New("give either ISSUE or --number, --title and --label")
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := a.branchName(cmd, options, args)
			if err != nil {
				return err
			}
			return show(a, cmd, branchName{name}, func(b branchName) { a.stdout.Text(b.Branch) })
		},
	}
	addProjectFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.number, "number", "", "the issue's `number`")
	flags.StringVar(&options.title, "title", "", "the issue's `title`")
	flags.StringArrayVar(&options.labels, "label", nil, "a `label` of the issue; repeatable")
	flags.StringVar(&options.kind, "kind", "", "`kind`, such as feat or fix (default: by label or proof)")
	flags.StringVar(&options.task, "task", "", "a `name` to use when there is no number")
	return cmd
}

func (a *app) branchName(cmd *cobra.Command, options branchOptions, args []string) (name string, err error) {
	var kind naming.Kind
	if options.kind != "" {
		if kind, err = naming.ParseKind(options.kind); err != nil {
			return "", config.Errorf("--kind: %w", err)
		}
	}
	issue := forge.Issue{Title: options.title, Labels: options.labels}
	if len(args) == 1 {
		issue, err = a.lookUp(cmd, args[0])
	} else {
		issue.Number, err = parseNumber(options.number)
	}
	if err != nil {
		return "", err
	}
	if issue.Number > 0 {
		return naming.Branch(cmp.Or(kind, survey.KindOf(issue)), issue.Number, issue.Title), nil
	}
	if options.task == "" {
		return "", config.Errorf("give an ISSUE, or --number and --title, or --task")
	}
	if name, err = naming.TaskBranch(options.task); err != nil {
		return "", config.Errorf("--task: %w", err)
	}
	return name, nil
}

// parseNumber reads --number, which is 0 when it is left out.
func parseNumber(text string) (int, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	number, err := strconv.Atoi(cmp.Or(digits, "0"))
	if err != nil || number < 0 {
		return 0, config.Errorf("--number: %q is not an issue's number", text)
	}
	return number, nil
}

// lookUp reads one issue without a survey. It writes nothing, so the issue may be outside the project.
func (a *app) lookUp(cmd *cobra.Command, text string) (forge.Issue, error) {
	ref, named, err := parseIssue(text)
	if err != nil {
		return forge.Issue{}, err
	}
	repo, err := a.locate(cmd, ref, named)
	if errors.As(err, &config.Error{}) && named != "" && !cmd.Flags().Changed("repo") {
		if err := cmd.Flags().Set("repo", named); err != nil {
			return forge.Issue{}, err
		}
		repo, err = a.locate(cmd, ref, named)
	}
	if err != nil {
		return forge.Issue{}, err
	}
	return repo.Issue(cmd.Context(), ref.Number)
}

func (a *app) locate(cmd *cobra.Command, ref survey.Reference, fallback string) (*survey.Repo, error) {
	env, err := a.open(cmd, fallback)
	if err != nil {
		return nil, err
	}
	project, err := (&survey.Surveyor{Config: env.Config, Accounts: env.Accounts}).Locate(cmd.Context())
	if err != nil {
		return nil, err
	}
	repo, err := project.Resolve(ref, nil)
	if err != nil {
		return nil, config.Errorf("%w", err)
	}
	return repo, nil
}
