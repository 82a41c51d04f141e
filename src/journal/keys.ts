import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, EnvironmentError, messageOf, UsageError } from '../errors.ts';
import { homeFolder } from '../home.ts';
import { makePrivateFolder, PRIVATE_FILE, replaceFile, sha256, temporaryName } from './disk.ts';

export function publicKeyFile(): string {
  return join(homeFolder(), 'keys', 'journal.pub');
}

/** The Ed25519 key that signs this state folder's journals, made on first use. */
export function signingKey(): KeyObject {
  const path = join(homeFolder(), 'keys', 'journal.key');
  if (!existsSync(path)) createKey(path);
  let key: KeyObject;
  try {
    key = createPrivateKey(readFileSync(path));
  } catch (cause) {
    throw new EnvironmentError(`Cannot read the signing key ${path}: ${messageOf(cause)}`, { cause });
  }
  if (!existsSync(publicKeyFile())) replaceFile(publicKeyFile(), publicPem(key));
  return key;
}

function createKey(path: string): void {
  makePrivateFolder(dirname(path));
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const temporary = temporaryName(path);
  try {
    writeFileSync(temporary, pem, { mode: PRIVATE_FILE, flush: true });
    // A link, unlike a rename, fails if another process was first. All of them then use that one's key.
    linkSync(temporary, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(temporary, { force: true });
  }
}

export function publicPem(privateKey: KeyObject): string {
  return createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }).toString();
}

export function readPublicKey(path: string): KeyObject {
  try {
    const key = createPublicKey(readFileSync(path));
    if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is not an Ed25519 key');
    return key;
  } catch (cause) {
    const why = codeOf(cause)?.startsWith('ERR_OSSL') ? 'it is not a key in PEM form' : messageOf(cause);
    throw new UsageError(
      `Cannot read the public key ${path}: ${why}. ` +
        'Save the output of "deskhand runs key" on the machine that made the run, and pass it with --key.',
      { cause },
    );
  }
}

/** The same for both halves of a key. */
export function fingerprint(key: KeyObject): string {
  return sha256(key.export({ format: 'jwk' }).x ?? '').slice(0, 16);
}
