// The hooks of tatara's plugin for claude. tatara defines `run` above this text, from pluginData in plugin.go.
export const register = (on) => {
  on('tool.describe', async ($, tool, next) => ({
    description: run.descriptions[tool.tool] ?? (await next(tool)).description,
    isDeferred: run.deferred.includes(tool.tool),
  }))
  on('prompt.attachment', { type: 'environment' }, ($, attachment, next) =>
    run.environment ? { text: run.environment } : next(attachment))
}
