// Command demo takes a sample project from a brainstorm to a merge, with the built
// tatara and the real claude against stand-in forges. `make demo` runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/machine"
	"tatara/internal/markdown"
	"tatara/internal/marker"
)

func main() {
	var d demo
	flag.BoolVar(&d.live, "live", false, "use your own claude login in place of the scripted model")
	flag.StringVar(&d.pictures, "pictures", "", "save the manual's pictures in this `folder`")
	flag.Parse()
	// Ctrl-C reaches tatara too, whose exit then ends the demo with everything cleaned up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	if err := rig.WithBinary(d.run); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

type demo struct {
	*rig.Rig
	live bool
	// pictures is the folder for the manual's pictures, or empty for none.
	pictures string
}

func (d demo) run(binary string) error {
	r, err := rig.Start(binary, forges.Options{NoSchema: true}, forges.Options{NoSchema: true})
	if err != nil {
		return err
	}
	defer r.Close()
	if err := stock(r); err != nil {
		return err
	}
	d.Rig = r
	d.introduce()
	if err := d.tatara("context"); err != nil {
		return err
	}
	if !d.live {
		r.Model.Play(repeatScript()...)
		if err := d.tatara("health-check"); err != nil {
			return err
		}
	}
	r.Model.Play(brainstormScript()...)
	if err := d.tatara("brainstorm", "--prove"); err != nil {
		return err
	}
	filed := slices.DeleteFunc(slices.Concat(r.GitHub.IssuesBy(rig.Bot), r.GitLab.IssuesBy(rig.Bot)), func(i forges.Issue) bool {
		return i.Closed || isDashboard(i)
	})
	for _, issue := range filed {
		showIssue(issue, issue.Body)
	}
	if len(filed) > 0 {
		if err := d.implement(filed); err != nil {
			return err
		}
	}
	dashboard, err := d.dashboard()
	if err != nil {
		return err
	}
	showIssue(dashboard, plainPage.Replace(dashboard.Body))
	return d.tatara("status", "--since", "30d")
}

func (d demo) dashboard() (forges.Issue, error) {
	issues := d.GitHub.IssuesBy(rig.Bot)
	at := slices.IndexFunc(issues, isDashboard)
	if at < 0 {
		return forges.Issue{}, errors.New("tatara made no dashboard")
	}
	return issues[at], nil
}

func isDashboard(issue forges.Issue) bool {
	return marker.HasLabel(issue.Labels, marker.DashboardLabel)
}

// plainPage takes out the dashboard's markup that a terminal can't show.
var plainPage = strings.NewReplacer("<sub>", "", "</sub>", "", "<details><summary>", "### ", "</summary>", "", "</details>", "",
	`\$`, "$", "**", "", "|:--|:--|:--|\n", "")

func (d demo) introduce() {
	say("tatara, claude, git and HTTP are real. The two forges are stand-ins on this machine.")
	if d.live {
		d.UseOwnLogin()
		say("The model is live: this run uses your claude login and costs what it says.")
		return
	}
	say("THE MODEL'S REPLIES ARE SCRIPTED, and so are its token counts and cost. Nothing is spent. `make demo LIVE=1` uses your claude login instead.")
	for _, name := range []string{"TERM", "NO_COLOR", "CI"} {
		d.Setenv(name + "=" + os.Getenv(name))
	}
}

// implement plays the maintainer on the storefront's proposal, or on the first.
func (d demo) implement(filed []forges.Issue) error {
	issue := filed[max(0, slices.IndexFunc(filed, func(i forges.Issue) bool { return i.Repo == "acme/web" }))]
	repo := d.GitHub.Repo(issue.Repo)
	if repo == nil {
		repo = d.GitLab.Repo(issue.Repo)
	}
	if _, err := agent.Confine(context.Background(), d.Env, machine.FullSandbox); err != nil {
		say("This machine has no sandbox for the agent's shell (" + err.Error() + ").")
		if d.live {
			return nil
		}
		say("The script is fixed and the tokens are dummies, so the demo goes on without one.")
		d.Setenv("TATARA_AGENT_SANDBOX=false")
	}
	step := fmt.Sprintf("A maintainer adds the label %s to %s#%d", marker.ApprovedLabel, issue.Repo, issue.Number)
	if !d.live {
		repo.Tick(issue.Number, forges.Maintainer, "**"+tickedOption)
		step += `, and ticks "` + tickedOption + `"`
	}
	repo.Label(issue.Number, forges.Maintainer, marker.ApprovedLabel)
	say(step + ".")
	if err := d.picture("proposal", issuePage(repo.Issue(issue.Number))); err != nil {
		return err
	}
	d.Model.Play(implementScript())
	if err := d.tatara("implement", "--approved"); err != nil {
		return err
	}
	for _, change := range repo.Changes() {
		if change.Author == rig.Bot {
			show(change.Title+"\n"+change.Branch, change.Body)
			return d.followUp(repo, change)
		}
	}
	return nil
}

func (d demo) tatara(args ...string) error {
	fmt.Println("\n" + lipgloss.NewStyle().Bold(true).Render("$ tatara "+strings.Join(args, " ")))
	cmd := d.Command(args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func say(text string) {
	fmt.Println("\n" + lipgloss.NewStyle().Foreground(lipgloss.Color("5")).Width(79).Render(text))
}

func showIssue(issue forges.Issue, body string) {
	show(fmt.Sprintf("%s#%d  %s", issue.Repo, issue.Number, issue.Title), body)
}

// show prints an issue or a PR as the forge now holds it, with its links' addresses left out.
func show(heading, body string) {
	body = link.ReplaceAllString(strings.TrimSpace(markdown.Lines(markdown.Visible(body))), "$1")
	fmt.Println("\n" + lipgloss.NewStyle().Border(lipgloss.RoundedBorder()).Padding(0, 1).Width(77).
		Render(lipgloss.NewStyle().Bold(true).Render(markdown.Lines(heading))+"\n\n"+blankLines.ReplaceAllString(body, "\n\n")))
}

var (
	link       = regexp.MustCompile(`\[(.+?)\]\(\S+\)`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)
