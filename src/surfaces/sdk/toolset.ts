import {
  BetaAbstractComputerToolset20260801,
  ToolError,
  ToolsetUsageError,
  type BetaToolRunContext,
  type BetaToolsetContent,
} from '@anthropic-ai/sdk/helpers/beta/toolsets';
import type { BetaToolUseBlock } from '@anthropic-ai/sdk/resources/beta';
import type { ToolResult } from '../../actions/wire.ts';
import type { Desktop } from './desktop.ts';

/** The SDK's computer toolset on a deskhand desktop, for its tool runner or a loop of your own. */
export class GuardedComputerToolset extends BetaAbstractComputerToolset20260801 {
  readonly #desktop: Desktop;

  constructor(desktop: Desktop) {
    // The SDK wants typing confirmed. Here the policy does that, and it can see where the keys would go.
    super({ confirm: () => true });
    this.#desktop = desktop;
  }

  /**
   * Each call goes to the gate whole. The SDK's own dispatch would keep bad calls off the record, and has
   * no room beside a picture for what the gate says of it.
   */
  override async run({ signal }: BetaToolRunContext, call: BetaToolUseBlock): Promise<BetaToolsetContent> {
    const { results, stop } = await this.#desktop.batch([call], signal ? { signal } : {});
    // The runner passes this kind of error on, which ends its loop.
    if (stop) throw new ToolsetUsageError(`The run was stopped (${stop.source}). ${stop.reason}`);
    const [{ is_error: failed, content }] = results as [ToolResult];
    if (failed) throw new ToolError(content);
    return content;
  }

  /** The SDK declares every member of a class that overrides this. */
  protected override execute(): never {
    throw new ToolsetUsageError('Call run() or toolResult(), so that the call passes the gate.');
  }
}
