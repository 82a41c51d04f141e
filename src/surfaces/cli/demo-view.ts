import type { DemoOptions, DemoResult } from '../../demo/demo.ts';
import { plain } from '../../text.ts';
import { liveView, painter } from './run-view.ts';

export function showDemo(): Pick<DemoOptions, 'onScene' | 'onEvent'> {
  const paint = painter(process.stdout);
  console.log('The model and the reviewer are scripted: no key is needed, and nothing leaves this machine.');
  console.log('The desktop, the policy and the journal are real.');
  return {
    onScene: ({ title, task }) => console.log(`\n${paint('bold', title)}\nTask: ${task}`),
    onEvent: liveView(process.stdout),
  };
}

export function describeDemo({ criteria, runs }: DemoResult): string {
  const paint = painter(process.stdout);
  return [
    `\n${paint('bold', 'Acceptance criteria, checked from the journals and the disk')}`,
    ...criteria.map(({ title, passed, evidence }, index) => {
      const mark = passed ? paint('green', 'PASS') : paint('red', 'FAIL');
      return `  ${mark}  ${index + 1}. ${title}\n           ${paint('dim', plain(evidence))}`;
    }),
    `\nSee every step:  deskhand runs show ${runs[0]?.runId}`,
    'Run your own:    deskhand run "your task" --workspace DIR   (needs ANTHROPIC_API_KEY)',
  ].join('\n');
}
