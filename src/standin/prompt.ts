import { TOOLSET, type Model } from './models.ts';
import { blocksOf, refuseIf, withInner, type Block, type Body, type ContextEdit } from './request.ts';
import { sign, thinkingSignature } from './signatures.ts';

/** One block of the prompt, in the order the model reads: tools, system, messages. */
export interface Part {
  role: string;
  block: Block;
  hash: string;
  tokens: number;
  marked: boolean;
}

/** A rough count: four characters to a token. */
export function textTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}

export function totalTokens(parts: Part[]): number {
  return parts.reduce((sum, part) => sum + part.tokens, 0);
}

export function partsOf(body: Body, imageCosts: Map<Block, number>): Part[] {
  const tokensOf = (block: Block): number =>
    block.type === TOOLSET
      ? 4500
      : block.type === 'tool_result'
        ? 10
        : (imageCosts.get(block) ?? textTokens(block.text ?? { ...block, cache_control: undefined }));
  const part = (role: string, block: Block): Part => ({
    role,
    block,
    hash: sign(role, block),
    tokens: withInner(block).reduce((sum, inner) => sum + tokensOf(inner), 0),
    marked: withInner(block).some((inner) => inner.cache_control),
  });
  return [
    ...(body.tools ?? []).map((tool) => part('tools', { type: 'custom', ...tool })),
    ...blocksOf(body.system).map((block) => part('system', block)),
    ...body.messages.flatMap(({ role, content }) => blocksOf(content).map((block) => part(role, block))),
  ];
}

/** Checks each thinking block's signature. Returns the blocks to drop, and the hash of the whole prompt. */
export function checkThinking(parts: Part[], body: Body, model: Model): { dropped: Part[]; prefix: string } {
  const dropped: Part[] = [];
  let prefix = '';
  for (const part of parts) {
    const { type, thinking = '', signature = '' } = part.block;
    if (type === 'thinking') {
      refuseIf(!signature.startsWith(thinkingSignature(thinking, '')), 'A thinking block was changed.');
      if (model.generation >= 5.5 && signature !== thinkingSignature(thinking, prefix)) dropped.push(part);
    }
    prefix = sign(prefix, part.hash);
  }
  refuseIf(
    dropped.length && body.thinking?.block_binding?.prefix_mismatch_behavior !== 'drop_block',
    'A thinking block is bound to a different conversation: something before it was changed.',
  );
  return { dropped, prefix };
}

/** Clears old tool results as the conversation would have had them cleared turn by turn. */
export function clearToolUses(parts: Part[], edit: ContextEdit): { parts: Part[]; cleared: number } {
  const edited = parts.map((part) => ({ ...part }));
  const live: Part[] = [];
  let [tokens, cleared] = [0, 0];
  for (const part of edited) {
    tokens += part.tokens;
    if (part.block.type === 'tool_result') live.push(part);
    const old = live.slice(0, Math.max(0, live.length - (edit.keep?.value ?? 3)));
    if (tokens <= (edit.trigger?.value ?? 100_000) || totalTokens(old) < (edit.clear_at_least?.value ?? 0))
      continue;
    tokens -= totalTokens(old);
    for (const result of live.splice(0, old.length)) Object.assign(result, { hash: 'cleared', tokens: 0 });
    cleared += old.length;
  }
  return { parts: edited, cleared };
}
