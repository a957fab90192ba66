export const tool = (name, execute) =>
  document.modelContext.registerTool({
    name,
    description: name,
    execute: async (input) => void (await execute(input)),
  });
