import type { World } from './world.ts';

const ONE_TIME_CODE = `'input[autocomplete~="one-time-code" i]'`;

// Through the prototype, because an element's name can pose as a property of the document.
const ACTIVE = `function () {
  const root = this instanceof ShadowRoot ? this : document;
  const element = Reflect.get(Object.getPrototypeOf(root), 'activeElement', root);
  return element?.matches('body:not(:focus-within)') ? null : element;
}`;
const FACTS = `function () {
  const field = this.matches('input, textarea');
  const invalid = this.matches(':invalid:not(form, fieldset)');
  const words = [this.validationMessage, this.validity?.patternMismatch && this.title, this.type === 'email' && this.value];
  return {
    value: field ? this.value : undefined,
    code: this.matches(${ONE_TIME_CODE}),
    complaint: invalid ? words.filter(Boolean).join('\\n') : '',
    custom: invalid && this.validationMessage === undefined,
  };
}`;
const CODE_FIELDS = `function () {
  const within = (root) => [
    ...root.querySelectorAll(${ONE_TIME_CODE}),
    ...[...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot instanceof ShadowRoot ? within(shadowRoot) : [])),
  ];
  return within(document).map(({ id, name, value }) => ({ id, name, value }));
}`;

/** The element that has a document's focus. */
export interface Focus {
  id: number;
  /** What it holds, if it is an `input` or a `textarea`. */
  value?: string;
  /** It asks for a one-time code. */
  code: boolean;
  /** What the browser's bubble says of it, if it is not valid. */
  complaint: string;
  /** It is, or is in, a custom element that is not valid. The DOM does not tell what is said of that. */
  custom: boolean;
}

/** Goes down through shadow roots, closed ones too. */
export async function focusIn(world: World, root?: number): Promise<Focus | undefined> {
  const element = await world.element(root, ACTIVE);
  if (!element) return undefined;
  const [own, inner] = await Promise.all([
    world.value<Omit<Focus, 'id'>>(element.id, FACTS),
    element.root === undefined ? undefined : focusIn(world, element.root),
  ]);
  if (inner) return { ...inner, custom: inner.custom || own?.custom === true };
  return own && { id: element.id, ...own };
}

export function codeFieldsIn(world: World): Promise<Record<'id' | 'name' | 'value', string>[] | undefined> {
  return world.value(undefined, CODE_FIELDS);
}
