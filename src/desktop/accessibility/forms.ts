import { type FormValue, HIDDEN } from '../../actions/observation.ts';
import { inState, those, withRole, type Accessible } from './accessible.ts';
import type { CodeFields } from './code-fields.ts';
import { EMBEDDED, formAround, nameOf } from './controls.ts';
import { fieldKind } from './fields.ts';
import { urlOf } from './observe.ts';
import type { Target } from './targets.ts';
import { CHOICES, ENTRIES } from './vocabulary.ts';

const FIELDS = [...ENTRIES, ...CHOICES, 'date editor'];
const NO_FILE = 'No file chosen';

/** The fields of the form around a control, else of its page or dialog. */
export async function formValues({ scene, lineage }: Target, codes: CodeFields): Promise<FormValue[]> {
  const [frame] = await withRole(lineage, ['document web']);
  if (!frame && scene.window.type !== 'dialog') return [];
  const fields = frame
    ? await fieldsIn(((await formAround(lineage)) ?? frame).live)
    : await withRole(await scene.showing(), FIELDS);
  const where = { title: scene.window.title, url: frame && (await urlOf(frame)), codes };
  const values = fields.map(async ({ live: field }): Promise<FormValue[]> => {
    const [role, name, has, attributes] = await Promise.all([
      field.role(),
      nameOf(field),
      field.states(),
      field.attributes(),
    ]);
    if (role === 'push button') return chosenFile(field, name, attributes);
    const label = name || (attributes.get('html-input-name') ?? '');
    const choice = (value: string) => [{ label, value, choice: true }];
    // The group's value is that of the button that is on.
    if (role === 'radio button') return has('checked') ? choice('selected') : [];
    if (role === 'check box') return choice(has('checked') ? 'checked' : 'not checked');
    if (role === 'slider')
      return choice(String((await field.property<number>('Value', 'CurrentValue')) ?? ''));
    if (role === 'date editor') return [{ label, value: await dateIn(field) }];
    if (CHOICES.has(role) && !has('editable')) return choice(await chosenIn(field));
    return [
      { label, value: (await fieldKind([field], where)) === 'credential' ? HIDDEN : await textIn(field) },
    ];
  });
  return (await Promise.all(values)).flat();
}

/** The options that a `<select>` or a list has selected. */
export async function chosenIn(list: Accessible): Promise<string> {
  const chosen = await list.live.search({ state: 'selected' });
  return (await Promise.all(chosen.map((option) => option.name()))).join(', ');
}

async function fieldsIn(form: Accessible): Promise<Accessible[]> {
  const [fields, editable] = await Promise.all([
    form.search({ roles: [...FIELDS, 'push button'] }),
    form.search({ state: 'editable', roles: ['section'] }),
  ]);
  const whole = await those(
    fields,
    async (field) => (await withRole((await field.cached.lineage()).slice(1), ['date editor'])).length === 0,
  );
  return [...whole, ...(await inState(editable, 'focusable'))];
}

/** A file field is a button named "Label: file". Unlike a submit button, it has no text apart from that name. */
async function chosenFile(
  button: Accessible,
  name: string,
  attributes: Map<string, string>,
): Promise<FormValue[]> {
  const [, label, file] = /^(.*): (.*)$/s.exec(name) ?? [];
  if (label === undefined || file === undefined || attributes.get('tag') !== 'input') return [];
  if (attributes.get('name-from') !== 'contents' && (await button.text()) !== '') return [];
  return [{ label, value: file === NO_FILE ? '' : file }];
}

/** A date or a time as it shows, or nothing while a part is missing. */
async function dateIn(editor: Accessible): Promise<string> {
  const parts = await Promise.all(
    (await editor.search({ roles: ['spin button', 'static'] })).map(async (part) =>
      (await part.role()) === 'static' ? part.name() : (await part.attributes()).get('valuetext'),
    ),
  );
  // A part that is set has two digits at least.
  return parts.every((part) => part && part !== '0') ? parts.join('') : '';
}

/** A rich text's paragraphs and links are objects of their own. */
async function textIn(node: Accessible): Promise<string> {
  const text = await node.text();
  if (!text.includes(EMBEDDED)) return text;
  const parts = (await node.children()).map(async (child) => {
    const block = (await child.attributes()).get('display') === 'block';
    return `${block ? '\n' : ''}${await textIn(child)}`;
  });
  return (await Promise.all(parts)).join('').trimStart();
}
