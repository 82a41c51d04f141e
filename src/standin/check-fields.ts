import type { Model } from './models.ts';
import { needsBeta, refuseIf, type Body, type Request } from './request.ts';

const FIELDS = new Set(
  `model max_tokens messages system tools tool_choice thinking output_config cache_control stream metadata
   stop_sequences service_tier inference_geo speed context_management compaction`.split(/\s+/),
);

export function checkShape(body: Body): void {
  for (const field of Object.keys(body)) refuseIf(!FIELDS.has(field), `${field}: no such field is accepted.`);
  refuseIf(typeof body.model !== 'string', 'model: the field is required.');
  refuseIf(!Number.isInteger(body.max_tokens) || body.max_tokens < 1, 'max_tokens: the field is required.');
  refuseIf(!Array.isArray(body.messages) || !body.messages.length, 'messages: the field is required.');
}

export function checkFields(request: Request, model: Model): void {
  const { thinking, context_management: editing, compaction, messages } = request.body;
  if (model.generation >= 5.6) {
    refuseIf(thinking && thinking.type !== 'adaptive', 'thinking.type: this model takes only adaptive.');
    refuseIf(
      !compaction && messages.at(-1)?.role === 'assistant',
      'messages: this model takes no prefill, so the last message must be from the user.',
    );
  }
  refuseIf(
    model.generation <= 4.5 && thinking?.type === 'adaptive',
    'thinking.type: this model lacks adaptive.',
  );
  if (thinking?.block_binding) needsBeta(request, 'thinking-binding-controls-2026-08-01', 'block_binding');
  if (editing) needsBeta(request, 'context-management-2025-06-27', 'context_management');
  if (compaction) {
    needsBeta(request, 'compact-2026-09-04', 'compaction');
    refuseIf(!model.compacts, 'compaction: not available for this model here.');
    refuseIf(editing, 'compaction: cannot be combined with context_management.');
  }
}
