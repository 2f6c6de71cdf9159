build="$(mktemp -d)"
<% if .Source.URL -%>
git init --quiet "$build/source"
git -C "$build/source" fetch --quiet --depth 1 -- "$TATARA_SOURCE" "$TATARA_COMMIT"
git -C "$build/source" checkout --quiet --detach FETCH_HEAD
<% end -%>
CGO_ENABLED=0 GOTOOLCHAIN=auto go build <% if .Source.URL %>-C "$build/source" <% end %>-trimpath \
  -ldflags "-s -w -X main.version=${TATARA_COMMIT:0:12}" -o "$job/bin/tatara" ./cmd/tatara
package="@anthropic-ai/claude-code-$(node -p 'process.platform + "-" + process.arch')"
npm install --prefix "$build" --ignore-scripts --no-audit --no-fund "$package@$CLAUDE_VERSION"
mv "$build/node_modules/$package/claude" "$job/bin/claude"
rm -rf "$build"
