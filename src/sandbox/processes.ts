/** A process can end between any two steps. */
export function unlessEnded<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

export function kill(pid: number): void {
  unlessEnded(() => process.kill(pid, 'SIGKILL'));
}
