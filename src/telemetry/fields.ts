import type { Entry } from '../journal/entries.ts';

export type Fields = Record<string, string | number | boolean | undefined>;

/** What may be told of an entry outside the journal. Undefined for the conversation, which is all content. */
export function fieldsOf(entry: Entry): Fields | undefined {
  switch (entry.type) {
    case 'start': {
      const { surface, model, parent, policyVersion } = entry;
      return { surface, model, parent, policyVersion };
    }
    case 'message':
      return undefined;
    case 'turn':
      return {
        requestId: entry.requestId ?? undefined,
        stopReason: entry.stopReason ?? undefined,
        ...entry.usage,
        costUsd: entry.costUsd ?? undefined,
        durationMs: entry.durationMs,
      };
    case 'intent':
      return {
        step: entry.step,
        tool: entry.tool,
        toolUseId: entry.toolUseId,
        decision: entry.decision ?? undefined,
        rule: entry.rule ?? undefined,
        application: entry.target?.application,
      };
    case 'outcome':
      return { step: entry.step, status: entry.status, stopSource: entry.stop?.source };
    case 'question':
      return { questionId: entry.id, step: entry.step ?? undefined };
    case 'answer':
      return { questionId: entry.id, approved: entry.approved, reviewer: entry.reviewer };
    case 'network':
      return {
        step: entry.step ?? undefined,
        method: entry.method,
        host: URL.parse(entry.url)?.host,
        verdict: entry.verdict,
        rule: entry.rule ?? undefined,
      };
    case 'note':
      return entry.topic === 'look' ? undefined : { topic: entry.topic };
    case 'end':
      return {
        status: entry.status,
        stopSource: entry.stop?.source,
        steps: entry.totals.steps,
        turns: entry.totals.turns,
        costUsd: entry.totals.costUsd ?? undefined,
        changedFiles: entry.files.length,
      };
  }
}

/** Whether the entry tells of something that failed or was refused. */
export function isTrouble(entry: Entry): boolean {
  if (entry.type === 'outcome') return entry.status !== 'ok' && entry.status !== 'skipped';
  if (entry.type === 'network') return entry.verdict === 'refused' || entry.verdict === 'failed';
  return entry.type === 'end' && entry.status !== 'done';
}
