import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

// In the checkout a development dependency loads just as well, so no other test would notice.
test('an installed package has every library that its source loads', () => {
  const { dependencies, peerDependencies } = JSON.parse(read('package.json'));
  const sources = readdirSync(new URL('../../src', import.meta.url), {
    recursive: true,
    encoding: 'utf8',
  }).filter((name) => name.endsWith('.ts'));
  const loaded = sources.flatMap((name) =>
    [
      ...read(`src/${name}`).matchAll(
        /(?:^(?:import|\} from|export)[^'\n]*|import\()'((?:@[\w-]+\/)?[\w-]+)(?:\/[^']*)?'[;)]/gm,
      ),
    ]
      .filter(([line]) => /from |^import[( ]/.test(line))
      .map(([, library]) => library),
  );
  expect(loaded).toContain('sharp');
  expect([...new Set(loaded)].filter((name) => !(name in { ...dependencies, ...peerDependencies }))).toEqual(
    [],
  );
});
