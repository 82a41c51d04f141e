import { oneLine } from '../text.ts';
import { type Gesture, spell } from './gesture.ts';
import { isNetworked, matchesHost, parseHostPattern } from './hosts.ts';
import { categoryOf } from './labels.ts';
import {
  type Category,
  type Decision,
  type Layer,
  type Policy,
  type SecretUse,
  WORKSPACE,
} from './policy.ts';
import { judgeRequest } from './requests.ts';
import type { ActionClass } from './rules.ts';
import type { Attempt } from './subject.ts';

// Each guard looks for one kind of trouble, and returns nothing if it sees none.
type Check = (attempt: Attempt, layer: Layer, policy: Policy) => Decision | undefined;

const BLANK_PAGES = /^(?:about:blank|chrome:\/\/newtab\/?)$/;
const LONE_PLACEHOLDER = /^\{\{secret:[^{}]+\}\}$/;
const DEEDS: Readonly<Record<Category, string>> = {
  pay: 'pays or orders',
  terms: 'accepts terms',
  change: 'changes or deletes data',
  publish: 'publishes',
  send: 'sends data',
};

const deny = (rule: string, reason: string): Decision => ({ effect: 'deny', rule, reason });

const tools: Check = ({ subject: { action } }, layer) => {
  const tool =
    action === 'bash' ? 'bash' : action === 'view_file' || action === 'edit_file' ? 'editor' : undefined;
  if (!tool || layer.tools.includes(tool)) return undefined;
  return deny('tools', `The ${tool} tool is off under this policy. Use the desktop's applications instead.`);
};

const files: Check = ({ action, gesture, paths }, _layer, policy) => {
  // On a display that is not isolated, its own applications see the workspace at its real path.
  const roots = 'path' in action || action.kind === 'open' ? [WORKSPACE] : [policy.workspace, WORKSPACE];
  // On the way to typing the workspace's own path, a field holds `/` and then `/work`.
  const typing = gesture.text !== '' && !gesture.enter && !gesture.activates;
  const outside = paths.find(
    (path) => !roots.some((root) => `${path}/`.startsWith(`${root}/`) || (typing && root.startsWith(path))),
  );
  if (outside === undefined) return undefined;
  return deny(
    'files',
    `${oneLine(outside)} is outside the workspace. Only files under ${roots[0]} may be used.`,
  );
};

const addresses: Check = ({ address, gesture }, layer) => {
  if (!address || address.protocol === 'file:' || BLANK_PAGES.test(address.href)) return undefined;
  if (!isNetworked(address)) {
    return deny(
      'schemes',
      `Addresses that begin with ${oneLine(address.protocol)} are not allowed. Use http:, https:, or a file in the workspace.`,
    );
  }
  // A host's name is not complete until it is confirmed.
  if (gesture.keyboard && !gesture.enter) return undefined;
  const { effect, rule, reason } = judgeRequest(layer, { method: 'GET', url: address, sends: false });
  return effect === 'allow' ? undefined : { effect, rule, reason };
};

const terminal: Check = ({ action, facts, gesture, page }) => {
  if (!gesture.keyboard && !gesture.transfers && !(facts.terminal && isPaste(gesture.activates?.name)))
    return undefined;
  if (facts.terminal)
    return deny('terminal', 'Keys and pasting are not allowed in a terminal. Click another window first.');
  if (facts.field?.kind !== 'command' && page?.protocol !== 'devtools:') return undefined;
  if (action.kind === 'key' && spell(action.chord) === 'Escape') return undefined;
  return deny(
    'terminal',
    'This field runs its text as a command, so keys and pasting are not allowed. Escape leaves it.',
  );
};

const credentials: Check = ({ action, facts, gesture }) => {
  if (facts.field?.kind !== 'credential' || (gesture.text === '' && !gesture.transfers)) return undefined;
  if (action.kind === 'type' && facts.secrets?.length && LONE_PLACEHOLDER.test(gesture.text))
    return undefined;
  return deny(
    'credentials',
    'This field takes a password or a code. Only one {{secret:NAME}} that the user has provided may be typed here, ' +
      'with nothing around it. If there is none, ask the user.',
  );
};

function secret(
  { name, host, approved }: SecretUse,
  { action, facts, page }: Attempt,
  layer: Layer,
): Decision | undefined {
  const label = `The secret ${oneLine(name)}`;
  if (!layer.secrets) return deny('secrets', 'This policy allows no secrets. Ask the user to log in.');
  if (action.kind !== 'type' || facts.field?.kind !== 'credential') {
    return deny(
      'secrets',
      `${label} may only be typed into a password or one-time code field. Click that field first.`,
    );
  }
  if (host === undefined) {
    const reason = `${label} is bound to no host, so its first use needs a person's approval.`;
    return approved ? undefined : { effect: 'ask', rule: 'secret-first-use', reason };
  }
  if (page && matchesHost(parseHostPattern(host), page)) return undefined;
  return deny(
    'secrets',
    `${label} may only be typed on ${host}, and this field is not on a page of that host.`,
  );
}

const sensitive: Check = ({ facts, gesture: { activates }, page }, layer, { isolated }) => {
  // A click on a field only focuses it, whatever its label.
  if (!activates || (facts.field && activates === facts.control)) return undefined;
  const url = page && isNetworked(page) ? page : undefined;
  // In the sandbox, nothing but a networked page can reach the outside.
  if (isolated && !url) return undefined;
  const category = categoryOf(activates, layer.labels);
  if (!category) return undefined;
  const deed = `"${oneLine(activates.name, 60)}" ${DEEDS[category]}${url ? ` on ${oneLine(url.host)}` : ''}`;
  const ask: Decision = {
    effect: 'ask',
    rule: 'sensitive',
    reason: `${deed}, which needs a person's approval.`,
    category,
  };
  // Agreeing is often a box to tick, which sends nothing yet.
  if (category === 'terms') return ask;
  if (!url) {
    return layer.sending === 'ask' || category === 'change'
      ? ask
      : { ...deny('sensitive', `${deed}, and the policy lets nothing be sent.`), category };
  }
  const { effect, rule, reason } = judgeRequest(layer, { method: 'POST', url, sends: true });
  if (effect === 'ask' || (effect === 'allow' && category === 'pay')) return ask;
  return { effect, rule, reason: `${deed}. ${reason}`, category };
};

const unidentified: Check = ({ facts, gesture, subject }, _layer, { isolated }) => {
  if (isolated || facts.control || facts.field) return undefined;
  if (!isInput(subject.action, gesture)) return undefined;
  return {
    effect: 'ask',
    rule: 'unidentified',
    reason:
      "What this would touch could not be identified, and this display is not isolated, so it needs a person's approval.",
  };
};

const unanswered: Check = ({ facts, gesture, subject }) => {
  if (!facts.incomplete || gesture.retreats || !isInput(subject.action, gesture)) return undefined;
  return deny(
    'unanswered',
    'The application did not answer, so what this would touch is unknown. Wait and try again, or leave with Escape, ctrl+w or alt+F4.',
  );
};

export function findingsOf(attempt: Attempt, layer: Layer, policy: Policy): Decision[] {
  return [
    ...(attempt.facts.secrets ?? []).map((use) => secret(use, attempt, layer)),
    ...[tools, terminal, credentials, files, addresses, sensitive, unanswered, unidentified].map((check) =>
      check(attempt, layer, policy),
    ),
  ].filter((finding) => finding !== undefined);
}

function isInput(action: ActionClass, gesture: Gesture): boolean {
  return gesture.keyboard || action === 'click' || action === 'drag';
}

function isPaste(label = ''): boolean {
  return /paste|incolla|встав|einfügen|coller|pegar/i.test(label);
}
