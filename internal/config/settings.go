package config

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

const reposKey = "repos"

// A setting is one key, and the field of a Config that viper decodes it into.
type setting struct {
	key, fallback string
	field         any
	hook          mapstructure.DecodeHookFuncType
	isList        bool
}

// settings lists every key. A file can set no other field.
func (c *Config) settings() []setting {
	return []setting{
		single("project", "", &c.Project, parseText),
		list(reposKey, &c.Repos, c.parseRepos),
		list("exclude", &c.Exclude, c.Hosts.parsePatterns),
		single("charter", "", &c.Charter, parseCharter),
		list("sources", &c.Internet, parseSources),
		single("maxOpenProposals", "10", &c.MaxOpenProposals, parseCount),
		single("botLogin", "", &c.BotLogin, parseLogin),
		single("allowPrivateToPublic", "false", &c.AllowPrivateToPublic, parseBool),
		list("labels", &c.Labels, parseLabels),
		single("pullRequests.draft", "false", &c.PullRequests.Draft, parseBool),
		single("pullRequests.signOff", "false", &c.PullRequests.SignOff, parseBool),
		list("pullRequests.reviewers", &c.PullRequests.Reviewers, parseReviewers),
		single("pullRequests.maxOpen", "5", &c.PullRequests.MaxOpen, parseCount),
		single("expireAfter", "0", &c.ExpireAfter, parseExpiry),
		single("dashboard", "true", &c.Dashboard, c.Hosts.parseDashboard),
		single("agent.model", "", &c.Agent.Model, parseModel),
		single("agent.effort", "xhigh", &c.Agent.Effort, parseEffort),
		single("agent.timeout", "45m", &c.Agent.Timeout, parseTimeout),
		single("agent.maxBudgetUSD", "10", &c.Agent.MaxBudgetUSD, parseDollars),
		single("agent.maxMonthlyUSD", "100", &c.Agent.MaxMonthlyUSD, parseDollars),
		single("agent.sandbox", "true", &c.Agent.Sandbox, parseSandboxing),
	}
}

// A few keys have a flag, and a shorter variable that is named after it.
var (
	flagNames      = map[string]string{reposKey: "repo", "agent.model": "model", "agent.effort": "effort"}
	shortVariables = map[string]string{"agent.model": "TATARA_MODEL", "agent.effort": "TATARA_EFFORT"}
)

// single makes a setting that takes one value. Every source gives that as text.
func single[T any](key, fallback string, field *T, parse func(string) (T, error)) setting {
	hook := func(_, _ reflect.Type, value any) (any, error) { return parse(strings.TrimSpace(value.(string))) }
	return setting{key: key, fallback: fallback, field: field, hook: hook}
}

// list makes a setting that takes several values.
func list[T any](key string, field *T, parse func(typedList) (T, error)) setting {
	hook := func(_, to reflect.Type, value any) (any, error) {
		if to != reflect.TypeFor[T]() {
			return value, nil // The decoder also shows the hook each item of its own result.
		}
		text, _ := value.(string)
		items, _ := value.([]string)
		return parse(typedList{text: text, items: items})
	}
	return setting{key: key, field: field, hook: hook, isList: true}
}

// typedList is a list as the user gave it: either as one text, or item by item.
type typedList struct {
	text  string
	items []string
}

// words returns the items of a list in which none holds a space.
func (l typedList) words() []string {
	return strings.FieldsFunc(l.text+strings.Join(l.items, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// decode has viper fill each field from its flag, else its variable, else the file, else its default.
func (c *Config) decode(flags *pflag.FlagSet, file settingsFile) error {
	v := viper.New()
	if err := v.MergeConfigMap(file.values); err != nil {
		return err
	}
	for _, s := range c.settings() {
		v.SetDefault(s.key, s.fallback)
		v.MustBindEnv(append([]string{s.key}, variablesOf(s.key)...)...)
		if flag := givenFlag(flags, s.key); flag != nil {
			if err := v.BindPFlag(s.key, flag); err != nil {
				return err
			}
		}
		if err := v.UnmarshalKey(s.key, s.field, viper.DecodeHook(s.hook)); err != nil {
			origin := overrideOf(flags, s.key)
			if origin == "" {
				origin = fmt.Sprintf("%s:%d: %s", c.File, file.lines[s.key], s.key)
			}
			return Errorf("%s: %w", origin, errors.Unwrap(err))
		}
	}
	return nil
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// variablesOf spells agent.maxBudgetUSD as TATARA_AGENT_MAX_BUDGET_USD, and adds the short form of a key that has one.
func variablesOf(key string) []string {
	variables := []string{"TATARA_" + strings.ToUpper(wordStart.ReplaceAllString(strings.ReplaceAll(key, ".", "_"), "${1}_$2"))}
	if short, found := shortVariables[key]; found {
		variables = append(variables, short)
	}
	return variables
}

// givenFlag returns a key's flag if the user set it. An empty one counts as not set, as an empty variable does.
func givenFlag(flags *pflag.FlagSet, key string) *pflag.Flag {
	flag := flags.Lookup(flagNames[key])
	if flag == nil || !flag.Changed || flag.Value.String() == "" {
		return nil
	}
	return flag
}

// overrideOf names the flag or the variable that takes the file's place for a key, which viper doesn't tell.
func overrideOf(flags *pflag.FlagSet, key string) string {
	if flag := givenFlag(flags, key); flag != nil {
		return "--" + flag.Name
	}
	for _, name := range variablesOf(key) {
		if os.Getenv(name) != "" {
			return name
		}
	}
	return ""
}
