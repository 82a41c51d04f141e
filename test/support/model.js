import { onTestFinished } from 'vitest';
import { startStandin } from '../../src/standin/server.ts';
import { tool } from './blocks.js';

/**
 * A scripted model behind the strict stand-in, until the test ends. `script` is a list of turns, or a function
 * of `{body, index}`. A turn is a list of blocks, the model's last words, or `{content, stopReason, fault}`.
 * Give `env` to the command line, or `clientOptions` to `runTask` and the library.
 */
export async function startModel(script, options) {
  const standin = await startStandin(script, options);
  onTestFinished(() => standin.close());
  const apiKey = 'sk-ant-scripted-model';
  return {
    ...standin,
    env: { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: standin.url },
    clientOptions: { apiKey, baseURL: standin.url },
    /** The blocks of a request's last message. A negative index counts from the end. */
    lastBlocks: (index = -1) => standin.requests.at(index).body.messages.at(-1).content,
  };
}

export const say = (text) => ({ type: 'text', text });
export const think = (thinking = '') => ({ type: 'thinking', thinking });

/** `outcome` is `done`, `failed` or `question`. */
export const report = (outcome, summary) => tool('report', { outcome, summary });
