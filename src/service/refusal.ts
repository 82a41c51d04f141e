import { UsageError } from '../errors.ts';

/** A request that is well formed, and that the server will not carry out as things stand. */
export class Refusal extends UsageError {
  readonly kind: 'forbidden' | 'conflict' | 'gone' | 'full' | 'closing';

  constructor(kind: Refusal['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}
