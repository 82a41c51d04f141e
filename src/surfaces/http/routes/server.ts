import { required, route } from '../route.ts';
import * as schemas from '../schemas.ts';
import { eventStream, frame } from '../sse.ts';
import { approvalOf, infoOf, PERSON, stateOf } from '../state.ts';

export const SERVER_ROUTES = [
  route({
    method: 'get',
    path: '/v1/approvals',
    summary: 'List the questions that wait for a decision, oldest first',
    reply: schemas.approval.array(),
    answer: ({ board }) => board.inbox.list().map(approvalOf),
  }),
  route({
    method: 'post',
    path: '/v1/approvals/:id',
    summary: 'Approve or reject',
    body: schemas.decisionRequest,
    reply: schemas.accepted,
    answer({ board, id, body: { decision, reason, always } }) {
      board.inbox.answer(id, { approved: decision === 'approve', reviewer: PERSON, reason, always });
      return { ok: true as const };
    },
  }),
  route({
    method: 'get',
    path: '/v1/info',
    summary: 'The models, presets, secrets and defaults that a request can use',
    reply: schemas.info,
    answer: infoOf,
  }),
  route({
    method: 'get',
    path: '/v1/state',
    summary: 'The open desktops, the waiting questions and runs, and the demo',
    reply: schemas.state,
    answer: stateOf,
  }),
  route({
    method: 'get',
    path: '/v1/state/events',
    summary: 'The same, at once and whenever it changes',
    reply: ['text/event-stream'],
    answer: (call) =>
      eventStream(call.exchange, async function* (signal) {
        for (let sent = ''; ;) {
          await call.board.until(() => frame(stateOf(call)) !== sent, signal);
          yield (sent = frame(stateOf(call)));
        }
      }),
  }),
  route({
    method: 'post',
    path: '/v1/demo',
    summary: 'Play the demo with a scripted model. Its questions wait here',
    reply: schemas.demo,
    answer: ({ host }) => required(host).demo.start(),
  }),
];
