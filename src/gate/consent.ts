import { type FormValue, HIDDEN } from '../actions/observation.ts';
import { fold } from '../policy/pattern.ts';
import type { Carried } from './carried.ts';
import { isPlaceholder } from './secrets.ts';

// Whether a request is the one that a person has already agreed to. A mismatch only costs a second question.

/** What a person saw when they approved a click or a key. */
export interface Consent {
  /** As `URL.host` gives it. */
  host: string;
  /** The label of the control. */
  control: string;
  values: readonly FormValue[];
}

/** Fields that frameworks add to every form. */
const MACHINERY = /csrf|xsrf|token|nonce|captcha|viewstate|eventvalidation|^utf8$/i;
const LONGEST_TOKEN = 4096;
/** Fields that say who gets something, or how much. */
const WEIGHTY =
  /(?:^|[^a-z])(?:to|cc|bcc|dest|sum|qty)(?:$|[^a-z])|recipient|payee|beneficiary|destination|account|iban|mail|phone|amount|price|total|quantity/i;
/** A record's number, an option's code, a flag. */
const CODE = /^[\w.-]{1,40}$/;
/** Empty fields and codes say little each, but enough of them could spell anything. */
const MOST_EXTRAS = 24;
/** Besides its password: a name, and perhaps a tenant, a box to tick, a button and the page to go on to. */
const LOGIN_FIELDS = 6;

/** Dates and amounts are sent in another form than they are shown in. */
function same(shown: string, sent: string): boolean {
  const date = (text: string): string | undefined =>
    /^\d{1,4}([./-])\d\d?\1\d{1,4}$/.test(text)
      ? text
          .split(/\D/)
          .map(Number)
          .sort((a, b) => a - b)
          .join()
      : undefined;
  const [a, b] = [fold(shown), fold(sent)];
  if (a === b || (date(a) !== undefined && date(a) === date(b))) return true;
  return (
    /^\d+(?:\.\d\d?)?$/.test(a) &&
    /^\d+(?:\.\d\d?)?$/.test(b) &&
    !/^0\d/.test(a) &&
    a.length < 16 &&
    Number(a) === Number(b)
  );
}

function isMachinery({ label, value }: Carried): boolean {
  return MACHINERY.test(label) && value.length <= LONGEST_TOKEN && !/[\s@]/.test(value);
}

/** Everything typed that the person saw is in the request, and it adds nothing but a form's usual codes. */
export function covers(consent: Consent, url: URL, carried: readonly Carried[]): boolean {
  if (url.host !== consent.host || carried.length > consent.values.length + MOST_EXTRAS) return false;
  const unseen = carried.filter(({ value, bytes }) => value !== '' || bytes);
  const choices: FormValue[] = [];
  for (const shown of consent.values.filter(({ value }) => value !== '')) {
    const index = unseen.findIndex(({ value }) => same(shown.value, value));
    if (index >= 0) unseen.splice(index, 1);
    else if (shown.choice) choices.push(shown);
    else if (shown.value !== HIDDEN) return false;
  }
  return unseen.every((extra) => {
    if (extra.bytes !== undefined) return false;
    if (isPlaceholder(extra.value) || isMachinery(extra) || same(consent.control, extra.value)) return true;
    if (choices.some(({ label }) => same(label, extra.value))) return true;
    return (CODE.test(extra.value) || /^\/[\w./-]*$/.test(extra.value)) && !WEIGHTY.test(extra.label);
  });
}

/** A login is a password and a few short words. A transfer that is confirmed with a password is not one. */
export function isLogin(carried: readonly Carried[]): boolean {
  const others = carried.filter(
    (field) => field.value !== '' && !isPlaceholder(field.value) && !isMachinery(field),
  );
  const weighty = others.filter(({ label }) => WEIGHTY.test(label));
  return (
    carried.length <= MOST_EXTRAS &&
    others.length <= LOGIN_FIELDS &&
    others.every(
      ({ value, bytes }) => bytes === undefined && value.length <= 256 && value.split(/\s+/).length <= 3,
    ) &&
    weighty.length <= 1 &&
    weighty.every(({ label }) => /mail|phone|account/i.test(label))
  );
}
