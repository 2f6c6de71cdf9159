# The job that the tatara-*.yml workflows call. It has the permissions of its caller.
name: tatara

on:
  workflow_call:
    inputs:
      activity:
        description: One of <% .Activities.Scheduled.Names ", " %>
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
<%- if .Source.URL %>
  TATARA_SOURCE: <% quote .Source.URL %>
  <% .Source.PinLine %>
<%- else %>
  TATARA_COMMIT: ${{ github.sha }}
<%- end %>
  CLAUDE_VERSION: <% quote .Claude %>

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
          <%- range .Activities.Scheduled %>
            <% .Name %>) agent=<% if .Edits %>edits<% else if .Proves %>proves<% else %>reads<% end %> first=<% or .First .Name %> ;;
          <%- end %>
            *) echo "::error::The activity must be one of <% .Activities.Scheduled.Names ", " %>."; exit 2 ;;
          esac
          echo "agent=$agent" >>"$GITHUB_OUTPUT"
          printf '%s\n' "RUNNING=$first" APP_STEP=app >>"$GITHUB_ENV"

      - if: env.ENABLED == 'true'
        uses: <% action "checkout" %>
        with:
          persist-credentials: false

      # The jobs that write for the agent's job take no program from a cache.
      - name: Restore tatara and claude
        id: programs
        if: env.ENABLED == 'true' && inputs.half != 'preflight' && inputs.half != 'apply'
        uses: <% action "cache/restore" %>
        with:
          path: ${{ runner.temp }}/tatara/bin
          key: tatara-programs-${{ runner.os }}-${{ runner.arch }}-${{ env.<% .Source.PinName %> }}-${{ env.CLAUDE_VERSION }}
<%- if not .Source.SHA256 %>

      # Also when there is nothing to build, so that the agent always finds the same Go.
      - if: env.ENABLED == 'true'
        uses: <% action "setup-go" %>
        with:
          go-version: <% quote .Go %>
          cache: false
<%- end %>

      - name: Install tatara and claude
        id: install
        if: env.ENABLED == 'true' && steps.programs.outputs.cache-hit != 'true'
        env:
          TATARA_SOURCE_TOKEN: ${{ secrets.SOURCE_TOKEN }}
        run: |
          job="$RUNNER_TEMP/tatara"
          <% include "install.sh" . 10 %>

      # Saved before the agent starts, and not at the job's end.
      - name: Save tatara and claude
        if: steps.install.outcome == 'success' && !inputs.half
        uses: <% action "cache/save" %>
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
        uses: <% action "cache/restore" %>
        with:
          path: ${{ runner.temp }}/tatara/cache/state
          key: ${{ steps.prepare.outputs.name }}-state-${{ github.run_id }}-${{ github.run_attempt }}${{ inputs.half }}
          restore-keys: ${{ steps.prepare.outputs.name }}-state-

      - name: Fetch the plan
        if: inputs.half == 'apply'
        uses: <% action "download-artifact" %>
        with:
          name: ${{ steps.prepare.outputs.name }}-plan
          path: ${{ runner.temp }}/planned

      - name: Sign in as the GitHub App
        id: app
        if: env.ENABLED == 'true' && env.HAS_APP == 'true'
        <% include "github-app.yml" . 8 %>

      - name: Run tatara
        id: tatara
        if: env.ENABLED == 'true'
        timeout-minutes: 60 # leaves the job time to save the state
        continue-on-error: ${{ env.RUNNING != inputs.activity }} # a failure holds up no second activity
        env:<% if not .SelfHosted %> &tatara-env<% end %>
          <% include "github-env.yml" . 10 %>
        run: <% if not .SelfHosted %>&tatara-run <% end %>|
          <% include "github-run.sh" . 10 %>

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
        <% include "github-app.yml" . 8 %>

      - name: Run the second activity
        id: second
        if: steps.next.outcome == 'success'
        timeout-minutes: 60
<%- if .SelfHosted %>
        env:
          <% include "github-env.yml" . 10 %>
        run: |
          <% include "github-run.sh" . 10 %>
<%- else %>
        env: *tatara-env
        run: *tatara-run
<%- end %>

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
        uses: <% action "cache/save" %>
        with:
          path: ${{ runner.temp }}/tatara/cache/state
          key: ${{ steps.state.outputs.cache-primary-key }}

      # In a public repository anyone can read this. Never the state, and not kept/*.patch:
      # a patch can be there because it holds a secret.
      - name: Keep the plan
        if: always() && env.ENABLED == 'true'
        uses: <% action "upload-artifact" %>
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
        uses: <% action "upload-artifact" %>
        with:
          name: ${{ steps.prepare.outputs.name }}-transcript
          path: ${{ runner.temp }}/tatara/transcript*.md
          if-no-files-found: ignore
          overwrite: true
          retention-days: 14
