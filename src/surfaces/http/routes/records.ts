import { Readable } from 'node:stream';
import { diffsOf } from '../../../journal/diffs.ts';
import { exportRun } from '../../../journal/export.ts';
import { findRun, PICTURES } from '../../../journal/layout.ts';
import { outlineOf } from '../../../journal/lines.ts';
import { readPicture } from '../../../journal/read.ts';
import { verifyFolder } from '../../../journal/verify.ts';
import { undoAlone } from '../../../runtime/undo.ts';
import { route } from '../route.ts';
import * as schemas from '../schemas.ts';

export const RECORD_ROUTES = [
  route({
    method: 'get',
    path: `/v1/runs/:id/${PICTURES}/:name`,
    summary: "One of the run's pictures",
    reply: ['image/png', 'image/jpeg'],
    answer({ exchange, id }) {
      const { bytes, mediaType } = readPicture(id, `${PICTURES}/${exchange.req.param('name')}`);
      return new Response(bytes, { headers: { 'content-type': mediaType } });
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id/diffs',
    summary: 'What the run did to each file',
    reply: schemas.fileDiff.array(),
    answer: ({ id }) => diffsOf(id),
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id/verify',
    summary: 'Whether the record is as it was written',
    reply: schemas.verification,
    answer: ({ id }) => verifyFolder(findRun(id)),
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id/export',
    summary: 'A report of the run',
    query: schemas.exportQuery,
    reply: ['text/html', 'application/json', 'text/csv'],
    async answer({ id, query: { format } }) {
      const { runId, mediaType, chunks } = await exportRun(id, format);
      const disposition = `attachment; filename="${runId}.${format}"`;
      return new Response(Readable.from(chunks, { objectMode: false }), {
        headers: { 'content-type': mediaType, 'content-disposition': disposition },
      });
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/:id/undo',
    summary: "Take back the run's changes to its workspace",
    body: schemas.undoRequest,
    reply: schemas.undone,
    async answer({ host, id, body }) {
      await host?.jobs.settled();
      // An editor that still has the file open would save the changes again.
      if (!body.dryRun) await host?.places.vacate(outlineOf(findRun(id)).start.workspace);
      return undoAlone(id, body);
    },
  }),
];
