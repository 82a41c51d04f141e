import type { Command } from 'commander';
import { EXIT } from './failure.ts';

export function doctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('say what this machine lacks for a desktop')
    .option('--fix', 'install it, with sudo where needed')
    .option('--json', 'print the findings as JSON')
    .action(async (flags: { fix?: true; json?: true }) => {
      const { examine } = await import('../../runtime/doctor.ts');
      const findings = await examine(flags.fix === true);
      const ok = findings.every((finding) => finding.ok);
      if (flags.json) console.log(JSON.stringify({ ok, findings }));
      else
        for (const { ok, name, detail } of findings)
          console.log(`${ok ? 'ok     ' : 'MISSING'}  ${name}: ${detail}`);
      if (!ok) process.exitCode = EXIT.failed;
    });
}
