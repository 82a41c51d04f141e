import { ActionError } from '../errors.ts';
import { oneLine } from '../text.ts';
import type { Action } from './action.ts';
import { Fields, isRecord } from './fields.ts';
import type { View } from './geometry.ts';
import { READERS, type Member } from './members.ts';
import type { ToolUse } from './wire.ts';

/** The kernel's own limit. Following links along a path takes time by the square of its length. */
const MOST_PATH_CHARACTERS = 4096;

export const MEMBERS = Object.keys(READERS) as Member[];
export const EDITOR_TOOL = 'str_replace_based_edit_tool';
export const BATCH_LIMITS = { bytes: 16 * 2 ** 20, blocks: 1000, nesting: 32 } as const;

export interface Vocabulary {
  view: View;
  /** Only named in errors. A call of a tool that is off still parses, so that the policy denies it on record. */
  tools: readonly ('bash' | 'editor')[];
  /** The names of the caller's own tools. */
  custom: readonly string[];
}

/** The member's or tool's name, whichever tool version carried it. */
export function toolName(call: ToolUse): string {
  const action = isRecord(call.input) ? call.input['action'] : undefined;
  return !call.toolset_name && call.name === 'computer' && typeof action === 'string' ? action : call.name;
}

/** Turns a call of any tool version into an action, or throws an ActionError that says what is valid. */
export function parseCall(call: ToolUse, vocabulary: Vocabulary): Action {
  if (!call.toolset_name && vocabulary.custom.includes(call.name)) {
    return { kind: 'custom', name: call.name, input: call.input };
  }
  const fields = new Fields(oneLine(toolName(call)), call.input ?? {});
  const action = read(call, fields, vocabulary);
  fields.refuseOthers();
  return action;
}

function read(call: ToolUse, fields: Fields, { view, tools, custom }: Vocabulary): Action {
  const name = oneLine(call.name);
  const member = MEMBERS.find((known) => known === call.name);
  if (call.toolset_name) {
    if (call.toolset_name !== 'computer') {
      throw new ActionError(
        `There is no toolset "${oneLine(call.toolset_name)}". The only one is "computer".`,
      );
    }
    if (member) return READERS[member](fields, view, false);
    throw new ActionError(`The computer toolset has no "${name}". Its members are: ${MEMBERS.join(', ')}.`);
  }
  switch (call.name) {
    case 'computer':
      return READERS[fields.choice('action', MEMBERS)](fields, view, true);
    case 'open':
      return { kind: 'open', target: fields.text('target') };
    case 'bash':
      return shell(fields);
    case EDITOR_TOOL:
      return edit(fields);
  }
  const others = ['open', ...tools.map((tool) => (tool === 'editor' ? EDITOR_TOOL : tool)), ...custom];
  throw new ActionError(
    member
      ? `There is no tool "${name}" outside the computer toolset. Call it with toolset_name "computer".`
      : `There is no tool "${name}". Beside the computer toolset there are: ${others.join(', ')}.`,
  );
}

function shell(fields: Fields): Action {
  if (!fields.flag('restart')) return { kind: 'shell', command: fields.text('command') };
  if (fields.has('command') && fields.text('command')) {
    throw new ActionError('bash takes "command" or "restart", not both. Nothing was run.');
  }
  return { kind: 'shell_restart' };
}

function edit(fields: Fields): Action {
  const command = fields.choice('command', ['view', 'create', 'str_replace', 'insert']);
  const path = fields.text('path');
  if (path.length > MOST_PATH_CHARACTERS || path.includes('\0')) {
    throw new ActionError(
      `That is not a valid path: it may have ${MOST_PATH_CHARACTERS} characters, and no NUL.`,
    );
  }
  switch (command) {
    case 'view':
      return fields.has('view_range')
        ? { kind: 'view_file', path, range: fields.integers('view_range', 'first', 'last') }
        : { kind: 'view_file', path };
    case 'create':
      return { kind: 'create_file', path, text: fields.text('file_text') };
    case 'str_replace': {
      const old = fields.text('old_str');
      return { kind: 'replace_text', path, old, new: fields.has('new_str') ? fields.text('new_str') : '' };
    }
    case 'insert':
      return {
        kind: 'insert_text',
        path,
        line: fields.integer('insert_line', 0),
        text: fields.text('insert_text'),
      };
  }
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeper(inner, levels - 1));
}

/** The calls among an assistant message's content blocks. Its text and thinking need no result. */
export function parseBatch(value: unknown): ToolUse[] {
  if (!Array.isArray(value)) throw new ActionError('A batch is a JSON array of content blocks.');
  if (value.length > BATCH_LIMITS.blocks) {
    throw new ActionError(`A batch holds at most ${BATCH_LIMITS.blocks} blocks, not ${value.length}.`);
  }
  if (nestsDeeper(value, BATCH_LIMITS.nesting)) {
    throw new ActionError(`A batch nests at most ${BATCH_LIMITS.nesting} levels deep.`);
  }
  const ids = new Set<string>();
  return value.flatMap((block: unknown, index) => {
    const wrong = (what: string): ActionError => new ActionError(`Block ${index + 1} ${what}.`);
    if (!isRecord(block) || typeof block['type'] !== 'string') throw wrong('is not an object with a "type"');
    const { type, id, name, toolset_name: toolset } = block;
    if (['text', 'thinking', 'redacted_thinking'].includes(type)) return [];
    if (type !== 'tool_use') throw wrong(`has the type "${oneLine(type)}". A call's type is "tool_use"`);
    if (typeof id !== 'string' || !id || typeof name !== 'string') throw wrong('needs an "id" and a "name"');
    if (typeof (toolset ?? '') !== 'string') throw wrong('has a "toolset_name" that is not a string');
    if (ids.has(id)) throw wrong(`repeats the id "${oneLine(id)}"`);
    ids.add(id);
    return [block as unknown as ToolUse];
  });
}
