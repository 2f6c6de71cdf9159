package activity

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"tatara/internal/fault"
	"tatara/internal/machine"
	"tatara/internal/pipeline"
	"tatara/internal/plan"
	"tatara/internal/prompt"
	"tatara/internal/report"
	"tatara/internal/sandbox"
	"tatara/internal/survey"
	"tatara/internal/tools"
	"tatara/internal/workspace"
)

type checkInput struct {
	Repo    string           `json:"repo"`
	Files   []plan.ProofFile `json:"files,omitempty"`
	Command string           `json:"command"`
}

var runCheck = tools.Declare[checkInput]("run_check", tools.Reads,
	"Write files into a throwaway copy of a repository and run a bash command at its root, with no network. "+
		"Returns the exit status and the output. Nothing is kept between calls.")

// prover runs the project's code for one item, in the sandbox.
type prover struct {
	run   *pipeline.Run
	space *workspace.Workspace
	// sandboxing is weaker than the full sandbox only for an agent whose own shell can do without that too.
	sandboxing machine.Sandboxing

	mu       sync.Mutex
	prepared map[*survey.Repo]*sandbox.Project
}

// newProver makes a prover for an agent that edits. It does without bubblewrap only where the agent's shell does.
func newProver(ctx context.Context, run *pipeline.Run, space *workspace.Workspace) (*prover, error) {
	asked := run.Config.Agent.Sandbox
	if !sandbox.CanDoWithout(asked) {
		if err := sandbox.Available(ctx, os.Environ()); err != nil {
			return nil, err
		}
	}
	return &prover{run: run, space: space, sandboxing: asked}, nil
}

// dependencyFolder lies beside the checkouts, so that the agent can read the dependencies' source.
func (p *prover) dependencyFolder(repo *survey.Repo) string {
	return filepath.Join(p.space.Dir(), "dependencies", repo.Source().Folder)
}

// prepare checks out a repository and fetches its dependencies, once.
func (p *prover) prepare(ctx context.Context, repo *survey.Repo) (*sandbox.Project, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if project := p.prepared[repo]; project != nil {
		return project, nil
	}
	checkout, err := p.space.Checkout(ctx, repo.Source())
	if err != nil {
		return nil, err
	}
	p.run.Log.Log(ctx, report.Stage, "Fetching the dependencies of "+repo.Name)
	project, err := sandbox.Prepare(ctx, sandbox.Options{
		Environ: os.Environ(), Checkout: checkout, Cache: p.dependencyFolder(repo),
		Hidden: []string{p.space.Private(), p.space.Scratch(), p.run.Store.Dir()}, Sandbox: p.sandboxing,
	})
	if err != nil {
		return nil, err
	}
	if project.Refusal != nil {
		p.run.Warn("while fetching the dependencies of %s, %v", repo.Name, project.Refusal)
	}
	if p.prepared == nil {
		p.prepared = map[*survey.Repo]*sandbox.Project{}
	}
	p.prepared[repo] = project
	return project, nil
}

// isLandlocked reports whether a prepared repository's commands run under Landlock.
func (p *prover) isLandlocked(repo *survey.Repo) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	project := p.prepared[repo]
	return project != nil && project.Landlocked
}

// notes say what was fetched, with paths from the agent's working folder.
func (p *prover) notes(project *sandbox.Project) []string {
	var notes []string
	for _, note := range project.Notes {
		notes = append(notes, strings.ReplaceAll(note, p.space.Dir()+"/", ""))
	}
	return notes
}

// execute runs a check or a proof, as kind says. It writes to the transcript itself, since
// claude tells nothing of tatara's own runs, nor what a Workflow agent got.
func (p *prover) execute(ctx context.Context, kind string, repo *survey.Repo, files []plan.ProofFile, command string) (sandbox.Result, error) {
	project, err := p.prepare(ctx, repo)
	if err != nil {
		return sandbox.Result{}, err
	}
	check := sandbox.Check{Command: command}
	for _, file := range files {
		check.Files = append(check.Files, sandbox.File(file))
	}
	result, err := project.Run(ctx, check)
	p.run.Transcript.Add("tatara ran a "+kind, describeCheck(repo, check, result, err))
	return result, err
}

func describeCheck(repo *survey.Repo, check sandbox.Check, result sandbox.Result, err error) string {
	var b strings.Builder
	for _, file := range check.Files {
		fmt.Fprintf(&b, "%s:\n%s\n", file.Path, file.Content)
	}
	fmt.Fprintf(&b, "%s$ %s\n", repo.Name, check.Command)
	if err != nil {
		fmt.Fprintf(&b, "It could not be run: %v\n", err)
	} else {
		fmt.Fprintln(&b, prompt.CheckEnding(result.Exit, result.Stopped))
	}
	return b.String() + result.Output
}

func (p *prover) find(name string) (*survey.Repo, error) {
	repo, err := p.run.Project.Find(name)
	if err != nil {
		return nil, err
	}
	return repo, repo.Err
}

func (p *prover) check(ctx context.Context, in checkInput) (string, error) {
	repo, err := p.find(in.Repo)
	if err != nil {
		return "", err
	}
	result, err := p.execute(ctx, "check", repo, in.Files, in.Command)
	return prompt.Ran(result.Exit, result.Stopped, result.Output), err
}

// observe runs a proof. One that has to be stopped proves nothing.
func (p *prover) observe(ctx context.Context, repo *survey.Repo, proof plan.Proof) (plan.Observation, error) {
	result, err := p.execute(ctx, "proof", repo, proof.Files, proof.Command)
	if err == nil && result.Stopped != "" {
		err = fault.Final.Errorf("the proof was stopped, because %s; a proof must end by itself", result.Stopped)
	}
	return proof.Observe(result.Exit, p.run.Secrets.Mask(result.Output)), err
}

// close does nothing on nil, which stands for a run that may not execute the project's code.
func (p *prover) close() {
	if p == nil {
		return
	}
	for _, project := range p.prepared {
		if err := project.Close(); err != nil {
			p.run.Warn("temporary files were left behind: %v", err)
		}
	}
}
