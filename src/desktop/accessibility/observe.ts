import type { FormValue, Observation } from '../../actions/observation.ts';
import { withRole, type Accessible } from './accessible.ts';
import { controlOf, formAround, nameOf, submitterOf } from './controls.ts';
import { contentOf, fieldKind } from './fields.ts';
import type { FileViews } from './files.ts';
import { framesOf } from './page.ts';
import type { Target } from './targets.ts';
import { CHOICES, ENTRIES } from './vocabulary.ts';

const TERMINAL_CLASS =
  /terminal|^(u?x|ml|q|lx|rox|wez|e|ha|a)term$|rxvt|^(konsole|yakuake|kitty|alacritty|st|st-256color|foot|tilix|tilda|guake|terminator|terminology|sakura|kgx|tabby|hyper|cool-retro-term)$|\.(console|ptyxis|wezterm|ghostty)$/i;

export function isTerminal(className: string): boolean {
  return TERMINAL_CLASS.test(className);
}

/** Adds what is known of a control to `seen`, the facts that rules depend on first. */
export async function describe(
  seen: Observation,
  { scene, lineage }: Target,
  focused: boolean,
  files: FileViews,
): Promise<void> {
  const [node] = lineage;
  if (!node) return;
  const [url, control] = await Promise.all([urlOf(node), controlOf(scene, node)]);
  seen.control = control;
  if (url !== undefined) seen.url = url;
  if (control.role === 'terminal') seen.terminal = true;

  const inFiles = await files.read(scene, lineage, focused);
  Object.assign(seen, inFiles);
  const kind = seen.field ? undefined : await fieldKind(lineage, { title: scene.window.title, url });
  if (kind)
    seen.field = kind === 'address' || kind === 'line' ? { kind, ...(await contentOf(node)) } : { kind };

  const submitter = focused && kind !== 'document' && (await submitterOf(scene, lineage, url !== undefined));
  if (submitter) seen.submits = await controlOf(scene, submitter);
}

/** A frame with no address of its own (`srcdoc`, or written by a script) acts for the one around it. */
async function urlOf(node: Accessible): Promise<string | undefined> {
  let url: string | undefined;
  for (const frame of await framesOf(node)) {
    url = (await frame.call<string>('Document.GetAttributeValue', 's', 'URI')) ?? '';
    if (!/^(about:(blank|srcdoc)|$)/.test(url)) break;
  }
  return url;
}

/** The fields of the form around a control, else of its page or dialog. */
export async function formValues({ scene, lineage }: Target): Promise<FormValue[]> {
  const roles = [...ENTRIES, ...CHOICES];
  const [frame] = await withRole(lineage, ['document web']);
  const fields = frame
    ? await ((await formAround(lineage)) ?? frame).live.search({ roles })
    : scene.window.type === 'dialog'
      ? await withRole(await scene.showing(), roles)
      : [];
  const where = { title: scene.window.title, url: frame && (await urlOf(frame)) };
  const values = await Promise.all(
    fields.map(async (field) => {
      const value =
        (await fieldKind([field], where)) === 'credential' ? '(hidden)' : await valueOf(field.live);
      if (value === undefined) return [];
      return {
        label: (await nameOf(field)) || ((await field.attributes()).get('html-input-name') ?? ''),
        value,
        ...(!ENTRIES.has(await field.role()) && !(await field.states())('editable') && { choice: true }),
      };
    }),
  );
  return values.flat();
}

/** `undefined` for a radio button that is off: its group's value is another's. */
async function valueOf(field: Accessible): Promise<string | undefined> {
  const [role, has] = await Promise.all([field.role(), field.states()]);
  if (role === 'radio button') return has('checked') ? 'selected' : undefined;
  if (role === 'check box') return has('checked') ? 'checked' : 'not checked';
  if (role === 'slider') return String((await field.property<number>('Value', 'CurrentValue')) ?? '');
  if (ENTRIES.has(role) || has('editable')) return field.text();
  return chosenIn(field);
}

/** The options that a `<select>` or a list has selected. */
export async function chosenIn(list: Accessible): Promise<string> {
  const chosen = await list.live.search({ state: 'selected' });
  return (await Promise.all(chosen.map((option) => option.name()))).join(', ');
}
