import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { ActionError, EnvironmentError, UsageError } from '../../errors.ts';
import { NotFoundError } from '../../journal/read.ts';
import { WorkspaceBusyError } from '../../runtime/claim.ts';
import { Refusal } from '../../service/refusal.ts';

const REFUSALS = { forbidden: 403, conflict: 409, gone: 410, full: 429, closing: 503 } as const;

/** How an error is answered. A fault in deskhand goes to stderr, and the caller learns only that. */
export function failureOf(error: unknown): { status: ContentfulStatusCode; error: string } {
  if (error instanceof HTTPException) return { status: error.status, error: error.message };
  if (error instanceof Refusal) return { status: REFUSALS[error.kind], error: error.message };
  if (error instanceof WorkspaceBusyError) return { status: 409, error: error.message };
  if (error instanceof NotFoundError) return { status: 404, error: error.message };
  if (error instanceof UsageError || error instanceof ActionError)
    return { status: 400, error: error.message };
  if (error instanceof EnvironmentError) return { status: 500, error: error.message };
  if (error instanceof Error && error.name === 'AbortError')
    return { status: 503, error: 'It was stopped before it began.' };
  console.error(error);
  return { status: 500, error: "deskhand has a fault. The server's standard error has the details." };
}
