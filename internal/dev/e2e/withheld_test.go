package e2e

import (
	"strings"
	"testing"

	"tatara/internal/dev/standin/forges"
	"tatara/internal/dev/standin/rig"
	"tatara/internal/plan"
	"tatara/internal/report"
)

const longSecret = "a-made-up-secret-that-opens-nothing"

var actionsToken = forges.Account{Kind: forges.Actions, Role: forges.Write, Repo: "acme/api"}

// keylessJob is a public job with no lasting secret: its model key is a gateway's placeholder.
func keylessJob(t *testing.T, token forges.Account) (*world, *forges.Repo) {
	w := start(t)
	w.SignIn(w.GitHub, token)
	w.Setenv("GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=acme/api", "GITLAB_TOKEN", "ANTHROPIC_API_KEY=unused", "TATARA_BOT_LOGIN="+rig.Bot)
	return w, w.addRepo(forges.GitHub, "api", public)
}

func (w *world) withhold() string {
	w.t.Helper()
	w.play(findWeakness(weaknessTitle), checking(rulesSensitive))
	shown := w.runDiscreetly(0, "brainstorm")
	w.has(shown, "withheld")
	w.script(skip)
	return shown
}

func TestAWithheldFindingIsKeptUnderAnyLastingSecret(t *testing.T) {
	t.Parallel()
	for name, variable := range map[string]string{
		"AWS": "AWS_SECRET_ACCESS_KEY=" + longSecret, "Foundry": "ANTHROPIC_FOUNDRY_API_KEY=" + longSecret,
		"Google": "GOOGLE_APPLICATION_CREDENTIALS=google.json", "a personal token": "GITHUB_TOKEN=ghp_" + longSecret,
	} {
		t.Run(name, func(t *testing.T) {
			w, api := keylessJob(t, actionsToken)
			w.write("google.json", `{"private_key": "`+longSecret+`"}`)
			w.Setenv(variable)
			w.lacks(w.withhold(), "no lasting secret")

			w.SignIn(w.GitHub, forges.Account{Login: rig.Bot, Role: forges.Admin})
			w.Setenv("ANTHROPIC_API_KEY=another-" + longSecret)
			w.runDiscreetly(0, "brainstorm")
			w.modelCalls(0)
			w.keptPrivate(api, 1)
		})
	}
}

func TestALostFindingIsSoughtAgainOnceItCanBeFiledAndNotBefore(t *testing.T) {
	t.Parallel()
	app := forges.Account{Login: "app", Kind: forges.App, Role: forges.Write}
	entitledApp := forges.Account{Login: "app", Kind: forges.App, Role: forges.Write, Advisories: true}
	admin := forges.Account{Login: rig.Bot, Role: forges.Admin}
	for name, c := range map[string]struct{ before, after forges.Account }{
		"from the Actions token to an App": {actionsToken, entitledApp},
		"from an App to a personal token":  {app, admin},
		"the token that was its key goes":  {forges.Account{Login: rig.Bot, Role: forges.Write}, admin},
	} {
		t.Run(name, func(t *testing.T) {
			w, api := keylessJob(t, c.before)
			w.Setenv("AWS_SECRET_ACCESS_KEY="+longSecret, "AWS_SESSION_TOKEN=for-an-hour")
			if isKept := c.before.Kind == forges.Personal; strings.Contains(w.withhold(), "no lasting secret") == isKept {
				t.Errorf("want the finding kept: %v", isKept)
			}
			w.run(0, "brainstorm")
			w.modelCalls(0)

			w.SignIn(w.GitHub, c.after)
			w.play(findWeakness(weaknessTitle), checking(rulesSensitive))
			w.runDiscreetly(0, "brainstorm")
			w.keptPrivate(api, 1)
			w.expect(report.Unchanged, "brainstorm")
		})
	}
}

func TestAWithheldFindingOutlastsForceAndIsNotKeptTwice(t *testing.T) {
	w, api := publicJob(t, forges.GitHub, forges.Write)
	w.withhold()
	w.play(findWeakness("Check names for "+weakness+" before saving"), checking(rulesSensitive, verdict("duplicate", "The same "+weakness+".")))
	w.runDiscreetly(0, "brainstorm", "--force")
	w.has(w.Model.Last("verdict").Result("verdict").Text, weaknessTitle)

	w.SignIn(w.GitHub, forges.Account{Login: rig.Bot, Role: forges.Admin})
	w.runDiscreetly(0, "brainstorm")
	w.keptPrivate(api, 1)
	w.has(privateFindings(api)[0], weaknessTitle)
}

func TestAWithheldFindingOutlastsAForcedRunDuringAnOutage(t *testing.T) {
	w, api := publicJob(t, forges.GitHub, forges.Write)
	w.withhold()
	w.SignIn(w.GitHub, forges.Account{Login: rig.Bot, Role: forges.Admin})
	down := outage(w.GitHub, forges.Fault{Status: 503}, func(r forges.Request) bool { return r.Write && strings.Contains(r.Path, "advisories") })
	down.Store(true)
	w.script(skip)
	w.runDiscreetly(1, "brainstorm", "--force")
	down.Store(false)
	w.runDiscreetly(0, "brainstorm")
	w.keptPrivate(api, 1)
}

func TestAWithheldFindingWaitsForLongerThanAWeek(t *testing.T) {
	w := start(t)
	api := w.addRepo(forges.GitHub, "api", public)
	w.play(findWeakness(weaknessTitle), checking(rulesSensitive))
	w.run(0, "brainstorm", "--dry-run", "--out", "plan.json")
	old := decode[plan.Plan](t, w.read("plan.json"))
	old.CreatedAt = old.CreatedAt.AddDate(0, 0, -30)
	data, err := old.Encode()
	if err != nil {
		t.Fatal(err)
	}
	w.write("plan.json", string(data))
	w.has(w.run(0, "apply", "plan.json").Stderr, "withheld")

	w.SignIn(w.GitHub, forges.Account{Login: rig.Bot, Role: forges.Admin})
	w.script(skip)
	w.run(0, "brainstorm")
	w.keptPrivate(api, 1)
}
