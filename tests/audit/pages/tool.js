/** Registers a tool that no rule objects to, but for what `more` says. */
window.tool = (name, execute, more, options) =>
  document.modelContext.registerTool(
    { name, description: `Stands for the case ${name}.`, execute: execute ?? (() => "ok"), ...more },
    options,
  );
window.takes = (properties, required = Object.keys(properties)) => ({
  inputSchema: { type: "object", properties, required },
});
window.TEXT = { type: "string", maxLength: 20, description: "Some text." };
window.READS = { annotations: { readOnlyHint: true } };
window.pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
