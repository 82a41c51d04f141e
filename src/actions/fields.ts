import { ActionError } from '../errors.ts';
import { oneLine } from '../text.ts';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a call's input field by field. Null counts as absent, and nothing is coerced. */
export class Fields {
  readonly #tool: string;
  readonly #input: Record<string, unknown>;
  readonly #known = new Set<string>();

  constructor(tool: string, input: unknown) {
    if (!isRecord(input)) throw new ActionError(`The input of ${tool} must be an object.`);
    this.#tool = tool;
    this.#input = input;
  }

  has(name: string): boolean {
    this.#known.add(name);
    return this.#input[name] !== undefined && this.#input[name] !== null;
  }

  text(name: string): string {
    return this.#read(name, 'a string', (value) => typeof value === 'string');
  }

  flag(name: string): boolean {
    return (
      this.has(name) && this.#read<boolean>(name, 'true or false', (value) => typeof value === 'boolean')
    );
  }

  choice<T extends string>(name: string, options: readonly T[]): T {
    return this.#read(name, `one of ${options.join(', ')}`, (value) => options.includes(value as T));
  }

  number(name: string, most: number): number {
    const valid = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= most;
    return this.#read(name, `a number from 0 to ${most}`, valid);
  }

  integer(name: string, least: number, most = Infinity): number {
    return this.#read(
      name,
      `a whole number from ${least}${most === Infinity ? '' : ` to ${most}`}`,
      (value) => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
    );
  }

  /** A list of whole numbers, one for each of `parts`. */
  integers<const T extends string[]>(name: string, ...parts: T): { [K in keyof T]: number } {
    return this.#read(
      name,
      `[${parts.join(', ')}] in whole numbers`,
      (value) => Array.isArray(value) && value.length === parts.length && value.every(Number.isInteger),
    );
  }

  /** A misspelt `coordinate` would otherwise click wherever the pointer happens to be. */
  refuseOthers(): void {
    const extra = Object.keys(this.#input).find(
      (name) => !this.#known.has(name) && this.#input[name] !== null,
    );
    if (extra === undefined) return;
    const valid = [...this.#known].filter((name) => name !== 'action').join(', ');
    throw new ActionError(
      `${this.#tool} has no field "${oneLine(extra)}". ${valid ? `It takes: ${valid}.` : 'It takes none.'}`,
    );
  }

  #read<T>(name: string, expected: string, valid: (value: unknown) => boolean): T {
    const given = this.has(name);
    const value = this.#input[name];
    if (valid(value)) return value as T;
    const got = given ? `, not ${oneLine(JSON.stringify(value), 60)}` : '';
    throw new ActionError(`${this.#tool} needs "${name}" to be ${expected}${got}.`);
  }
}
