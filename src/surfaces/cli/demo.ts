import type { Command } from 'commander';
import { EXIT } from './failure.ts';
import { interruption } from './interrupt.ts';

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('play the acceptance runs on a real desktop, with a scripted model and no key')
    .option('--json', 'print the runs and the criteria as one JSON object')
    .action(async ({ json }: { json?: boolean }) => {
      const signal = interruption();
      const [{ runDemo }, view] = await Promise.all([import('../../demo/demo.ts'), import('./demo-view.ts')]);
      const result = await runDemo({ signal, ...(!json && view.showDemo()) });
      console.log(json ? JSON.stringify(result) : view.describeDemo(result));
      process.exitCode = result.passed ? EXIT.done : EXIT.failed;
    });
}
