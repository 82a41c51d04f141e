import { basename } from 'node:path';
import { UsageError } from '../../../errors.ts';
import { diffsOf } from '../../../journal/diffs.ts';
import { listRuns } from '../../../journal/list.ts';
import { findRun, readEntries, runStatus, showRun } from '../../../journal/read.ts';
import { follow } from '../../../service/follow.ts';
import { Refusal } from '../../../service/refusal.ts';
import { required, route, type Backend, type Exchange } from '../route.ts';
import * as schemas from '../schemas.ts';
import { settingsFor } from '../settings.ts';
import { eventStream, frame } from '../sse.ts';

/** The whole id, where the path holds a part of one. */
function idOf(id: string, { host }: Backend): string {
  return host?.jobs.unbegun(id) ? id : basename(findRun(id));
}

function firstUnseen(exchange: Exchange): number {
  const last = exchange.req.header('last-event-id');
  if (last && !/^\d{1,15}$/.test(last)) throw new UsageError('Last-Event-ID is the id of an earlier event.');
  return last ? Number(last) + 1 : 0;
}

export const RUN_ROUTES = [
  route({
    method: 'get',
    path: '/v1/runs',
    summary: 'List runs, newest first',
    query: schemas.runsQuery,
    reply: schemas.runRow.array(),
    answer: ({ query: { since, ...filter } }) =>
      listRuns({ ...filter, since: since ? new Date(since) : undefined }),
  }),
  route({
    method: 'post',
    path: '/v1/runs',
    summary: 'Start a task',
    body: schemas.runRequest,
    reply: schemas.started,
    async answer({ host, body }) {
      const { runId, queued } = await required(host).jobs.start(settingsFor(required(host), body));
      return { runId, queued };
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id',
    summary: 'A run and its steps, as "runs show --json" prints them',
    reply: schemas.runRecord,
    async answer({ host, id }) {
      const unbegun = host?.jobs.unbegun(id);
      if (unbegun) return { ...unbegun, diffs: [] };
      const record = await showRun(id);
      return { ...record, diffs: await diffsOf(record.runId) };
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id/events',
    summary: "The run's journal entries and the model's words as they come. Resumes after Last-Event-ID",
    reply: ['text/event-stream'],
    answer(call) {
      const { board, host, exchange } = call;
      const [runId, seq] = [idOf(call.id, call), firstUnseen(exchange)];
      const unbegun = (): string | undefined => host?.jobs.unbegun(runId)?.status;
      const over = (unbegun() ?? runStatus(runId)) !== 'running';
      // This status is what keeps an EventSource from connecting again.
      if (over && (unbegun() || (seq > 0 && readEntries(runId, seq).length === 0)))
        return exchange.body(null, 204);
      return eventStream(exchange, async function* (signal) {
        await board.until(() => unbegun() !== 'running', signal);
        if (unbegun()) return;
        for await (const events of follow(board, runId, seq, signal))
          yield events.map((event) => frame(event, event.type === 'delta' ? undefined : event.seq)).join('');
      });
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/:id/stop',
    summary: 'Stop a run, and answer once it has ended',
    reply: schemas.accepted,
    async answer(call) {
      const runId = idOf(call.id, call);
      if (!(await call.stop(runId)) && !call.host?.jobs.unbegun(runId) && runStatus(runId) === 'running')
        throw new Refusal('conflict', 'Another process has this run. Stop it there.');
      return { ok: true as const };
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/:id/messages',
    summary: "Go on with an ended run's conversation, as a new run. Its desktop is used if it is still open",
    body: schemas.messageRequest,
    reply: schemas.started,
    async answer(call) {
      const { runId, queued } = await required(call.host).jobs.followUp(
        idOf(call.id, call),
        call.body.message,
      );
      return { runId, queued };
    },
  }),
];
