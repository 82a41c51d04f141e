import { TOOLSET, type Model } from './models.ts';
import { needsBeta, refuseIf, type Request, type Tool } from './request.ts';

const MEMBERS = `screenshot zoom left_click right_click middle_click double_click triple_click left_click_drag
  mouse_move left_mouse_down left_mouse_up cursor_position scroll type key hold_key wait`.split(/\s+/);

const LEGACY_BETAS = new Map([
  ['computer_20251124', 'computer-use-2025-11-24'],
  ['computer_20250124', 'computer-use-2025-01-24'],
]);

const FIXED_NAMES = new Map([
  ['computer_20251124', 'computer'],
  ['computer_20250124', 'computer'],
  ['bash_20250124', 'bash'],
  ['text_editor_20250728', 'str_replace_based_edit_tool'],
]);

export function declaresLegacy(tools: Tool[] = []): boolean {
  return tools.some(({ type = '' }) => LEGACY_BETAS.has(type));
}

export function checkTools(request: Request, model: Model): void {
  const { tools = [], tool_choice: choice } = request.body;
  for (const tool of tools) checkTool(tool, request, model);

  const names = tools.map((tool) => (tool.type === TOOLSET ? 'computer' : tool.name));
  refuseIf(new Set(names).size < names.length, 'tools: each name must be unique; the toolset is "computer".');

  if (choice?.type !== 'any' && choice?.type !== 'tool') return;
  refuseIf(model.generation >= 5.5 && model.family !== 'haiku', 'tool_choice: this model cannot be forced.');
  refuseIf(
    choice.type === 'tool' && !tools.some((tool) => tool.name === choice.name),
    `tool_choice: ${choice.name} is not a tool, and a toolset's member cannot be chosen.`,
  );
}

function checkTool(tool: Tool, request: Request, model: Model): void {
  const { type = 'custom' } = tool;
  if (type === 'custom') {
    refuseIf(!/^[\w-]{1,64}$/.test(tool.name ?? ''), 'tools: a name is 1 to 64 letters, digits, _ or -.');
    refuseIf(
      (tool.input_schema as Tool | undefined)?.type !== 'object',
      'tools: input_schema must be an object.',
    );
    return;
  }
  refuseIf(type.startsWith('computer') && !model.tools.includes(type), `tools: this model lacks ${type}.`);
  if (type === TOOLSET) return checkToolset(tool, request);

  const name = FIXED_NAMES.get(type);
  refuseIf(!name, `tools: there is no tool of type ${type}.`);
  refuseIf(tool.name !== name, `tools: the name of ${type} must be ${name}.`);
  const beta = LEGACY_BETAS.get(type);
  if (!beta) return;
  needsBeta(request, beta, type);
  refuseIf(!tool.display_width_px || !tool.display_height_px, `tools: ${type} needs the display's size.`);
  refuseIf(type === 'computer_20250124' && 'enable_zoom' in tool, `tools: ${type} has no enable_zoom.`);
}

function checkToolset(tool: Tool, { betas }: Request): void {
  for (const field of Object.keys(tool))
    refuseIf(!['type', 'configs', 'cache_control'].includes(field), `tools: the toolset takes no ${field}.`);
  for (const [member, config] of Object.entries(tool.configs ?? {})) {
    refuseIf(!MEMBERS.includes(member), `configs: ${member} is not a member.`);
    for (const field of Object.keys(config ?? {}))
      refuseIf(field !== 'enabled' && field !== 'defer_loading', `configs.${member}: no field ${field}.`);
  }
  refuseIf(
    MEMBERS.every((member) => tool.configs?.[member]?.enabled === false),
    'configs: at least one member must be enabled.',
  );
  refuseIf(
    betas.includes('fine-grained-tool-streaming-2025-05-14'),
    'The toolset cannot be used with fine-grained tool streaming.',
  );
}
