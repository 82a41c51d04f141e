import { expect, test, vi } from 'vitest';
import { installPackages } from '../../src/sandbox/packages.ts';

// An apt-get that succeeds and installs nothing, as Ubuntu's does for a package that has become a snap.
vi.mock('node:child_process', () => ({ spawnSync: () => ({ status: 0 }) }));

test('a package that installs without its program is named, with the way out', () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  expect(() => installPackages({ chromium: '/usr/lib/no-such/chromium', bash: '/bin/bash' })).toThrow(
    /^On this system chromium has no \/usr\/lib\/no-such\/chromium\. .*snap.*compose\.yaml/,
  );
});
