package config

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"tatara/internal/agent"
	"tatara/internal/machine"
)

const maxCharter = 20000

func parseText(s string) (string, error) { return s, nil }

func parseCharter(s string) (string, error) {
	if n := utf8.RuneCountInString(s); n > maxCharter {
		return "", fmt.Errorf("%d characters; the limit is %d, since every run sends it to the model", n, maxCharter)
	}
	return s, nil
}

func parseSources(sources typedList) (internet bool, err error) {
	for _, source := range sources.words() {
		if !strings.EqualFold(source, "internet") {
			return false, fmt.Errorf(`unknown source %q; the only one is "internet"`, source)
		}
		internet = true
	}
	return internet, nil
}

func parseCount(s string) (int, error) {
	count, err := strconv.Atoi(s)
	if err != nil || count < 0 {
		return 0, fmt.Errorf("%q is not a whole number of 0 or more", s)
	}
	return count, nil
}

var loginForm = regexp.MustCompile(`^([\w.-]+(?i:\[bot\])?)?$`)

func parseLogin(s string) (string, error) {
	login := strings.TrimPrefix(s, "@")
	if !loginForm.MatchString(login) {
		return "", fmt.Errorf("%q is not a login such as acme-bot or acme-app[bot]", s)
	}
	return login, nil
}

func parseModel(s string) (string, error) {
	if strings.HasPrefix(s, "-") || strings.ContainsFunc(s, unicode.IsSpace) {
		return "", fmt.Errorf("%q is not a model name such as opus or sonnet", s)
	}
	return s, nil
}

func parseEffort(s string) (string, error) {
	effort := strings.ToLower(s)
	if !slices.Contains(agent.Efforts, effort) {
		return "", fmt.Errorf("%q is not one of %s", s, strings.Join(agent.Efforts, ", "))
	}
	return effort, nil
}

func parseTimeout(s string) (time.Duration, error) {
	timeout, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(s, " ", "")))
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%q is not a length of time with a unit, such as 45m or 1h30m", s)
	}
	return timeout, nil
}

// parseDollars reads a limit, and gives 0 for none. It refuses a typed 0, which could mean either no limit or no spending.
func parseDollars(s string) (float64, error) {
	if strings.EqualFold(s, "none") {
		return 0, nil
	}
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(s, "$"), 64)
	if err != nil || dollars <= 0 || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return 0, fmt.Errorf("%q is not a number of dollars above 0, such as 10 or 2.50, or none for no limit", s)
	}
	return dollars, nil
}

func parseBool(s string) (bool, error) {
	switch strings.ToLower(s) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", s)
}

func parseSandboxing(s string) (machine.Sandboxing, error) {
	on, err := parseBool(s)
	switch {
	case on:
		return machine.FullSandbox, nil
	case err == nil:
		return machine.NoSandbox, nil
	case strings.EqualFold(s, "auto"):
		return machine.BestSandbox, nil
	}
	return machine.FullSandbox, fmt.Errorf("%q is not true, false or auto", s)
}

// DryRunByDefault reads TATARA_DRY_RUN. A value that is neither true nor false errs towards writing nothing.
func DryRunByDefault() bool {
	dryRun, err := Switch("TATARA_DRY_RUN")
	return dryRun || err != nil
}

// Switch reads a variable that is true or false, and false when it is not set.
func Switch(variable string) (bool, error) {
	on, err := parseBool(cmp.Or(strings.TrimSpace(os.Getenv(variable)), "false"))
	if err != nil {
		return false, Errorf("%s: %w", variable, err)
	}
	return on, nil
}
