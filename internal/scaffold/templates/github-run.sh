job="$RUNNER_TEMP/tatara"
activity="$RUNNING"
if [[ -n "$TATARA_ONLY" && " $TATARA_ONLY" != *" $activity:"* ]]; then exit 0; fi
<% include "state.sh" . 0 %>
<% include "cloud.sh" . 0 %>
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
<% include "command.sh" . 0 %>
args+=(--out "$job/plan$suffix.json")
if [ "$HALF" = preflight ]; then args+=(--preflight); fi
if [ "$HALF" = plan ]; then export TATARA_AGENT_SANDBOX="${PLAN_SANDBOX:-auto}" DRY_RUN=true; fi
if [ "$HALF" = apply ]; then args=(apply "$RUNNER_TEMP/planned/plan$suffix.json"); fi
if [[ "$HALF" = apply && ! -f "${args[1]}" ]]; then echo "The agent's job left no plan for $activity."; exit 0; fi
if [ "$DRY_RUN" = true ]; then args+=(--dry-run); fi
exec tatara "${args[@]}"
