export { ActionError, EnvironmentError, UsageError } from '../../errors.ts';
export { readTaskFile } from '../../tasks/file.ts';
export { startDesktop, type Desktop, type StartOptions } from './desktop.ts';
export { resume, run, type RunOptions } from './run.ts';
export { defineTool, type ToolDefinition } from './tool.ts';
export { GuardedComputerToolset } from './toolset.ts';

export type { Picture, StepStatus, Stop } from '../../actions/action.ts';
export type { ToolResult, ToolUse, Usage } from '../../actions/wire.ts';
export type { Answer, Approver, BatchResult, CustomTool, Question } from '../../gate/ports.ts';
export type { Entry, FileChange, RunSummary } from '../../journal/entries.ts';
export type { DesktopOptions } from '../../runtime/options.ts';
export type { RunEvent, TaskOptions } from '../../tasks/options.ts';
