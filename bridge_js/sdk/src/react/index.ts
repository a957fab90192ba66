export { useAppView } from "./use-app-view.js";
export { useConfirmation, useQuestion } from "./use-confirmation.js";
export { type ToolOptions, useTool } from "./use-tool.js";
export { useToolForm } from "./use-tool-form.js";
