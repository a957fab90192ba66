export { useConfirmation, useQuestion } from "./confirmation.js";
export { useToolForm } from "./form.js";
export { type ToolOptions, useTool } from "./tool.js";
export { useAppView } from "./view.js";
