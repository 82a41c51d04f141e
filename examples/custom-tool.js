// Gives the model a tool of your own.   node examples/custom-tool.js WORKSPACE
import { ActionError, defineTool, run } from 'deskhand';
import { z } from 'zod';

const stock = new Map([['A-100', 42]]);

const countStock = defineTool({
  name: 'count_stock',
  description: 'Tells how many of an article are in stock.',
  input: z.object({ article: z.string().describe('Such as A-100.') }),
  run({ article }) {
    if (!stock.has(article)) throw new ActionError(`There is no article ${article}.`);
    return `${stock.get(article)} in stock`;
  },
});

const result = await run({
  task: 'Add the stock of article A-100 to notes.txt',
  workspace: process.argv[2],
  open: ['notes.txt'],
  customTools: [countStock],
});

console.log(result.status, result.text);
