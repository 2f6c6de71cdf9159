# The job that the tatara-*.yml workflows call. It has the permissions of its caller.
name: tatara

on:
  workflow_call:
    inputs:
      activity:
        description: One of brainstorm, health-check, implement
        type: string
        required: true
      config:
        description: The project's settings file, if not .tatara.yaml
        type: string
      dry-run:
        description: Show what would be written, and write nothing
        type: boolean
      focus:
        description: A question or a path for this run to look into
        type: string
      half:
        description: In the two-job form, preflight, plan (the agent, which writes nothing) or apply
        type: string
      only:
        description: For the half plan, the preflight's output `ready`, which lists the items to take
        type: string
    secrets:
      ANTHROPIC_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
      APP_PRIVATE_KEY:
        description: With the variable TATARA_APP_ID, signs in as a GitHub App
      GH_TOKEN:
        description: Used in place of the Actions token
      GITLAB_TOKEN:
        description: For a project that has repositories on GitLab too
      SIGNING_KEY:
        description: An SSH private key that signs commits
      SOURCE_TOKEN:
        description: Reads tatara's source or archive, if that is private
    outputs:
      outcome:
        value: ${{ jobs.run.outputs.outcome }}
      urls:
        value: ${{ jobs.run.outputs.urls }}
      cost:
        value: ${{ jobs.run.outputs.cost }}
      writes:
        value: ${{ jobs.run.outputs.writes }}
      ready:
        value: ${{ jobs.run.outputs.ready }}

env:
  TATARA_COMMIT: ${{ github.sha }}
  CLAUDE_VERSION: "2.1.358"

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 135
    # Without `queue: max`, each new run would cancel the one that is waiting.
    concurrency:
      group: tatara-${{ inputs.activity }}-${{ inputs.config || 'default' }}
      queue: max
    env:
      # A job's own `if` can't see secrets, so the steps ask this.
      ENABLED: >-
        ${{ github.event_name != 'schedule' && github.actor != 'github-actions[bot]'
        || inputs.half == 'preflight' || inputs.half == 'apply'
        || vars.TATARA_AWS_ROLE != '' || vars.TATARA_GOOGLE_PROVIDER != '' || vars.TATARA_AZURE_CLIENT_ID != ''
        || secrets.ANTHROPIC_API_KEY != '' || secrets.CLAUDE_CODE_OAUTH_TOKEN != '' }}
      PRIVATE: ${{ github.event.repository.private == true }}
      HAS_APP: ${{ secrets.APP_PRIVATE_KEY != '' }}
      TATARA_ACTIVITY: ${{ inputs.activity }}
      DRY_RUN: ${{ inputs.dry-run }}
      HALF: ${{ inputs.half }}
      TATARA_ONLY: ${{ inputs.only }}
      TATARA_CONFIG: ${{ inputs.config }}
    outputs:
      outcome: ${{ steps.sum.outputs.outcome }}
      urls: ${{ steps.sum.outputs.urls }}
      cost: ${{ steps.sum.outputs.cost }}
      writes: ${{ steps.sum.outputs.writes }}
      ready: ${{ steps.sum.outputs.ready }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Prepare
        id: prepare
        run: |
          if [ "$ENABLED" != true ]; then
            echo "::notice::tatara is off until the secret ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN is set."
          fi
          # Names this project's and activity's state and artifact.
          echo "name=tatara-$TATARA_ACTIVITY${TATARA_CONFIG:+-${TATARA_CONFIG//[^A-Za-z0-9._-]/-}}" >>"$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/tatara/bin" >>"$GITHUB_PATH"
          case "$TATARA_ACTIVITY" in
            brainstorm) agent=proves first=brainstorm ;;
            health-check) agent=proves first=health-check ;;
            implement) agent=edits first=follow-up ;;
            *) echo "::error::The activity must be one of brainstorm, health-check, implement."; exit 2 ;;
          esac
          echo "agent=$agent" >>"$GITHUB_OUTPUT"
          printf '%s\n' "RUNNING=$first" APP_STEP=app >>"$GITHUB_ENV"

      - if: env.ENABLED == 'true'
        uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false

      # The jobs that write for the agent's job take no program from a cache.
      - name: Restore tatara and claude
        id: programs
        if: env.ENABLED == 'true' && inputs.half != 'preflight' && inputs.half != 'apply'
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/tatara/bin
          key: tatara-programs-${{ runner.os }}-${{ runner.arch }}-${{ env.TATARA_COMMIT }}-${{ env.CLAUDE_VERSION }}

      # Also when there is nothing to build, so that the agent always finds the same Go.
      - if: env.ENABLED == 'true'
        uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version: "1.26"
          cache: false

      - name: Install tatara and claude
        id: install
        if: env.ENABLED == 'true' && steps.programs.outputs.cache-hit != 'true'
        env:
          TATARA_SOURCE_TOKEN: ${{ secrets.SOURCE_TOKEN }}
        run: |
          job="$RUNNER_TEMP/tatara"
          build="$(mktemp -d)"
          CGO_ENABLED=0 GOTOOLCHAIN=auto go build -trimpath \
            -ldflags "-s -w -X main.version=${TATARA_COMMIT:0:12}" -o "$job/bin/tatara" ./cmd/tatara
          package="@anthropic-ai/claude-code-$(node -p 'process.platform + "-" + process.arch')"
          npm install --prefix "$build" --ignore-scripts --no-audit --no-fund "$package@$CLAUDE_VERSION"
          mv "$build/node_modules/$package/claude" "$job/bin/claude"
          rm -rf "$build"

      # Saved before the agent starts, and not at the job's end.
      - name: Save tatara and claude
        if: steps.install.outcome == 'success' && !inputs.half
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/tatara/bin
          key: ${{ steps.programs.outputs.cache-primary-key }}

      # Ubuntu's AppArmor policy withholds the user namespaces that bubblewrap needs.
      - name: Install the sandbox
        if: env.ENABLED == 'true' && steps.prepare.outputs.agent != 'reads' && !inputs.half
        env:
          AGENT: ${{ steps.prepare.outputs.agent }}
        run: |
          if ! {
            sudo apt-get update -qq &&
              sudo apt-get install -qq --no-install-recommends bubblewrap socat &&
              sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
          }; then
            echo "::notice::The sandbox could not be installed."
            if [ "$AGENT" = edits ]; then exit 1; fi
          fi

      # A cache entry can't be replaced, so each run saves a new one and restores the newest.
      - name: Restore the state
        id: state
        if: env.ENABLED == 'true' && !inputs.dry-run && inputs.half != 'plan'
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/tatara/cache/state
          key: ${{ steps.prepare.outputs.name }}-state-${{ github.run_id }}-${{ github.run_attempt }}${{ inputs.half }}
          restore-keys: ${{ steps.prepare.outputs.name }}-state-

      - name: Fetch the plan
        if: inputs.half == 'apply'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ steps.prepare.outputs.name }}-plan
          path: ${{ runner.temp }}/planned

      - name: Sign in as the GitHub App
        id: app
        if: env.ENABLED == 'true' && env.HAS_APP == 'true'
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.TATARA_APP_ID }}
          private-key: ${{ secrets.APP_PRIVATE_KEY }}
          owner: ${{ github.repository_owner }}

      - name: Run tatara
        id: tatara
        if: env.ENABLED == 'true'
        timeout-minutes: 60 # leaves the job time to save the state
        continue-on-error: ${{ env.RUNNING != inputs.activity }} # a failure holds up no second activity
        env: &tatara-env
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          GH_TOKEN: ${{ steps[env.APP_STEP].outputs.token || secrets.GH_TOKEN || github.token }}
          GITLAB_TOKEN: ${{ secrets.GITLAB_TOKEN }}
          GITLAB_HOST: ${{ vars.TATARA_GITLAB_HOST }}
          TATARA_SANDBOX_HOSTS: ${{ vars.TATARA_SANDBOX_HOSTS }}
          PLAN_SANDBOX: ${{ vars.TATARA_AGENT_SANDBOX }}
          TATARA_SIGNING_KEY: ${{ steps.prepare.outputs.agent == 'edits' && inputs.half != 'plan' && secrets.SIGNING_KEY || '' }}
          TATARA_FOCUS: ${{ inputs.focus }} # only ever here, where no shell reads it
          TATARA_AWS_ROLE: ${{ vars.TATARA_AWS_ROLE }}
          TATARA_AWS_REGION: ${{ vars.TATARA_AWS_REGION }}
          TATARA_GOOGLE_PROVIDER: ${{ vars.TATARA_GOOGLE_PROVIDER }}
          TATARA_GOOGLE_PROJECT: ${{ vars.TATARA_GOOGLE_PROJECT }}
          TATARA_GOOGLE_REGION: ${{ vars.TATARA_GOOGLE_REGION }}
          TATARA_AZURE_CLIENT_ID: ${{ vars.TATARA_AZURE_CLIENT_ID }}
          TATARA_AZURE_TENANT_ID: ${{ vars.TATARA_AZURE_TENANT_ID }}
          TATARA_AZURE_RESOURCE: ${{ vars.TATARA_AZURE_RESOURCE }}
        run: &tatara-run |
          job="$RUNNER_TEMP/tatara"
          activity="$RUNNING"
          if [[ -n "$TATARA_ONLY" && " $TATARA_ONLY" != *" $activity:"* ]]; then exit 0; fi
          export TATARA_CACHE_DIR="$job/cache"
          # An empty folder is not saved, and the next run would get an older state back.
          mkdir -p "$job/cache/state" && date >"$job/cache/state/last-run"
          # Has claude sign in to a cloud with the job's OIDC token, which is in the file $1.
          use_cloud() {
            if [ -n "$TATARA_AWS_ROLE" ]; then
              unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
              cloud=(CLAUDE_CODE_USE_BEDROCK=1 "AWS_ROLE_ARN=$TATARA_AWS_ROLE" "AWS_WEB_IDENTITY_TOKEN_FILE=$1"
                "AWS_REGION=${TATARA_AWS_REGION:?set this variable too}")
            elif [ -n "$TATARA_GOOGLE_PROVIDER" ]; then
              printf '{"type": "external_account", "audience": "//iam.googleapis.com/%s", "credential_source": {"file": "%s"},
                "subject_token_type": "urn:ietf:params:oauth:token-type:jwt", "token_url": "https://sts.googleapis.com/v1/token"}' \
                "$TATARA_GOOGLE_PROVIDER" "$1" >"$1.json"
              cloud=(CLAUDE_CODE_USE_VERTEX=1 "GOOGLE_APPLICATION_CREDENTIALS=$1.json" "CLOUD_ML_REGION=${TATARA_GOOGLE_REGION:-global}"
                "ANTHROPIC_VERTEX_PROJECT_ID=${TATARA_GOOGLE_PROJECT:?set this variable too}" "GOOGLE_CLOUD_PROJECT=$TATARA_GOOGLE_PROJECT")
            else
              unset AZURE_CLIENT_SECRET
              cloud=(CLAUDE_CODE_USE_FOUNDRY=1 "AZURE_CLIENT_ID=$TATARA_AZURE_CLIENT_ID" "AZURE_FEDERATED_TOKEN_FILE=$1"
                "AZURE_TENANT_ID=${TATARA_AZURE_TENANT_ID:?set this variable too}"
                "ANTHROPIC_FOUNDRY_RESOURCE=${TATARA_AZURE_RESOURCE:?set this variable too}")
            fi
            export "${cloud[@]}"
          }
          # A token lasts minutes, and claude reads the file whenever it signs in.
          renew_token() {
            curl --fail --silent --show-error --retry 3 --header @- "$ACTIONS_ID_TOKEN_REQUEST_URL&audience=tatara" \
              <<<"Authorization: Bearer $ACTIONS_ID_TOKEN_REQUEST_TOKEN" |
              node -e 'process.stdout.write(JSON.parse(fs.readFileSync(0)).value)' >"$job/id-token.new" &&
              mv "$job/id-token.new" "$job/id-token"
          }
          if [[ -n "$TATARA_AWS_ROLE$TATARA_GOOGLE_PROVIDER$TATARA_AZURE_CLIENT_ID" && "$HALF" != preflight && "$HALF" != apply ]]; then
            : "${ACTIONS_ID_TOKEN_REQUEST_URL:?give the calling workflow the permission id-token: write}"
            use_cloud "$job/id-token"
            renew_token
            while sleep 60 && kill -0 $$; do renew_token || true; done &>/dev/null &
          fi
          unset ACTIONS_ID_TOKEN_REQUEST_URL ACTIONS_ID_TOKEN_REQUEST_TOKEN
          transcripts=
          if [[ "$PRIVATE" = true && "$HALF" != preflight ]]; then transcripts="$job"; fi
          # The files of an activity that runs before the job's own have its name.
          suffix=
          if [ "$activity" != "$TATARA_ACTIVITY" ]; then suffix="-$activity"; fi
          case "$activity" in
            brainstorm) args=(brainstorm ${transcripts:+--transcript "$transcripts/transcript$suffix.md"}); export TATARA_PROVE="${TATARA_PROVE:-true}" ;;
            health-check) args=(health-check ${transcripts:+--transcript "$transcripts/transcript$suffix.md"}); export TATARA_PROVE="${TATARA_PROVE:-true}" ;;
            implement) args=(implement --approved ${transcripts:+--transcript "$transcripts/transcript$suffix.md"}) ;;
            follow-up) args=(follow-up ${transcripts:+--transcript "$transcripts/transcript$suffix.md"}); export TATARA_PROVE="${TATARA_PROVE:-true}" ;;
          esac
          args+=(--out "$job/plan$suffix.json")
          if [ "$HALF" = preflight ]; then args+=(--preflight); fi
          if [ "$HALF" = plan ]; then export TATARA_AGENT_SANDBOX="${PLAN_SANDBOX:-auto}" DRY_RUN=true; fi
          if [ "$HALF" = apply ]; then args=(apply "$RUNNER_TEMP/planned/plan$suffix.json"); fi
          if [[ "$HALF" = apply && ! -f "${args[1]}" ]]; then echo "The agent's job left no plan for $activity."; exit 0; fi
          if [ "$DRY_RUN" = true ]; then args+=(--dry-run); fi
          exec tatara "${args[@]}"

      # Where another activity came first, the job's own gets an hour and an App token to itself.
      - name: Go on to the second activity
        id: next
        if: env.ENABLED == 'true' && env.RUNNING != inputs.activity
        run: |
          echo "first=$RUNNING" >>"$GITHUB_OUTPUT"
          printf '%s\n' "RUNNING=$TATARA_ACTIVITY" APP_STEP=second-app >>"$GITHUB_ENV"

      - name: Renew the App's token
        id: second-app
        if: steps.next.outcome == 'success' && env.HAS_APP == 'true'
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.TATARA_APP_ID }}
          private-key: ${{ secrets.APP_PRIVATE_KEY }}
          owner: ${{ github.repository_owner }}

      - name: Run the second activity
        id: second
        if: steps.next.outcome == 'success'
        timeout-minutes: 60
        env: *tatara-env
        run: *tatara-run

      - name: Sum up
        id: sum
        if: always() && env.ENABLED == 'true'
        env:
          FIRST: ${{ steps.next.outputs.first || inputs.activity }}
          FIRST_FAILED: ${{ steps.tatara.outcome == 'failure' }}
          OUTCOME: ${{ steps.second.outputs.outcome || steps.tatara.outputs.outcome }}
          READY: ${{ steps.tatara.outputs.ready }} ${{ steps.second.outputs.ready }}
          URLS: ${{ steps.tatara.outputs.urls }} ${{ steps.second.outputs.urls }}
          COSTS: ${{ steps.tatara.outputs.cost }} ${{ steps.second.outputs.cost }}
          WRITES: ${{ steps.tatara.outputs.writes }} ${{ steps.second.outputs.writes }}
        run: |
          # A preflight that failed for one item can have found others ready.
          read -ra ready <<<"$READY"
          if [ "${#ready[@]}" -gt 0 ]; then OUTCOME=ready; fi
          {
            echo "outcome=$OUTCOME"
            echo "ready=${ready[*]}"
            awk '{ $1 = $1; print "urls=" $0 }' <<<"$URLS"
            awk '{ printf "cost=%.4f\n", $1 + $2 }' <<<"$COSTS"
            awk '{ print "writes=" $1 + $2 }' <<<"$WRITES"
          } >>"$GITHUB_OUTPUT"
          if [ "$FIRST_FAILED" = true ]; then echo "::error::$FIRST failed: see the step Run tatara."; exit 1; fi

      # Also after a failure or a cancellation: the next run resumes a half-written plan.
      - name: Save the state
        if: always() && steps.state.outcome == 'success'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/tatara/cache/state
          key: ${{ steps.state.outputs.cache-primary-key }}

      # In a public repository anyone can read this. Never the state, and not kept/*.patch:
      # a patch can be there because it holds a secret.
      - name: Keep the plan
        if: always() && env.ENABLED == 'true'
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ steps.prepare.outputs.name }}-${{ inputs.half || 'plan' }}
          path: |
            ${{ runner.temp }}/tatara/plan*.json
            ${{ runner.temp }}/tatara/cache/kept/*.json
          if-no-files-found: ignore
          overwrite: true
          retention-days: 14

      # It holds all that the agent read and said.
      - name: Keep the transcript
        if: always() && env.ENABLED == 'true' && env.PRIVATE == 'true'
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ steps.prepare.outputs.name }}-transcript
          path: ${{ runner.temp }}/tatara/transcript*.md
          if-no-files-found: ignore
          overwrite: true
          retention-days: 14
