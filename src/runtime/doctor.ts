import { statSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { DESKTOP_PACKAGES, installPackages, requireDesktop, requireLinux } from '../sandbox/packages.ts';
import { Scratch } from '../sandbox/scratch.ts';
import type { Sandbox } from '../sandbox/ports.ts';
import { sandboxUser, startSandbox } from '../sandbox/sandbox.ts';
import { startMachine } from './machine.ts';

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
}

async function startsADesktop(): Promise<string> {
  const scratch = new Scratch(sandboxUser());
  try {
    await (await startMachine({ workspace: scratch.path })).close();
    return 'an isolated desktop starts';
  } finally {
    await scratch.remove();
  }
}

/** As it holds for a workspace of this user's. A limit that the machine lacks stops no desktop. */
async function limitOn(what: keyof ReturnType<Sandbox['limits']>): Promise<string> {
  const scratch = new Scratch(statSync('/proc/self'));
  try {
    const sandbox = startSandbox({
      command: ['cat'],
      workspace: scratch.path,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    return await sandbox.pid.then(() => sandbox.limits()[what]).finally(() => sandbox.stop());
  } finally {
    await scratch.remove();
  }
}

/** Checks this machine step by step, as far as the first thing that is wrong. */
export async function examine(fix: boolean): Promise<Finding[]> {
  const checks: Record<string, () => string | Promise<string>> = {
    system() {
      requireLinux();
      return `Linux on ${process.arch}, Node ${process.versions.node}`;
    },
    packages() {
      if (fix) installPackages();
      requireDesktop();
      return Object.keys(DESKTOP_PACKAGES).join(', ');
    },
    sandbox: startsADesktop,
    'memory limit': () => limitOn('memory'),
    'process limit': () => limitOn('processes'),
    'temporary disk limit': () => limitOn('temporary'),
  };
  const findings: Finding[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      findings.push({ name, ok: true, detail: await check() });
    } catch (error) {
      findings.push({ name, ok: false, detail: messageOf(error) });
      break;
    }
  }
  return findings;
}
