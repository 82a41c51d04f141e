import { KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
// The certificate library throws unless this is loaded first.
import 'reflect-metadata';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

/** One desktop's CA. Its key exists only in this process's memory and cannot be exported. */
export interface Authority {
  /** As PEM. */
  certificate: string;
  /** What a TLS server needs to answer as this name or address. */
  issue(host: string): Promise<SecureContext>;
}

export async function createAuthority(): Promise<Authority> {
  const [own, site] = await Promise.all([
    webcrypto.subtle.generateKey(ALGORITHM, false, ['sign', 'verify']),
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']),
  ]);
  const key = KeyObject.from(site.privateKey).export({ type: 'pkcs8', format: 'pem' });
  // A kept profile remembers issuers by name, so each CA has its own.
  const issuer = `CN=deskhand desktop ${randomBytes(6).toString('hex')}`;

  const sign = async (subject: string, publicKey: webcrypto.CryptoKey, extensions: x509.Extension[]) => {
    const certificate = await x509.X509CertificateGenerator.create({
      subject,
      issuer,
      publicKey,
      signingKey: own.privateKey,
      signingAlgorithm: ALGORITHM,
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + 365 * DAY_MS),
      extensions: [
        ...extensions,
        // Strict verifiers, such as Python's, insist on both identifiers.
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(own.publicKey),
      ],
    });
    return `${certificate.toString('pem')}\n`;
  };

  return {
    certificate: await sign(issuer, own.publicKey, [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ]),
    async issue(host) {
      const cert = await sign('O=deskhand', site.publicKey, [
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]),
      ]);
      return createSecureContext({ key, cert });
    },
  };
}
