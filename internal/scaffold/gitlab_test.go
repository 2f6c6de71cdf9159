package scaffold

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"tatara/internal/agent"
	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/model"
	"tatara/internal/dev/standin/rig"
	host "tatara/internal/machine"
)

type gitlabJob struct {
	Extends      string            `yaml:"extends"`
	Variables    map[string]string `yaml:"variables"`
	BeforeScript []string          `yaml:"before_script"`
	Script       []string          `yaml:"script"`
	AfterScript  []string          `yaml:"after_script"`
}

// extended returns a job with all that it extends.
func extended(t *testing.T, jobs map[string]yaml.Node, name string) (job gitlabJob) {
	node := jobs[name]
	check(t, node.Decode(&job))
	if job.Extends != "" {
		job = extended(t, jobs, job.Extends)
		check(t, node.Decode(&job))
	}
	return job
}

// A pipeline runs the jobs' scripts in one folder, which so stands in for the cache and the artifacts.
type pipeline struct {
	*machine
	builds, dir string
	// overrides is a pipeline file that changes some of the jobs.
	overrides string
}

// openDir is a temporary folder that any user can enter, like /builds and /tmp on a runner.
func openDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "runner-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o777))
	return dir
}

func newPipeline(t *testing.T, checkout func(*machine) string) *pipeline {
	p := &pipeline{machine: newMachine(t, forges.GitLab), builds: openDir(t)}
	p.dir = filepath.Join(p.builds, p.repo.Path)
	copyTree(t, checkout(p.machine), p.dir)
	p.Setenv("GITLAB_HOST", "TMPDIR="+openDir(t), "CI=true", "GITLAB_CI=true", "CI_PIPELINE_SOURCE=schedule", "CI_JOB_TOKEN=the-jobs-own-token",
		"CI_SERVER_URL="+p.server.URL, "CI_PROJECT_URL="+p.repo.URL, "CI_PROJECT_PATH="+p.repo.Path, "CI_PROJECT_VISIBILITY=private",
		"CI_BUILDS_DIR="+p.builds, "CI_PROJECT_DIR="+p.dir)
	return p
}

func (p *pipeline) run(name string, variables ...string) rig.Result {
	job := extended(p.t, parse[map[string]yaml.Node](p.t, read(p.t, p.dir, gitlabJobs)), name)
	override := parse[map[string]yaml.Node](p.t, p.overrides)[name]
	check(p.t, override.Decode(&job))
	var env []string
	for key, value := range job.Variables {
		env = append(env, key+"="+value)
	}
	env = slices.Concat(env, p.Env, variables)
	shell := func(lines []string) rig.Result {
		return execute(p.t, p.dir, env, "bash", "-eo", "pipefail", "-c", strings.Join(lines, "\n"))
	}
	defer shell(job.AfterScript)
	return shell(slices.Concat(job.BeforeScript, job.Script))
}

// startAnew drops the artifacts, as a new pipeline has none.
func (p *pipeline) startAnew() {
	for _, artifact := range []string{"tatara-report", ".tatara-job/cache/kept"} {
		check(p.t, os.RemoveAll(filepath.Join(p.dir, artifact)))
	}
}

func (p *pipeline) writeToken() string {
	return "GITLAB_TOKEN=" + p.server.AddAccount(forges.Account{Login: rig.Bot, Role: forges.Write}).Token
}

func (p *pipeline) readToken() string {
	return "GITLAB_READ_TOKEN=" + p.server.AddAccount(forges.Account{Login: "acme-reader", Kind: forges.ReadOnly, Role: forges.Triage}).Token
}

func needAgentsUser(t *testing.T) {
	if _, err := exec.LookPath("setpriv"); err != nil || os.Getuid() != 0 {
		t.Skip("the agent's job needs root and setpriv, as it has in its container")
	}
}

// The steps follow one project from init onwards.
func TestGitLabJobs(t *testing.T) {
	p := newPipeline(t, (*machine).initialize)
	writer := p.writeToken()
	brainstorm := []string{"TATARA_ACTIVITY=brainstorm", writer}

	t.Log("With no model key, the schedule is off.")
	contains(t, succeed(t, p.run("tatara:propose", brainstorm...)), "tatara is off")
	p.expect("requests to the forge", len(p.server.Requests()), 0)
	p.Setenv("ANTHROPIC_API_KEY=" + model.Key)

	t.Log("A dry run by hand writes nothing, and leaves a report and a plan.")
	p.willPropose()
	succeed(t, p.run("tatara:propose", append(brainstorm, "CI_PIPELINE_SOURCE=web", "TATARA_DRY_RUN=true")...))
	p.expect("writes", len(p.server.Writes()), 0)
	for _, artifact := range []string{"plan.json", "report.md", "report.json"} {
		contains(t, read(t, p.dir, "tatara-report/default", artifact), "Resume an upload")
	}

	t.Log("A scheduled run files the proposal, and keeps its state in the folder that is cached.")
	succeed(t, p.run("tatara:propose", brainstorm...))
	p.expect("issues", len(p.repo.Issues()), 1)
	p.willSkip()
	succeed(t, p.run("tatara:propose", brainstorm...))
	memories, _ := filepath.Glob(filepath.Join(p.dir, ".tatara-job/cache/state/*.record-1"))
	p.expect("memories", len(memories), 1)
	p.installedOnce()

	t.Log("The agent's job won't start beside a write token, and then there is nothing to apply.")
	p.startAnew()
	reader := p.readToken()
	p.Setenv("TATARA_ACTIVITY=implement", "TATARA_BOT_LOGIN="+rig.Bot)
	refused := p.run("tatara:implement", reader, writer)
	p.expect("as the exit code", refused.Exit, 2)
	contains(t, refused.Stderr, "tatara/write")
	contains(t, p.run("tatara:implement", reader, "TATARA_SIGNING_KEY=a-key").Stderr, "scope TATARA_SIGNING_KEY")
	contains(t, succeed(t, p.run("tatara:apply", writer)), "no plan")

	t.Log("With an expired write token the preflight fails, and the model is not paid.")
	p.willImplement(1, "")
	p.expect("as the exit code", p.run("tatara:preflight", "GITLAB_TOKEN=expired").Exit, 1)
	contains(t, succeed(t, p.run("tatara:implement", reader)), "no work")
	p.expect("model calls", len(p.Model.Requests()), 0)

	t.Run("implement", func(t *testing.T) {
		needAgentsUser(t)
		p.t = t
		// With no sandbox, the agent sees all that the job gives tatara. That is the parent of claude.
		p.Setenv("TATARA_AGENT_SANDBOX=false")
		p.willImplement(1, `echo "user $(id -un)"; ls `+p.dir+`
tatara=$(sed -n 's/^PPid:\s*//p' /proc/$PPID/status); tr '\0' '\n' </proc/$tatara/environ`)
		succeed(t, p.run("tatara:preflight", writer))
		p.server.ResetLog()
		succeed(t, p.run("tatara:implement", reader, "DEPLOY_KEY=for-another-job"))
		p.expect("writes", len(p.server.Writes()), 0)
		seen := p.Model.Last("").Result("Bash").Text
		contains(t, seen, "user nobody", "Permission denied", "TATARA_AGENT_SANDBOX=false")
		if strings.Contains(seen, "for-another-job") || strings.Contains(seen, "the-jobs-own-token") {
			t.Errorf("the agent sees the job's secrets:\n%s", seen)
		}
		p.refuseWrites(http.StatusForbidden)
		p.expect("as the exit code", p.run("tatara:apply", writer).Exit, 1)
		p.refuseWrites(0)

		t.Log("The next preflight finishes the plan, and leaves the agent no work.")
		p.startAnew()
		p.Model.Play()
		succeed(t, p.run("tatara:preflight", writer))
		p.expect("MRs", len(p.repo.Changes()), 1)
		contains(t, succeed(t, p.run("tatara:implement", reader)), "no work")

		t.Log("The reader knows the writer's MR, so a dry run is quiet too.")
		succeed(t, p.run("tatara:implement", reader, "TATARA_DRY_RUN=true"))
		p.expect("model calls", len(p.Model.Requests()), 0)

		t.Log("A plan that the agent's job keeps is among its artifacts.")
		p.willImplement(p.repo.AddIssue(forges.Issue{Title: "Test uploads in CI"}).Number, "echo 'a: {script: make}' >$(echo */acme/api)/.gitlab-ci.yml")
		contains(t, p.run("tatara:implement", reader, "TATARA_DRY_RUN=true").Stderr, "The plan is saved")
		kept, _ := filepath.Glob(filepath.Join(p.dir, ".tatara-job/cache/kept/*"))
		p.expect("kept files", len(kept), 1)
		contains(t, read(t, kept[0]), "script: make")
	})
}

func TestTheAgentsJobHidesItsKeyAndTokenOnAnyRunner(t *testing.T) {
	needAgentsUser(t)
	p := newPipeline(t, (*machine).initialize)
	p.Setenv("ANTHROPIC_API_KEY="+model.Key, "TATARA_ACTIVITY=implement", "TATARA_BOT_LOGIN="+rig.Bot, "TATARA_DRY_RUN=true", p.readToken())
	container := openDir(t)
	write(t, filepath.Join(container, "bwrap"), "#!/bin/sh\nexit 1")
	for confinement, path := range map[agent.Confinement]string{
		agent.Sandboxed:  p.Getenv("PATH"),
		agent.Landlocked: container + ":" + p.Getenv("PATH"),
	} {
		if got, _ := agent.Confine(t.Context(), []string{"PATH=" + path}, host.BestSandbox); got != confinement {
			t.Skip("this machine lacks bubblewrap or Landlock")
		}
		// The names are searched for, since tatara would mask the values.
		const look = `{ env; cat /proc/[0-9]*/environ; } 2>/dev/null | grep -a -o -E '(ANTHROPIC_API_KEY|GITLAB_TOKEN|TMPDIR)=' | sort -u
for place in "$HOME/project" "$HOME/bin"; do touch "$place/written" 2>/dev/null; done`
		issue := p.repo.AddIssue(forges.Issue{Title: "Compress the parts of an upload"}).Number
		p.willImplement(issue, look)
		result := p.run("tatara:implement", "PATH="+path)
		succeed(t, result)
		if seen := p.Model.Last("").Result("Bash").Text; seen != "TMPDIR=" {
			t.Errorf("the shell saw %q", seen)
		}
		if strings.Contains(result.Stderr, "Landlock") != (confinement == agent.Landlocked) {
			t.Errorf("the log names the wrong confinement:\n%s", result.Stderr)
		}
		contains(t, read(t, p.dir, "tatara-report/default/plan.json"), "// resumes")
		written, _ := filepath.Glob(filepath.Join(p.Getenv("TMPDIR"), "*/*/written"))
		p.expect("files beside the plan and the programs", len(written), 0)
		p.repo.Close(issue, forges.Maintainer, forges.NotPlanned)
	}
}

func TestTheManualsSandboxedJob(t *testing.T) {
	p := newPipeline(t, (*machine).initialize)
	if _, err := agent.Confine(t.Context(), p.Env, host.FullSandbox); err != nil {
		t.Skip("no sandbox on this machine: ", err)
	}
	p.overrides = examples(t, "gitlab.md")[1]
	p.Setenv("ANTHROPIC_API_KEY="+model.Key, "TATARA_ACTIVITY=implement", p.writeToken())
	p.willImplement(p.repo.AddIssue(forges.Issue{Title: "Compress the parts of an upload"}).Number, "")
	succeed(t, p.run("tatara:implement"))
	p.expect("MRs", len(p.repo.Changes()), 1)
}
