import {
  type Attributes,
  context,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type TracerProvider,
} from '@opentelemetry/api';
import type { Entry, FirstEntry } from '../journal/entries.ts';
import { isRoutineRequest } from '../journal/steps.ts';
import { fieldsOf, isTrouble } from './fields.ts';
import type { Sink } from './ports.ts';

/** One trace for each run, with a span for each model call, action and approval. */
export function spanSink(provider: TracerProvider = trace.getTracerProvider()): Sink {
  const tracer = provider.getTracer('deskhand');
  const open = new Set<Span>();

  function finish(span: Span | undefined, entry: Entry): void {
    if (!span || !open.delete(span)) return;
    span.setAttributes(attributesOf(entry));
    if (isTrouble(entry)) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(entry.time));
  }

  function follow(start: FirstEntry): (entry: Entry) => void {
    const run = tracer.startSpan('invoke_agent deskhand', {
      startTime: new Date(start.time),
      attributes: {
        ...attributesOf(start),
        'deskhand.runId': start.runId,
        'gen_ai.operation.name': 'invoke_agent',
      },
    });
    open.add(run);
    const inRun = trace.setSpan(context.active(), run);
    /** Steps by their number and questions by their id, until their result comes. */
    const pending = new Map<number | string, Span>();

    function begin(name: string, entry: Entry, attributes: Attributes = {}): Span {
      const isCall = entry.type === 'turn';
      const startTime = new Date(Date.parse(entry.time) - (isCall ? entry.durationMs : 0));
      const kind = isCall ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const span = tracer.startSpan(
        name,
        { startTime, kind, attributes: { ...attributesOf(entry), ...attributes } },
        inRun,
      );
      open.add(span);
      return span;
    }

    return (entry) => {
      if (entry.type === 'turn') {
        const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } =
          entry.usage;
        const call = begin(`chat ${start.model ?? ''}`.trim(), entry, {
          'gen_ai.operation.name': 'chat',
          'gen_ai.request.model': start.model,
          'gen_ai.usage.input_tokens': input_tokens + cache_creation_input_tokens + cache_read_input_tokens,
          'gen_ai.usage.output_tokens': output_tokens,
        });
        finish(call, entry);
      } else if (entry.type === 'intent') {
        const attributes = {
          'gen_ai.operation.name': 'execute_tool',
          'gen_ai.tool.name': entry.tool,
          'gen_ai.tool.call.id': entry.toolUseId,
        };
        pending.set(entry.step, begin(`execute_tool ${entry.tool}`, entry, attributes));
      } else if (entry.type === 'question') {
        pending.set(entry.id, begin('approval', entry));
      } else if (entry.type === 'outcome' || entry.type === 'answer') {
        const key = entry.type === 'outcome' ? entry.step : entry.id;
        finish(pending.get(key), entry);
        pending.delete(key);
      } else if (entry.type === 'end') {
        for (const span of pending.values()) abandon(span);
        finish(run, entry);
      } else if (fieldsOf(entry) && !(entry.type === 'network' && isRoutineRequest(entry))) {
        run.addEvent(entry.type, attributesOf(entry), new Date(entry.time));
      }
    };
  }

  function abandon(span: Span): void {
    if (open.delete(span))
      span.setAttribute('deskhand.status', 'unknown').setStatus({ code: SpanStatusCode.ERROR }).end();
  }

  return {
    follow,
    async close() {
      for (const span of open) abandon(span);
    },
  };
}

function attributesOf(entry: Entry): Attributes {
  return Object.fromEntries(
    Object.entries(fieldsOf(entry) ?? {}).map(([name, value]) => [`deskhand.${name}`, value]),
  );
}
