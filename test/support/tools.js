import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A program that the set-up installs with micromamba. */
export const toolPath = (name) => fileURLToPath(new URL(`../../.tools/bin/${name}`, import.meta.url));

/** Without micromamba, the tests that need the program are skipped. In CI they fail instead. */
export const canTestWith = (name) => existsSync(toolPath(name)) || Boolean(process.env.CI);
