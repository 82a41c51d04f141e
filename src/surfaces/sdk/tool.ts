import { z } from 'zod';
import { ActionError } from '../../errors.ts';
import type { CustomTool } from '../../gate/ports.ts';

export interface ToolDefinition<Schema extends z.ZodObject> {
  name: string;
  /** Tells the model what the tool does, and when to use it. */
  description: string;
  input: Schema;
  /** Runs in your process, outside the sandbox. Throw ActionError to tell the model what went wrong. */
  run(input: z.output<Schema>, signal: AbortSignal): string | Promise<string>;
}

/** A tool of your own. Each call is checked against the schema, decided by the policy and journalled. */
export function defineTool<Schema extends z.ZodObject>(tool: ToolDefinition<Schema>): CustomTool {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(tool.input, { io: 'input' });
  return {
    name: tool.name,
    description: tool.description,
    inputSchema,
    parse(input) {
      const { data, error } = tool.input.safeParse(input);
      if (error) throw new ActionError(`The input for ${tool.name} is not valid.\n${z.prettifyError(error)}`);
      return data;
    },
    async run(input, signal) {
      // The tool has had its effect by now, so what plain JavaScript returns in place of text is no failure.
      const result: unknown = await tool.run(input as z.output<Schema>, signal);
      return typeof result === 'string' ? result.trim() && result : (JSON.stringify(result) ?? '');
    },
  };
}
