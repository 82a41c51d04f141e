import { BATCH_LIMITS, parseBatch } from '../../../actions/parse.ts';
import { Refusal } from '../../../service/refusal.ts';
import { required, route } from '../route.ts';
import * as schemas from '../schemas.ts';
import { settingsFor } from '../settings.ts';
import { desktopOf, PERSON } from '../state.ts';

export const DESKTOP_ROUTES = [
  route({
    method: 'get',
    path: '/v1/desktops',
    summary: 'List the open desktops',
    reply: schemas.desktop.array(),
    answer: ({ board }) => board.desks().map(desktopOf),
  }),
  route({
    method: 'post',
    path: '/v1/desktops',
    summary: 'Start a desktop for a loop of your own',
    body: schemas.desktopRequest,
    reply: schemas.desktop,
    async answer({ board, host, body }) {
      const { id } = await required(host).open(settingsFor(required(host), body), 'http');
      return desktopOf(board.desk(id));
    },
  }),
  route({
    method: 'post',
    path: '/v1/desktops/:id/batches',
    summary: 'Run the calls among these content blocks in order, and give one result for each',
    body: schemas.batchRequest,
    mostBytes: BATCH_LIMITS.bytes,
    reply: schemas.toolResults,
    async answer({ host, id, body, exchange }) {
      return (await required(host).driven(id).batch(parseBatch(body), exchange.req.raw.signal)).results;
    },
  }),
  route({
    method: 'delete',
    path: '/v1/desktops/:id',
    summary: 'Close a desktop, and seal its record',
    reply: schemas.runSummary,
    answer: ({ host, id }) => required(host).closeDesktop(id),
  }),
  route({
    method: 'post',
    path: '/v1/desktops/:id/takeover',
    summary: "Pause the agent, and let this viewer's keys and pointer through the VNC socket",
    body: schemas.viewerRequest,
    reply: schemas.desktop,
    async answer({ board, id, body }) {
      const desk = board.desk(id);
      if (!desk.running)
        throw new Refusal('conflict', 'No run is under way, so nothing could be put on record.');
      await desk.viewers.takeOver(body.viewer, desk.run.gate, `Someone at the ${PERSON}`);
      return desktopOf(desk);
    },
  }),
  route({
    method: 'post',
    path: '/v1/desktops/:id/handback',
    summary: 'Give the desktop back to the agent',
    body: schemas.viewerRequest,
    reply: schemas.desktop,
    answer({ board, id, body }) {
      const desk = board.desk(id);
      desk.viewers.handBack(body.viewer);
      return desktopOf(desk);
    },
  }),
];
