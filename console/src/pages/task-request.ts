import type { Info, RunRequest } from '../../../src/surfaces/http/schemas.ts';

/** What the form asks for. A field that is left empty leaves the server's default in force. */
export function requestOf(form: FormData, { defaults }: Info): RunRequest {
  const text = (name: string): string | undefined => (form.get(name) as string | null)?.trim() || undefined;
  const changed = (name: 'model' | 'policy'): string | undefined =>
    text(name) === defaults[name] ? undefined : text(name);
  const number = (name: string): number | undefined => (text(name) ? Number(text(name)) : undefined);
  const list = (name: string, separator: RegExp): string[] | undefined =>
    text(name)?.split(separator).filter(Boolean);
  const ticked = <T extends string>(name: string): T[] | undefined =>
    form.has(name) ? (form.getAll(name) as T[]) : undefined;
  return {
    task: text('task') ?? '',
    model: changed('model'),
    policy: changed('policy'),
    workspace: text('workspace'),
    // File names and addresses may hold commas and spaces, so these go one to a line.
    open: list('open', /\s*\n\s*/),
    allow: list('allow', /[\s,]+/),
    allowSend: list('allowSend', /[\s,]+/),
    maxTurns: number('maxTurns'),
    maxCost: number('maxCost'),
    check: text('check'),
    profile: text('profile'),
    tools: ticked<'bash' | 'editor'>('tools'),
    secrets: ticked('secrets'),
  };
}
