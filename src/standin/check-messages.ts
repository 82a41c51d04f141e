import { blocksOf, needsBeta, refuseIf, withInner, type Block, type Request } from './request.ts';
import { sign } from './signatures.ts';

export function checkMessages(request: Request): void {
  const { messages, system, tools = [], cache_control: topMark } = request.body;
  let open: Block[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    const where = `messages.${index}`;
    const blocks = blocksOf(content);
    refuseIf(role !== 'user' && role !== 'assistant', `${where}.role: must be user or assistant.`);
    refuseIf(!blocks.length, `${where}: the content is empty.`);
    checkResults(blocks, open, where);
    open = blocks.filter((block) => block.type === 'tool_use');
  }
  refuseIf(open.length, `messages: the call ${open[0]?.id} has no tool_result.`);

  const blocks = messages.flatMap(({ content }) => blocksOf(content));
  const ids = blocks.filter((block) => block.type === 'tool_use').map((block) => block.id);
  refuseIf(new Set(ids).size < ids.length, 'messages: tool_use ids must be unique.');

  refuseIf(
    blocks.some(({ type, input }) => type === 'tool_use' && (typeof input !== 'object' || input === null)),
    'messages: the input of a tool_use must be an object.',
  );

  const all = [...blocksOf(system), ...blocks.flatMap(withInner)];
  refuseIf(
    all.some((block) => block.type === 'text' && !block.text?.trim()),
    'messages: a text block is empty.',
  );
  const marks = [...tools, ...all].filter((block) => block.cache_control).length + (topMark ? 1 : 0);
  refuseIf(marks > 4, `cache_control: at most 4 marks are allowed, and there are ${marks}.`);
  checkCompaction(blocks, request);
}

function checkResults(blocks: Block[], calls: Block[], where: string): void {
  const results = blocks.filter((block) => block.type === 'tool_result');
  for (const { id } of calls) {
    const count = results.filter((result) => result.tool_use_id === id).length;
    refuseIf(count !== 1, `${where}: the call ${id} needs exactly one tool_result, and has ${count}.`);
  }
  for (const [index, result] of results.entries()) {
    const call = calls.find(({ id }) => id === result.tool_use_id);
    const inner = blocksOf(result.content);
    refuseIf(!call, `${where}: the tool_result for ${result.tool_use_id} answers no call.`);
    refuseIf(blocks[index] !== result, `${where}: every tool_result must come before the other blocks.`);
    refuseIf(
      (result.toolset_name ?? null) !== (call?.toolset_name ?? null),
      `${where}: a result's toolset_name must be that of its call.`,
    );
    refuseIf(
      result.is_error && (!inner.length || inner.some((block) => !block.text)),
      `${where}: with is_error, the content must be text, and not empty.`,
    );
    refuseIf(
      result.toolset_name && inner.some(({ type }) => type !== 'text' && type !== 'image'),
      `${where}: a member's result holds only text and images.`,
    );
  }
}

function checkCompaction(blocks: Block[], request: Request): void {
  const [block, second] = blocks.filter(({ type }) => type === 'compaction');
  if (!block) return;
  needsBeta(request, 'compact-2026-09-04', 'A compaction block');
  refuseIf(second, 'Only one compaction block is allowed.', 'compaction_block_ambiguous');
  refuseIf(block !== blocks[0], 'The compaction block must come first.', 'compaction_block_misplaced');
  refuseIf(
    block.signature !== sign(block.content),
    'The compaction block was changed.',
    'compaction_content_mismatch',
  );
}
