import type { InputAction } from '../actions/action.ts';
import { isRecord } from '../actions/fields.ts';
import { toScreen, type Point, type View } from '../actions/geometry.ts';
import { parseChord } from '../actions/keys.ts';
import type { Observation } from '../actions/observation.ts';
import { cut } from '../gate/pieces.ts';
import type { Entry, IntentEntry, NetworkEntry, OutcomeEntry } from '../journal/entries.ts';
import { failedCommand, hasLeft } from './evidence.ts';
import type { Values } from './template.ts';

/** One thing that a run did, to one target. */
export interface Moment {
  /** The journal's number for the step. */
  step: number;
  tool: string;
  input: Record<string, unknown>;
  seen: Observation;
  point?: Point;
  /** Where a drag starts. */
  from?: Point;
  /** The path of the last whole picture before it, in the run's folder. */
  picture?: string;
  requests: NetworkEntry[];
}

const KEYS = new Map([
  ['\n', 'Return'],
  ['\t', 'Tab'],
]);
const LOOKING = ['screenshot', 'zoom', 'cursor_position', 'wait'];

/** The steps of a run that acted and succeeded. Keys that moved the focus are split by where they went. */
export function momentsOf(entries: readonly Entry[], view: View): Moment[] {
  const steps = new Map<
    number | null,
    { intent: IntentEntry; outcome?: OutcomeEntry } & Pick<Moment, 'picture' | 'requests'>
  >();
  let picture: string | undefined;
  for (const entry of entries) {
    if (entry.type === 'intent') steps.set(entry.step, { intent: entry, picture, requests: [] });
    else if (entry.type === 'note' && entry.topic === 'look') picture = entry.screenshot;
    else if (hasLeft(entry)) steps.get(entry.step)?.requests.push(entry);
    else if (entry.type === 'outcome') {
      const step = steps.get(entry.step);
      if (step) step.outcome = entry;
      if (step?.intent.tool === 'screenshot') picture = entry.screenshot ?? picture;
    }
  }
  const moments = [...steps.values()].flatMap(({ intent, outcome, picture: before, requests }) => {
    const { step, tool, target = {}, point } = intent;
    const input = outcome?.input ?? intent.input;
    if (outcome?.status !== 'ok' || LOOKING.includes(tool) || !isRecord(input)) return [];
    if (input['command'] === 'view' || (tool === 'bash' && (input['restart'] || failedCommand(outcome.text))))
      return [];
    const [x, y] = Array.isArray(input['start_coordinate']) ? (input['start_coordinate'] as number[]) : [];
    const from = x === undefined || y === undefined ? undefined : toScreen({ x, y }, view);
    const pieces = piecesOf(tool, input, [target, ...(outcome.reached ?? [])]);
    return pieces.map((piece, index) => ({
      step,
      point,
      from,
      picture: before,
      requests: index === pieces.length - 1 ? requests : [],
      ...piece,
    }));
  });
  return joined(moments);
}

type Piece = Pick<Moment, 'tool' | 'input' | 'seen'>;

/** Cuts a block as the gate did, which gives each target its piece. */
function piecesOf(tool: string, input: Moment['input'], targets: Observation[]): Piece[] {
  const text = typeof input['text'] === 'string' ? input['text'].replace(/\r\n?/g, '\n') : '';
  if (tool !== 'type' && tool !== 'key') return [{ tool, input, seen: targets[0] ?? {} }];
  let rest: InputAction | undefined =
    tool === 'type'
      ? { kind: 'type', text }
      : { kind: 'key', chord: parseChord(text), repeat: Number(input['repeat'] ?? 1) };
  const pieces: Piece[] = [];
  for (let index = 0; rest; index++) {
    const seen = targets[index] ?? {};
    const { piece, rest: after } = cut(rest, seen);
    rest = after;
    if (piece.kind === 'key') pieces.push({ tool, input: { text, repeat: piece.repeat }, seen });
    if (piece.kind !== 'type' || piece.text === '') continue;
    const turns = piece.text === ' ' && seen.control?.checked !== undefined;
    const key = turns ? 'space' : inDocument(seen) ? undefined : KEYS.get(piece.text);
    pieces.push({ tool: key ? 'key' : tool, input: { text: key ?? piece.text }, seen });
  }
  return pieces;
}

/** In an editor, Writer or Calc. A page's text area is a field like any other. */
export function inDocument({ field, url }: Observation): boolean {
  return field?.kind === 'document' && url === undefined;
}

/** Joins text that went to one field in several blocks, so that a value is found whole. */
function joined(moments: readonly Moment[]): Moment[] {
  const same = (a: Observation, b: Observation): boolean =>
    a.control !== undefined && JSON.stringify([a.url, a.control]) === JSON.stringify([b.url, b.control]);
  const result: Moment[] = [];
  for (const moment of moments) {
    const last = result.at(-1);
    if (last?.tool !== 'type' || moment.tool !== 'type' || !same(last.seen, moment.seen)) result.push(moment);
    else {
      const text = `${String(last.input['text'])}${String(moment.input['text'])}`;
      result[result.length - 1] = {
        ...last,
        input: { text },
        requests: [...last.requests, ...moment.requests],
      };
    }
  }
  return result;
}

/** The request with which a moment handed something in: a send, or a form's values in an address. */
export function requestOf({ requests, tool }: Moment, values: Values): NetworkEntry | undefined {
  const carries = (url: string): boolean =>
    [...(URL.parse(url)?.searchParams.values() ?? [])].some((value) => Object.values(values).includes(value));
  // What typing sets off is a draft or a suggestion.
  if (tool === 'type' || tool === 'open') return undefined;
  return (
    requests.find(({ sends, url }) => sends && url.startsWith('http')) ??
    requests.find(({ url }) => carries(url))
  );
}
