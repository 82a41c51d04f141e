import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { trace } from '@opentelemetry/api';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { startTelemetry } from '../../src/telemetry/telemetry.ts';
import { DONE, intent, outcome, record, turn } from '../journal/support.js';
import { folder } from '../support/files.js';

afterEach(() => vi.unstubAllEnvs());

async function reportedRun() {
  const telemetry = await startTelemetry();
  const work = (journal) => {
    telemetry.follow(journal);
    journal.append({ type: 'message', role: 'user', content: [{ type: 'text', text: 'PRIVATE' }] });
    journal.append(turn());
    journal.append(intent(1, { tool: 'type', input: { text: 'PRIVATE' }, target: { window: 'PRIVATE' } }));
    journal.append({
      type: 'network',
      step: 1,
      method: 'POST',
      url: 'https://a.test/PRIVATE',
      sends: true,
      verdict: 'refused',
    });
    journal.append(
      outcome(1, { status: 'denied', text: 'PRIVATE', stop: { source: 'policy', reason: 'PRIVATE' } }),
    );
  };
  const run = await record({ task: 'PRIVATE', model: 'some-model' }, work, { ...DONE, text: 'PRIVATE' });
  await telemetry.close();
  return run;
}

test('logs a line for each event, without its content', async () => {
  const file = join(folder(), 'log');
  vi.stubEnv('DESKHAND_LOG', file);
  const { runId } = await reportedRun();

  const log = readFileSync(file, 'utf8');
  expect(
    log
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { msg: 'start', runId, level: 30 },
    { msg: 'turn', output_tokens: 5 },
    { msg: 'intent', tool: 'type' },
    { msg: 'network', host: 'a.test', level: 40 },
    { msg: 'outcome', status: 'denied', stopSource: 'policy' },
    { msg: 'end', status: 'done' },
  ]);
  expect(log).not.toContain('PRIVATE');
});

test('says so when the log cannot be opened', async () => {
  vi.stubEnv('DESKHAND_LOG', join(folder(), 'missing/log'));
  await expect(startTelemetry()).rejects.toThrow('DESKHAND_LOG');
});

test('sends one trace for a run to a collector, without its content', async () => {
  const bodies = [];
  const collector = createServer(async (request, response) => {
    bodies.push(await text(request));
    response.end('{}');
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => collector.close());
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `http://127.0.0.1:${collector.address().port}`);
  await reportedRun();

  const spans = bodies.flatMap((body) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const { traceId, spanId } = spans.at(-1);
  expect(spans).toMatchObject([
    { name: 'chat some-model', traceId, parentSpanId: spanId },
    { name: 'execute_tool type', traceId, parentSpanId: spanId, status: { code: 2 } },
    { name: 'invoke_agent deskhand', events: [{ name: 'network' }] },
  ]);
  expect(BigInt(spans[0].endTimeUnixNano) - BigInt(spans[0].startTimeUnixNano)).toBe(700_000_000n);
  expect(bodies.join()).not.toContain('PRIVATE');
});

test('uses the tracer of the program that embeds it', async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
  );
  onTestFinished(() => trace.disable());
  await reportedRun();
  expect(exporter.getFinishedSpans()).toHaveLength(3);
});
