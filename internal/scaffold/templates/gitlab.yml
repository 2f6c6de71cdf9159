# tatara's jobs. They run in a pipeline that sets TATARA_ACTIVITY, on a schedule or by hand.
# A scheduled job does nothing until it has a model key and its token.

# Otherwise a new commit can cancel a run that waits for its turn.
workflow:
  auto_cancel:
    on_new_commit: none

.tatara:
  image: golang:<% .Go %>-trixie
  stage: test
  needs: []
  inherit:
    default: false
  interruptible: false
  timeout: 145m
  resource_group: tatara-$TATARA_NAME-$TATARA_ACTIVITY
  # Only a job of this environment gets the variables that are scoped to it.
  environment:
    name: tatara/write
    action: access
  # Used only to sign in to Bedrock, Vertex or Foundry.
  id_tokens:
    MODEL_ID_TOKEN:
      aud: tatara
  variables:
<%- if .Source.URL %>
    TATARA_SOURCE: <% quote .Source.URL %>
    <% .Source.PinLine %>
<%- else %>
    TATARA_COMMIT: $CI_COMMIT_SHA
<%- end %>
    CLAUDE_VERSION: <% quote .Claude %>
    TATARA_DRY_RUN: "false"
    TATARA_NAME: default # tells the projects of a matrix apart
    ACTIVITY_TIMEOUT: 65m # for each of the two activities that a job can run
    RUNNER_SCRIPT_TIMEOUT: 135m # leaves the job time to save the state
    CACHE_COMPRESSION_LEVEL: fastest
  cache:
    - &tatara-programs
      key: tatara-programs-$<% .Source.PinName %>-$CLAUDE_VERSION
      paths: [.tatara-job/bin/]
      when: always
    # Also after a failure: the next run resumes a half-written plan.
    - key: tatara-state-$TATARA_NAME-$TATARA_ACTIVITY
      paths: [.tatara-job/cache/state/]
      when: always
  # In a public project anyone can read these. Never the state, and not kept/*.patch:
  # a patch can be there because it holds a secret.
  artifacts:
    when: always
    expire_in: 14 days
    paths:
      - tatara-report/
      - .tatara-job/cache/kept/*.json
  before_script:
    - |
      job="$CI_PROJECT_DIR/.tatara-job" out="$CI_PROJECT_DIR/tatara-report/$TATARA_NAME"
      cloud_account="$TATARA_AWS_ROLE$TATARA_GOOGLE_PROVIDER$TATARA_AZURE_CLIENT_ID"
      if [ "$TATARA_HALF" = apply ]; then
        if ! compgen -G "$out/plan*.json" >/dev/null; then echo "The agent's job left no plan."; exit 0; fi
      elif [ "$CI_PIPELINE_SOURCE" = schedule ] &&
        [[ -z "$ANTHROPIC_API_KEY$CLAUDE_CODE_OAUTH_TOKEN$cloud_account" || -z "$GITLAB_TOKEN$GITLAB_READ_TOKEN" ]]; then
        echo "tatara is off until $CI_ENVIRONMENT_NAME has a GitLab token, and ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN."
        exit 0
      fi
    - |
      mkdir -p "$out"
      # A transcript holds all that the agent read and said, so a public project gets none.
      transcripts=
      if [[ "$CI_PROJECT_VISIBILITY" =~ ^(private|internal)$ ]]; then transcripts="$out"; fi
      export PATH="$job/bin:$PATH"
      <% include "state.sh" . 6 %>
    - |
      # The jobs that run the project's code call this too, so that it finds npm whether or not the cache had claude.
      install_npm() {
        command -v npm >/dev/null || { apt-get update -qq && apt-get install -qq --no-install-recommends npm; } >/dev/null
      }
      # Where the sandbox is missing or can't start, tatara warns and runs no proof.
      install_sandbox() {
        { apt-get update -qq && apt-get install -qq --no-install-recommends bubblewrap socat; } >/dev/null ||
          echo "The sandbox could not be installed."
        install_npm
      }
      <% include "cloud.sh" . 6 %>
      sign_in_to_cloud() {
        if [ -z "$cloud_account" ]; then return; fi
        printf %s "$MODEL_ID_TOKEN" >"$1/id-token"
        use_cloud "$1/id-token"
      }
      # Calls a function for each of the job's activities. One that fails holds up no other.
      for_each_activity() {
        local activities=("$TATARA_ACTIVITY") status=0
      <%- range .Activities.Scheduled %><% if .First %>
        if [ "$TATARA_ACTIVITY" = <% .Name %> ]; then activities=(<% .First %> <% .Name %>); fi
      <%- end %><% end %>
        for activity in "${activities[@]}"; do
          (
            <% include "command.sh" . 12 %>
            "$1"
          ) || status=$?
        done
        return "$status"
      }
      run_and_write() {
        timeout --foreground "$ACTIVITY_TIMEOUT" tatara "${args[@]}" --dry-run="$TATARA_DRY_RUN" --out "$out/plan$suffix.json" \
          --report "$out/report$suffix.md" --report "$out/report$suffix.json"
      }
    - |
      if ! { "$job/bin/tatara" --version && "$job/bin/claude" --version; } 2>/dev/null; then
        install_npm
        <% include "install.sh" . 8 %>
      fi
      unset TATARA_SOURCE_TOKEN
      sign_in_to_cloud "$job"

# GitLab fills in any variable that a pipeline's variable names, a secret too. Rules see the text before that.
.tatara-rules:
  - &tatara-not-started
    if: $CI_PIPELINE_SOURCE !~ /^(schedule|web)$/
    when: never
  - &tatara-unfit-focus
    if: $TATARA_FOCUS =~ /[$]|%\w+%/

tatara:refuse:
  extends: .tatara
  rules:
    - *tatara-not-started
    - *tatara-unfit-focus
    - if: $TATARA_ACTIVITY && $TATARA_ACTIVITY !~ /^(<% .Activities.Scheduled.Names "|" %>)$/
  environment:
    name: tatara-refused
  cache: []
  before_script: []
  script:
    - echo 'TATARA_ACTIVITY must be one of <% .Activities.Scheduled.Names ", " %>.' >&2
    - echo 'TATARA_FOCUS must hold no dollar sign and no name between percent signs.' >&2
    - exit 2

tatara:propose:
  extends: .tatara
  rules:
    - *tatara-not-started
    - &tatara-refused
      <<: *tatara-unfit-focus
      when: never
    - if: $TATARA_ACTIVITY =~ /^(<% .Activities.Scheduled.Reading.Names "|" %>)$/
  script:
    - install_sandbox
    - unset TATARA_SIGNING_KEY
    - for_each_activity run_and_write

# Does all that needs no model, with the write token. It lists the other items in the file `ready`,
# so that nothing is paid for that can't be published.
tatara:preflight:
  extends: .tatara
  rules:
    - *tatara-not-started
    - *tatara-refused
    - if: &tatara-writes-an-edit $TATARA_ACTIVITY =~ /^(<% .Activities.Scheduled.Editing.Names "|" %>)$/ && $TATARA_DRY_RUN == "false"
  script:
    - unset ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN
    - |
      # By default a group takes its jobs in any order. The next pipeline's agent could then start before
      # this one's apply, and be paid for the same issue. With GITLAB_HOST, the token may be another host's.
      put_older_pipelines_first() {
        [[ -n "$CI_API_V4_URL" && -z "$GITLAB_HOST" ]] &&
          curl --fail --silent --show-error --max-time 30 --output /dev/null --request PUT --data process_mode=oldest_first --header @- \
            "$CI_API_V4_URL/projects/$CI_PROJECT_ID/resource_groups/tatara-$TATARA_NAME-$TATARA_ACTIVITY" <<<"PRIVATE-TOKEN: $GITLAB_TOKEN"
      }
      put_older_pipelines_first || echo "The order of the resource group was not set: see Queueing in tatara's docs/gitlab.md."
    - install_sandbox
    - |
      transcripts=
      : >"$out/ready"
      preflight() {
        local status=0
        timeout --foreground "$ACTIVITY_TIMEOUT" tatara "${args[@]}" --preflight \
          --report "$out/preflight$suffix.md" --report "$out/preflight$suffix.json" || status=$?
        # One that failed for one item can have found others ready.
        sed -n 's/^  "ready": "\([^"]*\)".*/\1/p' "$out/preflight$suffix.json" >>"$out/ready"
        return "$status"
      }
    - for_each_activity preflight

# Many Docker runners can't start the full sandbox, so an edit takes two jobs. In this one tatara runs as a
# user who sees only the model key and a read token: not the job's token, the project's other variables,
# the checkout or the cache. The sandbox, or else Landlock, hides those two from the agent's shell.
.tatara-agent:
  extends: .tatara
  needs:
    - {job: "tatara:preflight", optional: true} # a dry run has none
  when: always # the preflight can fail for one activity or project, and find work for another
  environment:
    name: tatara/agent
  cache:
    - <<: *tatara-programs
      policy: pull
  script:
    - |
      fail() { echo "$1" >&2; exit 2; }
      [ -z "$GITLAB_TOKEN$GH_TOKEN" ] || fail "A write token reaches the agent's job: scope GITLAB_TOKEN and GH_TOKEN to the environment tatara/write."
      [ -z "$TATARA_SIGNING_KEY" ] || fail "The signing key reaches the agent's job: scope TATARA_SIGNING_KEY to the environment tatara/write."
      [ -n "$GITLAB_READ_TOKEN" ] || fail "Set GITLAB_READ_TOKEN, with the scopes read_api and read_repository."
      [ -n "$TATARA_BOT_LOGIN" ] || fail "Set TATARA_BOT_LOGIN to the user name of GITLAB_TOKEN's account."
      if [ "$TATARA_DRY_RUN" = false ]; then
        if [ ! -s "$out/ready" ]; then echo "tatara:preflight gave the agent no work."; exit 0; fi
        TATARA_ONLY="$(tr '\n' ' ' <"$out/ready")"
        export TATARA_ONLY
      fi
      [ "$(id -u)" = 0 ] || fail "This job must start as root, to run the agent as another user."
    - |
      install_sandbox
      home="$(mktemp -d)"
      sign_in_to_cloud "$home"
      cp -R "$job/bin" "$home/bin"
      git init --quiet "$home/project"
      git -C "$home/project" remote add origin "$CI_PROJECT_URL"
      for file in .tatara.y*ml "$TATARA_CONFIG"; do
        if [ -f "$file" ]; then cp --parents -- "$file" "$home/project"; fi
      done
      reaches_agent() {
        case "$1" in
          HOME | PATH | LANG | TATARA_* | ANTHROPIC_* | CLAUDE_CODE_* | GITLAB_TOKEN | GITLAB_HOST | GH_TOKEN | GH_HOST) ;;
          CI | GITLAB_CI | CI_SERVER_URL | CI_PROJECT_PATH | CI_PROJECT_VISIBILITY | CI_PIPELINE_URL) ;;
          HTTP*_PROXY | http*_proxy | NO_PROXY | no_proxy | SSL_CERT_* | GIT_SSL_CA* | NODE_EXTRA_CA_CERTS) ;;
          *) [[ " ${cloud[*]%%=*} " = *" $1 "* ]] ;;
        esac
      }
      # A File variable, such as a private CA, names a file in the builds folder, which is about to be closed.
      for name in $(compgen -e); do
        if reaches_agent "$name" && [[ "${!name}" = "$CI_BUILDS_DIR"/* && -f "${!name}" ]]; then
          install -D -- "${!name}" "$home/variables/$name"
          export "$name=$home/variables/$name"
        fi
      done
      chown -R nobody "$home"
      chmod go-x "$CI_BUILDS_DIR"
    - |
      as_agent() (
        export GITLAB_TOKEN="$GITLAB_READ_TOKEN" GH_TOKEN="$GH_READ_TOKEN" TATARA_AGENT_SANDBOX="${TATARA_AGENT_SANDBOX:-auto}"
        export HOME="$home" PATH="$home/bin:${PATH#*:}" TATARA_CACHE_DIR="$home/cache"
        cd "$home/project" || exit
        for name in $(compgen -e); do
          reaches_agent "$name" || export -n "${name?}"
        done
        exec setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups --no-new-privs "$@" </dev/null
      )
    - |
      # Read as that user too, so that a link can't lead to a file of root's.
      fetch() { as_agent cat -- "$1" >"$2" || rm -- "$2"; }
      make_plan() {
        if [[ -n "$TATARA_ONLY" && " $TATARA_ONLY" != *" $activity:"* ]]; then return; fi
        local status=0 files=("plan$suffix.json" "report$suffix.md" "report$suffix.json")
        as_agent timeout --foreground "$ACTIVITY_TIMEOUT" tatara "${args[@]}" --dry-run \
          --out "${files[0]}" --report "${files[1]}" --report "${files[2]}" || status=$?
        if [[ -n "$transcripts" && -f "$home/project/transcript$suffix.md" ]]; then files+=("transcript$suffix.md"); fi
        for file in "${files[@]}"; do
          fetch "$file" "$out/$file"
        done
        return "$status"
      }
      transcripts="${transcripts:+.}"
      status=0
      for_each_activity make_plan || status=$?
      mkdir -p "$job/cache/kept"
      for file in "$home"/cache/kept/*.json; do
        if [ -f "$file" ]; then fetch "$file" "$job/cache/kept/${file##*/}"; fi
      done
      exit "$status"
  after_script:
    - chmod go+x "$CI_BUILDS_DIR"
<%- range .Activities.Scheduled.Editing %>

tatara:<% .Name %>:
  extends: .tatara-agent
  rules:
    - *tatara-not-started
    - *tatara-refused
    - if: $TATARA_ACTIVITY == "<% .Name %>"
<%- end %>

tatara:apply:
  extends: .tatara
  # `always`, so that in a matrix one project's failure holds up no other.
  rules:
    - *tatara-not-started
    - *tatara-refused
    - if: *tatara-writes-an-edit
      when: always
  needs:
  <%- range .Activities.Scheduled.Editing %>
    - {job: "tatara:<% .Name %>", optional: true}
  <%- end %>
  variables:
    TATARA_HALF: apply
  script:
    - |
      apply_plan() {
        if [ ! -f "$out/plan$suffix.json" ]; then return; fi
        tatara apply "$out/plan$suffix.json" --report "$out/report$suffix.md" --report "$out/report$suffix.json"
      }
    - for_each_activity apply_plan
