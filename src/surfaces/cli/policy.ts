import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { codeOf, messageOf, UsageError } from '../../errors.ts';
import { policyTemplate } from '../../policy/template.ts';
import { plain } from '../../text.ts';

export function policyCommand(program: Command): void {
  const policy = program.command('policy').description('write and test policy files');
  policy
    .command('init')
    .description('write a commented policy')
    .argument('[file]', 'where to write it, or - for standard output', 'policy.yaml')
    .action(init);
  policy
    .command('check')
    .description('validate a policy and run its examples')
    .argument('<file>')
    .action(check);
}

function init(file: string): void {
  const text = policyTemplate(new URL('../../../schemas/policy.schema.json', import.meta.url));
  if (file === '-') return void process.stdout.write(text);
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    const cause = codeOf(error) === 'EEXIST' ? 'it already exists. Name another file.' : messageOf(error);
    throw new UsageError(`Cannot write ${file}: ${cause}`);
  }
  console.log(plain(`Wrote ${file}. Edit it, then run "deskhand policy check ${file}".`));
}

async function check(file: string): Promise<void> {
  const { readPolicyFile } = await import('../../policy/file.ts');
  const settings = readPolicyFile(file);
  const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? '' : 's'}`;
  console.log(
    plain(
      `${file} is valid: it extends ${settings.extends} with ${count(settings.rules?.length ?? 0, 'rule')}, ` +
        `and ${count(settings.examples, 'example')} passed.`,
    ),
  );
}
