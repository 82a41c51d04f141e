import { partsOf, templateOf, variableOf, wholly, type Values } from './template.ts';

// Turns what one run met and did into what fits every row.

/** An address with whatever differs from row to row left open. */
export function addressPattern(address: string, values: Values): string {
  const [, origin = '', path = ''] = /^([a-z]+:\/\/[^/?#]*|)([^?#]*)/.exec(address) ?? [];
  const own = Object.values(values).flatMap((value) => (value ? [value, encodeURIComponent(value)] : []));
  const varies = (part: string): boolean =>
    /\d|[{}]/.test(part) || own.some((value) => new RegExp(wholly(value), 'iu').test(part));
  return (
    origin +
    path
      .split('/')
      .map((part) => (varies(part) ? '*' : part))
      .join('/')
  );
}

/** A title or a sentence, with the values as parameters and every other number left open. */
export function wordsPattern(text: string, values: Values): string {
  return partsOf(templateOf(text, values))
    .map(({ kind, text: part }) =>
      kind === 'value' ? `{{${part}}}` : kind === 'secret' ? '*' : part.replace(/\S*\d\S*|\{\{/g, '*'),
    )
    .join('');
}

export function openTemplate(target: string, values: Values): string {
  const [, origin = '', rest = ''] = /^(https?:\/\/[^/?#]*|)(.*)$/is.exec(target) ?? [];
  const spelled = Object.entries(values).map(([name, value]) => [
    name,
    origin && rest.includes(encodeURIComponent(value)) ? encodeURIComponent(value) : value,
  ]);
  return origin + templateOf(rest, Object.fromEntries(spelled) as Values);
}

/** Puts a variable for each value in a command, written as the quotes around it need. */
export function commandOf(command: string, values: Values): string {
  let quote = '';
  return partsOf(templateOf(command, values))
    .map(({ kind, text }) => {
      const variable = `\${${variableOf(text)}}`;
      if (kind === 'value') return quote === '"' ? variable : `${quote}"${variable}"${quote}`;
      for (const [mark] of text.matchAll(/\\[^']|['"]/g))
        quote = mark === quote ? '' : quote || (mark.length === 1 ? mark : '');
      return text;
    })
    .join('');
}
