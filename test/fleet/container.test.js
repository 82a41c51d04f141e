import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { validate } from 'dockerfile-utils';
import { expect, test } from 'vitest';
import { deskhand } from '../support/cli.js';
import { canTestWith, toolPath } from '../support/tools.js';

// No container engine runs in these tests. They check the two files, and not an image.

const root = fileURLToPath(new URL('../..', import.meta.url));
const read = (name) => readFileSync(join(root, name), 'utf8');
const dockerfile = read('Dockerfile');
const composeTest = test.runIf(canTestWith('docker-compose'));

function composed() {
  const words = ['--profile', 'fleet', 'config', '--format', 'json'];
  return JSON.parse(execFileSync(toolPath('docker-compose'), words, { cwd: root })).services;
}

test('the Dockerfile passes its linter, which does find a mistake', () => {
  expect(validate(dockerfile)).toEqual([]);
  expect(validate(dockerfile.replace('EXPOSE 7411', 'EXPOSE port'))).not.toEqual([]);
});

test('the image is set up as a checkout is, from files that exist, and runs as a user other than root', () => {
  expect(dockerfile).toContain('RUN node scripts/set-up.js desktop');
  expect(dockerfile.match(/^USER .*/gm)).toEqual(['USER 1000:1000']);
  const included = read('.dockerignore').match(/(?<=^!).+/gm);
  expect(included.filter((name) => !existsSync(join(root, name)))).toEqual([]);
  const [, built] = /refresh\('dist\/\.built', \[(.*)\]/.exec(read('scripts/set-up.js'));
  expect(included).toEqual(expect.arrayContaining(built.match(/(?<=')[\w.]+(?=')/g)));
});

composeTest('every port is on loopback, and no service has a privilege or a folder of the host', () => {
  const services = composed();
  expect(Object.keys(services)).toEqual(['console', 'temporal', 'worker']);
  for (const { ports = [], volumes, cap_drop, cap_add, privileged, security_opt } of Object.values(
    services,
  )) {
    expect(ports.filter((port) => port.host_ip !== '127.0.0.1')).toEqual([]);
    expect(volumes.filter(({ type }) => type !== 'volume')).toEqual([]);
    expect([cap_drop, cap_add, privileged]).toEqual([['ALL'], undefined, undefined]);
    expect(security_opt).toContain('no-new-privileges:true');
  }
});

composeTest('the console and the workers are started with flags that their commands have', async () => {
  for (const [command, ...words] of [
    JSON.parse(/^CMD (.*)/m.exec(dockerfile)[1]),
    composed().worker.command,
  ]) {
    const { stdout } = await deskhand([command, '--help']);
    for (const flag of words.filter((word) => word.startsWith('--'))) expect(stdout).toContain(`  ${flag} `);
  }
});
