import { filledTarget } from '../recipes/play.ts';
import { Refusal, type Stage } from '../recipes/stage.ts';
import type { Values } from '../recipes/template.ts';
import type { Workstation } from '../runtime/ports.ts';
import { classify } from '../tools/open.ts';

/** The starting screen as it was when it had just been opened. */
interface Opened {
  targets: string;
  layout: string;
  application?: string;
  url?: string;
}

/** Brings a desktop back to a recipe's starting screen, by the quickest way that is sure to get there. */
export class StartingScreen {
  readonly #station: Workstation;
  #opened: Opened | undefined;
  /** Whether the last row ended well, so that nothing of it is left half done. */
  #clean = false;

  constructor(station: Workstation) {
    this.#station = station;
  }

  /**
   * To be called between runs, when no request can leave: a page that failed a row might still send it.
   * Returns what is then to be done in the row's own run.
   */
  async prepare(
    open: readonly string[],
    values: Values,
    signal: AbortSignal,
  ): Promise<(stage: Stage) => Promise<void>> {
    const targets = open.map((target) => filledTarget(target, values));
    const [only = '', second] = targets;
    const opened = this.#clean && second === undefined ? this.#opened : undefined;
    this.#clean = false;
    const same =
      opened?.targets === JSON.stringify(targets) && opened.layout === (await this.#layout(signal));
    // Opened again, a saved sheet would look just the same, down to its cursor.
    if (
      same &&
      opened.application === 'calc' &&
      classify(only).kind === 'file' &&
      (await this.#station.unsaved()).length === 0
    )
      return () => Promise.resolve();
    // An address with a fragment would not be loaded anew.
    if (same && classify(only).kind === 'url' && !only.includes('#'))
      return (stage) => this.#goHome(stage, targets, opened);
    await this.#station.clear(signal);
    return (stage) => this.#open(stage, targets);
  }

  rowDone(): void {
    this.#clean = true;
  }

  async #goHome(stage: Stage, targets: string[], { url }: Opened): Promise<void> {
    const { lookout, signal } = stage.parts;
    try {
      await stage.act('key', { text: 'alt+Home' });
    } catch (error) {
      if (!(error instanceof Refusal) || error.stop.source !== 'environment') throw error;
      // The last row's page is too busy to take a key, which is no fault of this row.
      return this.#reopen(stage, targets);
    }
    await stage.until(() =>
      Promise.resolve(lookout.loading() ? { missing: 'The page does not finish loading.' } : { found: true }),
    );
    const now = (await lookout.observe('focus', signal)).url;
    // After a login the address can lead elsewhere than it did at first.
    if (
      now &&
      (now === url || now === new URL(targets[0] ?? '').href) &&
      (await this.#layout(signal)) === this.#opened?.layout
    )
      return;
    await this.#reopen(stage, targets);
  }

  async #reopen(stage: Stage, targets: string[]): Promise<void> {
    await this.#station.clear(stage.parts.signal);
    await this.#open(stage, targets);
  }

  async #open(stage: Stage, targets: string[]): Promise<void> {
    const { lookout, signal } = stage.parts;
    for (const target of targets) await stage.act('open', { target });
    const { application, url } = await lookout.observe('focus', signal);
    this.#opened = { targets: JSON.stringify(targets), layout: await this.#layout(signal), application, url };
  }

  /** The windows, and how many tabs the one in front has. */
  async #layout(signal: AbortSignal): Promise<string> {
    const { lookout } = this.#station;
    const browser = (await lookout.observe('focus', signal)).application === 'browser';
    const tabs = browser ? await lookout.controls({ role: 'page tab', name: () => true }, signal) : [];
    return JSON.stringify([await lookout.windows(), tabs.length]);
  }
}
