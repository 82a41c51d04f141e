import { existsSync, readlinkSync } from 'node:fs';

/** The user's time zone, by its IANA name where it has one. */
export function timeZone(): string {
  const given = process.env['TZ'];
  if (given) return given;
  try {
    return readlinkSync('/etc/localtime').split('zoneinfo/')[1] ?? 'UTC';
  } catch {
    return existsSync('/etc/localtime') ? Intl.DateTimeFormat().resolvedOptions().timeZone : 'UTC';
  }
}

/** The locale in which the user writes numbers and dates, as a language tag such as `it-IT`. */
export function numberLocale(): string {
  const { LC_ALL, LC_NUMERIC, LANG } = process.env;
  const match = /^([a-z]{2,3})[_-]([A-Z]{2})/.exec(LC_ALL || LC_NUMERIC || LANG || '');
  return match ? `${match[1]}-${match[2]}` : 'en-US';
}
