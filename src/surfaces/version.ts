import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('deskhand/package.json') as {
  version: string;
};
