# Needs Go, git and npm. Other tools are installed into .tools/ on first use.
# Written for make 3.81, which macOS ships.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST      ?= dist
PACKAGES  ?= ./...

CLAUDE_VERSION          := $(shell sed -n 's/.*PinnedVersion *= *"\([^"]*\)".*/\1/p' internal/agent/*.go)
GITHUB_SCHEMA_VERSION   := 16.0.0
GITHUB_FIXTURES_VERSION := 23.1.2
GLAB_VERSION            := 1.91.0
GITLAB_CI_LOCAL_VERSION := 4.75.1
GOLANGCI_LINT_VERSION   := 2.12.2
ACTIONLINT_VERSION      := 1.7.12
GOTESTSUM_VERSION       := 1.13.0

# A tool's path holds its version, so a new pin installs it again.
# Name a path of your own to use a copy that you already have.
GOLANGCI_LINT   ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
ACTIONLINT      ?= .tools/actionlint-$(ACTIONLINT_VERSION)/actionlint
GOTESTSUM       ?= .tools/gotestsum-$(GOTESTSUM_VERSION)/gotestsum
NPM_TOOLS       := .tools/npm/claude-$(CLAUDE_VERSION)-schema-$(GITHUB_SCHEMA_VERSION)
GITHUB_FIXTURES ?= .tools/github-fixtures-$(GITHUB_FIXTURES_VERSION)/node_modules/@octokit/fixtures/scenarios/api.github.com
NPM_INSTALL     := npm install --ignore-scripts --no-save --no-package-lock --no-audit --no-fund --loglevel=error

# gitlab-ci-local needs Node 22. With an older one, the tests that use it skip.
HAVE_NODE_22    := $(shell node -p 'parseInt(process.versions.node) >= 22 || ""' 2>/dev/null)
GITLAB_CI_LOCAL ?= $(if $(HAVE_NODE_22),.tools/gitlab-ci-local-$(GITLAB_CI_LOCAL_VERSION)/node_modules/.bin/gitlab-ci-local)

# The benchmark's peer. Without it, the benchmark leaves that comparison out.
GH ?= $(or $(shell command -v gh 2>/dev/null),$(if $(shell command -v micromamba 2>/dev/null),.tools/gh/bin/gh))

export TATARA_TEST_CLAUDE        ?= $(abspath .tools/claude)
export TATARA_TEST_GITHUB_SCHEMA ?= $(abspath .tools/npm/node_modules/@octokit/graphql-schema/schema.graphql)

GO_BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build test lint demo pictures trial bench dist

build:
	$(GO_BUILD) -o bin/tatara ./cmd/tatara

# gotestsum prints a line a package, then each skipped and each failed test with its reason.
# Many tests run a binary that they build, which Go's test cache knows nothing of: hence -count=1.
test: $(NPM_TOOLS) $(GOTESTSUM) $(ACTIONLINT) $(GITLAB_CI_LOCAL) $(GITHUB_FIXTURES)
	TATARA_TEST_ACTIONLINT='$(abspath $(ACTIONLINT))' TATARA_TEST_GITLAB_CI_LOCAL='$(abspath $(GITLAB_CI_LOCAL))' \
		TATARA_TEST_GITHUB_FIXTURES='$(abspath $(GITHUB_FIXTURES))' \
		$(GOTESTSUM) --format-hide-empty-pkg -- -race -count=1 -timeout=75m $(ARGS) $(PACKAGES)

# The linter's cache holds the paths of the checkout that filled it. Shared with a checkout that is
# gone, it reports findings there and can't read the comments that excuse them.
lint: $(GOLANGCI_LINT)
	go vet $(PACKAGES)
	GOLANGCI_LINT_CACHE='$(abspath .tools/lint-cache)' $(GOLANGCI_LINT) run --allow-parallel-runners $(PACKAGES)

demo: $(NPM_TOOLS)
	@go run ./internal/dev/demo $(if $(filter 1,$(LIVE)),-live)

# The manual's pictures. Needs chromium and pngquant; see docs/contributing.md.
pictures: $(NPM_TOOLS)
	@go run ./internal/dev/demo -pictures docs

# Players call bin/trial too; see docs/trial.md.
trial: $(NPM_TOOLS)
	@go build -o bin/trial ./internal/dev/trial
	@bin/trial $(if $(filter 1,$(BASELINE)),baseline,run) $(if $(filter 1,$(LIVE)),--live) $(FOLDER) $(REPOS) -- $(ARGS)

bench: $(NPM_TOOLS) $(GH)
	@$(if $(GH),TATARA_BENCH_GH='$(abspath $(GH))') go run ./internal/dev/bench $(ARGS)

dist:
	@set -e; mkdir -p '$(DIST)'; rm -f '$(DIST)'/tatara_*.tar.gz; \
	stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(GO_BUILD) -o "$$stage/tatara" ./cmd/tatara; \
		COPYFILE_DISABLE=1 tar -czf '$(DIST)'/tatara_$(or $(VERSION),dev)_$${os}_$$arch.tar.gz \
			-C "$$stage" tatara -C '$(CURDIR)' docs $(wildcard README.md CHANGELOG.md LICENSE); \
	done
	@cd '$(DIST)' && $(if $(shell command -v sha256sum 2>/dev/null),sha256sum,shasum -a 256) tatara_*.tar.gz >checksums.txt && cat checksums.txt

# The executable comes in a package for this platform; the script that would link it is not run.
$(NPM_TOOLS):
	$(NPM_INSTALL) --prefix $(@D) @anthropic-ai/claude-code@$(CLAUDE_VERSION) @octokit/graphql-schema@$(GITHUB_SCHEMA_VERSION)
	cd .tools && for claude in npm/node_modules/@anthropic-ai/claude-code-*/claude; do \
		"$$claude" --version 2>/dev/null && ln -sf "$$claude" claude && exit; \
	done; echo 'npm installed no claude that runs on this machine' >&2; exit 1
	@rm -f $(@D)/claude-*-schema-* && touch $@

.tools/gitlab-ci-local-%/node_modules/.bin/gitlab-ci-local:
	$(NPM_INSTALL) --prefix .tools/gitlab-ci-local-$* gitlab-ci-local@$*

.tools/github-fixtures-%/node_modules/@octokit/fixtures/scenarios/api.github.com:
	$(NPM_INSTALL) --prefix .tools/github-fixtures-$* @octokit/fixtures@$*

.tools/golangci-lint-%/golangci-lint:
	GOBIN='$(abspath $(@D))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*

.tools/actionlint-%/actionlint:
	GOBIN='$(abspath $(@D))' go install github.com/rhysd/actionlint/cmd/actionlint@v$*

.tools/gotestsum-%/gotestsum:
	GOBIN='$(abspath $(@D))' go install gotest.tools/gotestsum@v$*

.tools/gh/bin/gh:
	micromamba create --yes --quiet --prefix '$(abspath .tools/gh)' --channel conda-forge gh
