import { readFileSync } from 'node:fs';
import { EnvironmentError, isMissingModule, messageOf, UsageError } from '../../errors.ts';
import { oneLine } from '../../text.ts';

const DEFAULT_QUEUE = 'deskhand';
const PACKAGES = ['activity', 'client', 'worker', 'workflow'].map((name) => `@temporalio/${name}`).join(' ');

/** Where submitters and workers meet. */
export interface Meeting {
  /** The Temporal server, as HOST:PORT. */
  temporal: string;
  queue?: string;
}

interface Tls {
  serverRootCACertificate?: Buffer;
  clientCertPair?: { crt: Buffer; key: Buffer };
}

export interface Connecting {
  connection: { address: string; apiKey?: string; tls?: Tls };
  namespace: string;
  taskQueue: string;
}

function fileIn(variable: string): Buffer | undefined {
  const path = process.env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new UsageError(`Cannot read the file that ${variable} names: ${messageOf(error)}`);
  }
}

/** The rest comes from the environment variables that Temporal's own command line reads. */
export function connecting({ temporal: address, queue = DEFAULT_QUEUE }: Meeting): Connecting {
  if (!/^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i.test(address))
    throw new UsageError(
      `"${oneLine(address)}" is not a Temporal address. Give HOST:PORT, such as localhost:7233.`,
    );
  if (!/^[\w.-]{1,200}$/.test(queue))
    throw new UsageError(`"${oneLine(queue)}" is not a queue's name. Use letters, digits and ". _ -".`);
  const { TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS = '' } = process.env;
  const authority = fileIn('TEMPORAL_TLS_SERVER_CA_CERT_PATH');
  const [crt, key] = [fileIn('TEMPORAL_TLS_CLIENT_CERT_PATH'), fileIn('TEMPORAL_TLS_CLIENT_KEY_PATH')];
  if (!crt !== !key)
    throw new UsageError(
      'Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.',
    );
  const secure = TEMPORAL_API_KEY || authority || crt || /^(true|1)$/i.test(TEMPORAL_TLS);
  const tls = { serverRootCACertificate: authority, clientCertPair: crt && key && { crt, key } };
  return {
    connection: { address, apiKey: TEMPORAL_API_KEY || undefined, ...(secure && { tls }) },
    namespace: TEMPORAL_NAMESPACE || 'default',
    taskQueue: queue,
  };
}

/** Awaits the import of code that needs Temporal's libraries, which are optional. */
export async function withTemporal<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (error) {
    if (!isMissingModule(error)) throw error;
    throw new UsageError(
      `Temporal needs its libraries. Run "npm install ${PACKAGES}" where deskhand is installed.`,
    );
  }
}

export function unreachable({ connection, namespace }: Connecting, error: unknown): EnvironmentError {
  return new EnvironmentError(
    `Cannot use Temporal at ${connection.address} (namespace ${namespace}): ${oneLine(messageOf(error), 300)}`,
    { cause: error },
  );
}
