// Keeps the SDK's own loop, and takes only the desktop and its gate.   node examples/own-loop.js WORKSPACE
import Anthropic from '@anthropic-ai/sdk';
import { GuardedComputerToolset, startDesktop } from 'deskhand';

const desktop = await startDesktop({ workspace: process.argv[2], open: ['notes.txt'] });
try {
  const message = await new Anthropic().beta.messages.toolRunner({
    model: 'claude-opus-5-6',
    max_tokens: 8000,
    max_iterations: 30,
    thread: false, // Keeps the conversation here, and not at the API.
    tools: [new GuardedComputerToolset(desktop)],
    messages: [{ role: 'user', content: "Add the line 'Checked' to the open file, and save it." }],
  });
  console.log(message.content.at(-1).text);
} finally {
  await desktop.close();
}
