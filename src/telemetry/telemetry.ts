import { messageOf } from '../errors.ts';
import type { Entry } from '../journal/entries.ts';
import type { Journal } from '../journal/ports.ts';
import type { Sink } from './ports.ts';

export interface Telemetry {
  /** Reports the journal's entries, from its first on. */
  follow(journal: Journal): void;
  /** Sends what is still waiting. */
  close(): Promise<void>;
}

/** Logs and traces, as far as the environment asks for them. With neither, no library is loaded. */
export async function startTelemetry(): Promise<Telemetry> {
  const { DESKHAND_LOG, OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT } = process.env;
  const sinks: Sink[] = [];
  if (DESKHAND_LOG) sinks.push((await import('./logs.ts')).openLog(DESKHAND_LOG));
  if (
    process.env.OTEL_SDK_DISABLED?.toLowerCase() !== 'true' &&
    process.env.OTEL_TRACES_EXPORTER !== 'none'
  ) {
    if (hostTraces()) sinks.push((await import('./spans.ts')).spanSink());
    else if (OTEL_EXPORTER_OTLP_ENDPOINT || OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) {
      sinks.push((await import('./collector.ts')).collectorSink());
    }
  }

  const waiting: (() => void)[] = [];
  function deliver(): void {
    for (const report of waiting.splice(0)) {
      try {
        report();
      } catch (error) {
        process.emitWarning(`An entry could not be logged or traced: ${messageOf(error)}`);
      }
    }
  }

  return {
    follow(journal) {
      for (const sink of sinks) {
        const report = sink.follow(journal.start);
        // The step that wrote the entry goes on first. Each entry carries its own time.
        journal.watch((entry: Entry) => {
          if (waiting.push(() => report(entry)) === 1) setImmediate(deliver);
        });
      }
    },
    async close() {
      deliver();
      await Promise.all(sinks.splice(0).map((sink) => sink.close()));
    },
  };
}

/** Whether the program that uses deskhand has registered a tracer provider. This is where the API keeps it. */
function hostTraces(): boolean {
  const registry = globalThis as Record<symbol, { trace?: unknown } | undefined>;
  return registry[Symbol.for('opentelemetry.js.api.1')]?.trace !== undefined;
}
