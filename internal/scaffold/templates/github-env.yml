ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
GH_TOKEN: ${{ steps[env.APP_STEP].outputs.token || secrets.GH_TOKEN || github.token }}
GITLAB_TOKEN: ${{ secrets.GITLAB_TOKEN }}
GITLAB_HOST: ${{ vars.TATARA_GITLAB_HOST }}
TATARA_SANDBOX_HOSTS: ${{ vars.TATARA_SANDBOX_HOSTS }}
PLAN_SANDBOX: ${{ vars.TATARA_AGENT_SANDBOX }}
TATARA_SIGNING_KEY: ${{ steps.prepare.outputs.agent == 'edits' && inputs.half != 'plan' && secrets.SIGNING_KEY || '' }}
TATARA_FOCUS: ${{ inputs.focus }} # only ever here, where no shell reads it
<%- range .CloudVariables %>
<% . %>: ${{ vars.<% . %> }}
<%- end %>
