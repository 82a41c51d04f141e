import type { ChildProcess, IOType } from 'node:child_process';

/** Where every sandbox sees the workspace. */
export const WORKSPACE = '/workspace';

/** Where a sandbox with a network sees the proxy. */
export const PROXY_URL = 'http://127.0.0.1:3128';

export interface SandboxOptions {
  /** The program and its arguments. */
  command: readonly string[];
  /** The host's folder to show, writable, as `/workspace`. It is the home and the working folder. */
  workspace?: string;
  /** The proxy's Unix socket, bridged to `PROXY_URL`, and its CA's certificate. Absent: no network at all. */
  proxy?: {
    socket: string;
    certificate: string;
    /** The command starts at once, and runs `AWAIT_BRIDGE` itself before it needs the network. */
    awaitedLater?: boolean;
  };
  /** Further host paths to show, by their path inside. */
  mounts?: Record<string, { path: string; writable?: boolean }>;
  /** Added to a minimal environment. Nothing of the host's is passed on but time zone and locale. */
  env?: Record<string, string>;
  /** Descriptors past the first three reach the command too. */
  stdio: IOType[];
}

export interface Sandbox {
  readonly process: ChildProcess;
  /** The host's id of the first process inside. Undefined if the sandbox did not start. */
  readonly pid: Promise<number | undefined>;
  /** Resolves with the exit status once every process inside has gone. */
  readonly exited: Promise<number>;
  /** What holds a runaway inside, in words. Ask while it runs. */
  limits: () => Record<'memory' | 'processes' | 'temporary', string>;
  /** Says so, once, if a process has been ended for the sandbox's memory since the last call. */
  overrun: () => string | undefined;
  /** Kills everything inside. */
  stop(): Promise<void>;
}
