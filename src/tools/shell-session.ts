import { randomBytes } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { EnvironmentError } from '../errors.ts';
import type { Sandbox, SandboxOptions } from '../sandbox/ports.ts';
import { startSandbox } from '../sandbox/sandbox.ts';
import { BoundedOutput } from './output.ts';

/** How long an interrupted command has to end before its whole sandbox is killed. */
const GRACE_MS = 2000;
/** Past this much output between two commands, background jobs wait for the next one. */
const MOST_IDLE_CHARACTERS = 16_000_000;

/**
 * `cat` turns our socket into a real pipe, without which /dev/stdout cannot be opened. `setsid` keeps an
 * interrupt away from the proxy's bridge. The last line holds the sandbox open until `cat` has passed all on,
 * and no longer than our end of the input: `--die-with-parent` misses a parent that dies while bwrap starts.
 */
const SUPERVISOR = String.raw`
exec > >(exec cat)
setsid --wait bash --norc -c "$2"
printf '\036%s:%d:ended\037' "$1" $?
while read -r _; do :; done`;

/**
 * Only an interactive bash answers SIGINT by dropping the command and keeping its state. Its prompts go to
 * /dev/null. Descriptor 9 reaches us wherever a command points the others, and a line on 3 is our Ctrl-C.
 */
const SHELL = `
( (trap '' INT; while read -r _; do kill -INT 0; done) <&3 >/dev/null 2>&1 & )
exec bash --norc --noprofile --noediting +H +o history -i 3<&- 9>&1 2>/dev/null`;

export interface Completion {
  output: string;
  /** Absent if the command was interrupted. */
  status?: number;
  /** The shell has gone, with all that ran in its sandbox. */
  ended: boolean;
  /** Says so if a process was ended for the sandbox's memory. */
  overrun?: string;
}

type Mark = { status: number; ended: boolean };

export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** One bash in its own sandbox. It runs one command at a time, and a mark in its output ends each. */
export class ShellSession {
  readonly #nonce = randomBytes(8).toString('hex');
  readonly #mark = new RegExp(`\x1e${this.#nonce}:(\\d+):(ended)?\x1f`);
  readonly #sandbox: Sandbox;
  readonly #stdout: Readable;
  readonly #complaints: Promise<string>;
  #output = new BoundedOutput();
  /** What may be the start of a mark. */
  #held = '';
  #waiting?: (mark: Mark | undefined) => void;
  #heard = false;
  #ended = false;

  constructor(options: Pick<SandboxOptions, 'workspace' | 'proxy'>) {
    this.#sandbox = startSandbox({
      ...options,
      // With a socket for its input, bash would take itself for a remote shell and run the workspace's .bashrc.
      command: ['bash', '--norc', '-c', SUPERVISOR, 'supervisor', this.#nonce, SHELL],
      env: { TERM: 'dumb', PAGER: 'cat', HISTFILE: '/dev/null' },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    const { stdout, stderr } = this.#sandbox.process;
    this.#stdout = (stdout as Readable).setEncoding('utf8').on('data', (chunk: string) => this.#read(chunk));
    this.#complaints = text(stderr as Readable).catch(() => '');
    this.#stdout.on('close', () => this.#finish(undefined));
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Interrupts the command when `signal` fires. Throws EnvironmentError if the sandbox cannot start. */
  async run(command: string, signal: AbortSignal): Promise<Completion> {
    const { stdin, stdio } = this.#sandbox.process;
    let grace: NodeJS.Timeout | undefined;
    const interrupt = () => {
      (stdio[3] as Writable).write('\n');
      grace = setTimeout(() => this.#finish(undefined), GRACE_MS);
    };
    signal.addEventListener('abort', interrupt, { once: true });
    const mark = await new Promise<Mark | undefined>((resolve) => {
      this.#waiting = resolve;
      this.#stdout.resume();
      // The mark has a line of its own, because an interrupt drops the rest of the command's. `set -e` must
      // not outlast the command that asked for it, or some later failure would end the shell.
      stdin?.write(
        `\\builtin eval -- ${quoted(command)} </dev/null 2>&1 9>&-\n` +
          `\\builtin printf '\\036%s:%d:\\037' ${this.#nonce} $? >&9; \\builtin set +e\n`,
      );
    });
    signal.removeEventListener('abort', interrupt);
    clearTimeout(grace);

    const output = this.#output.toString();
    this.#output = new BoundedOutput();
    const complaints = !mark && !this.#heard && !signal.aborted ? await this.#complaints : '';
    const overrun = this.#sandbox.overrun();
    if (this.#ended) await this.stop();
    if (complaints) throw new EnvironmentError(`Cannot start the shell's sandbox: ${complaints.trim()}`);
    return {
      output,
      status: grace ? undefined : (mark?.status ?? (await this.#sandbox.exited)),
      ended: this.#ended,
      overrun,
    };
  }

  stop(): Promise<void> {
    this.#finish(undefined);
    return this.#sandbox.stop();
  }

  #read(chunk: string): void {
    this.#heard = true;
    let rest = this.#held + chunk;
    for (let found = this.#mark.exec(rest); found; found = this.#mark.exec(rest)) {
      this.#output.add(rest.slice(0, found.index));
      rest = rest.slice(found.index + found[0].length);
      this.#finish({ status: Number(found[1]), ended: found[2] !== undefined });
    }
    const start = rest.lastIndexOf('\x1e');
    const end = start >= 0 && rest.length - start < this.#nonce.length + 16 ? start : rest.length;
    this.#output.add(rest.slice(0, end));
    this.#held = rest.slice(end);
    if (!this.#waiting && this.#output.length > MOST_IDLE_CHARACTERS) this.#stdout.pause();
  }

  #finish(mark: Mark | undefined): void {
    this.#ended ||= mark?.ended ?? true;
    this.#waiting?.(mark);
    this.#waiting = undefined;
  }
}
