import type { Span } from '../actions/observation.ts';
import { ActionError, UsageError } from '../errors.ts';
import { type HostPattern, matchesHost, parseHostPattern } from '../policy/hosts.ts';
import type { SecretUse } from '../policy/policy.ts';
import { oneLine } from '../text.ts';
import { patternsOf } from './encodings.ts';
import { mapStrings, merged, replaceSpans } from './spans.ts';

const PLACEHOLDER = /\{\{secret:([^{}\s]*)\}\}/g;
/** A shorter value is found in ordinary text everywhere, and its masks would give it away. */
export const LENGTH = { least: 4, most: 512 } as const;

interface Secret {
  name: string;
  value: string;
  patterns: RegExp[];
  /** Where the user bound it. */
  host?: HostPattern;
  /** For a secret with no host: the hosts where a person has approved it. */
  approved: Set<string>;
}

export const placeholderOf = (name: string): string => `{{secret:${name}}}`;

export const isPlaceholder = (text: string): boolean => /^\{\{secret:\w+\}\}$/.test(text);

/** The values that the model may use and never see. */
export class Secrets {
  readonly #secrets: readonly Secret[];

  constructor(secrets: readonly Secret[]) {
    this.#secrets = secrets;
  }

  /** What the model may be told. */
  get names(): { name: string; host?: string }[] {
    return this.#secrets.map(({ name, host }) => ({ name, ...(host && { host: host.text }) }));
  }

  /** The placeholders in text that would be typed at `place`. Throws ActionError for an unknown name. */
  usesIn(text: string, place: string): SecretUse[] {
    return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => {
      const { host, approved } = this.#named(name);
      return { name, host: host?.text, approved: approved.has(place) };
    });
  }

  approve(name: string, place: string): void {
    this.#named(name).approved.add(place);
  }

  fill(text: string): string {
    return text.replace(PLACEHOLDER, (_placeholder, name: string) => this.#named(name).value);
  }

  /** The names of the secrets that `text` holds, in any spelling. */
  heldBy(text: string): string[] {
    return this.#secrets
      .filter(({ patterns }) => patterns.some((pattern) => text.search(pattern) >= 0))
      .map(({ name }) => name);
  }

  mayGoTo(name: string, url: URL): boolean {
    const { host, approved } = this.#named(name);
    return host ? matchesHost(host, url) : approved.has(url.host);
  }

  /** Where secrets stand in `text`, in order and apart. Each is labelled with its placeholder. */
  find(text: string): Span[] {
    const found = this.#secrets.flatMap(({ name, patterns }) =>
      patterns.flatMap((pattern) =>
        Array.from(text.matchAll(pattern), ({ index, 0: match }) => ({
          start: index,
          end: index + match.length,
          label: placeholderOf(name),
        })),
      ),
    );
    return merged(found.filter((span) => !this.#withinPlaceholder(text, span)));
  }

  redact(text: string): string {
    return replaceSpans(text, this.find(text), ({ label }) => label);
  }

  /** Redacts every string in JSON data. */
  redactAll<T>(data: T): T {
    return this.#secrets.length === 0 ? data : mapStrings(data, (text) => this.redact(text));
  }

  /** A value such as `password` also occurs in its own placeholder, which must stay as it is. */
  #withinPlaceholder(text: string, { start, end }: Span): boolean {
    return this.#secrets.some(({ name }) => {
      const placeholder = placeholderOf(name);
      return text
        .slice(Math.max(0, end - placeholder.length), start + placeholder.length)
        .includes(placeholder);
    });
  }

  #named(name: string): Secret {
    const secret = this.#secrets.find((known) => known.name === name);
    if (secret) return secret;
    const known = this.#secrets.map((other) => placeholderOf(other.name)).join(', ');
    throw new ActionError(
      `There is no secret "${oneLine(name)}", so nothing was typed. ` +
        (known ? `There are: ${known}.` : 'The user has provided none.'),
    );
  }
}

/** Each spec is `NAME[@HOST[:PORT]]`. Throws UsageError, whose message never holds a value. */
export function loadSecrets(specs: readonly string[], values: Record<string, string | undefined>): Secrets {
  const secrets = [...new Set(specs)].map((spec) => secretOf(spec, values));
  const twice = secrets.find(({ name }, index) => secrets.findIndex((other) => other.name === name) < index);
  if (twice) {
    throw new UsageError(
      `The secret ${twice.name} is given twice. Bind it to one host, or to a wildcard such as *.example.com.`,
    );
  }
  return new Secrets(secrets);
}

function secretOf(spec: string, values: Record<string, string | undefined>): Secret {
  const [, name, host] = /^([A-Za-z_]\w*)(?:@(.*))?$/s.exec(spec) ?? [];
  if (!name) {
    // The spec is not quoted: NAME=value is the usual mistake.
    throw new UsageError(
      'A secret is given as NAME or NAME@HOST[:PORT], where NAME is the environment variable that holds its value.',
    );
  }
  // A value read from a file often ends in a line break, which would press Enter.
  const value = (Object.hasOwn(values, name) ? values[name] : undefined)?.replace(/[\r\n]+$/, '');
  if (!value) throw new UsageError(`The secret ${name} has no value. Set the environment variable ${name}.`);
  if (value.length < LENGTH.least || value.length > LENGTH.most) {
    throw new UsageError(`The secret ${name} must have ${LENGTH.least} to ${LENGTH.most} characters.`);
  }
  if (/\p{Cc}/u.test(value)) {
    throw new UsageError(`The secret ${name} holds a line break or control character, which no field takes.`);
  }
  return {
    name,
    value,
    patterns: patternsOf(value),
    host: host === undefined ? undefined : parseHostPattern(host),
    approved: new Set(),
  };
}
