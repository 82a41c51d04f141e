import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { messageOf } from '../errors.ts';
import type { Sink } from './ports.ts';
import { spanSink } from './spans.ts';

/** A collector that is down delays the end of a command by no more than this. */
const EXPORT_MS = 3000;

/** Sends spans over OTLP/HTTP, as the standard `OTEL_` variables direct. It registers nothing globally. */
export function collectorSink(): Sink {
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'deskhand' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ timeoutMillis: EXPORT_MS }))],
  });
  const spans = spanSink(provider);
  return {
    ...spans,
    async close() {
      await spans.close();
      await provider.shutdown().catch((error: unknown) => {
        process.emitWarning(`Traces could not be sent: ${messageOf(error)}`);
      });
    },
  };
}
