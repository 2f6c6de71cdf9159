# The files of an activity that runs before the job's own have its name.
suffix=
if [ "$activity" != "$TATARA_ACTIVITY" ]; then suffix="-$activity"; fi
case "$activity" in
<%- range .Activities %>
  <% .Name %>) args=(<% .Command %> ${transcripts:+--transcript "$transcripts/transcript$suffix.md"})<% if .Proves %>; export TATARA_PROVE="${TATARA_PROVE:-true}"<% end %> ;;
<%- end %>
esac
