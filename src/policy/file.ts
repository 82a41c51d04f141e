import { posix } from 'node:path';
import { parseChord } from '../actions/keys.ts';
import { readDocument } from '../documents/yaml.ts';
import { exampleMistakes } from './examples.ts';
import { spell } from './gesture.ts';
import { WORKSPACE } from './policy.ts';
import { parseHostPattern } from './hosts.ts';
import { policyOf, type Settings } from './layers.ts';
import { fold, type Pattern, parsePattern } from './pattern.ts';
import { parseRoute } from './requests.ts';
import { type Rule, type Trait, TRAITS } from './rules.ts';
import { type PolicyFile, policySchema, type RuleFile } from './schema.ts';

/** Throws UsageError for a mistake in the file, and for an example that does not hold. */
export function readPolicyFile(path: string): Settings & { examples: number } {
  const schema = policySchema.transform((file, context) => {
    const settings = settingsOf(file);
    const policy = policyOf(settings, { isolated: true });
    const names = new Set<string>();
    let examples = 0;
    for (const [index, rule] of settings.rules.entries()) {
      const written = file.rules?.[index]?.examples ?? {};
      const mistakes = [...ruleMistakes(rule, names), ...exampleMistakes(policy, rule, written)];
      for (const { at, message } of mistakes)
        context.addIssue({ code: 'custom', path: ['rules', index, ...at], message });
      names.add(rule.name);
      examples += (written.match?.length ?? 0) + (written.noMatch?.length ?? 0);
    }
    return { ...settings, examples };
  });
  return readDocument(path, schema);
}

function settingsOf(file: PolicyFile): Settings & { rules: Rule[] } {
  return {
    extends: file.extends,
    sending: file.sending,
    screen: file.screen,
    secrets: file.secrets,
    tools: file.tools ?? [],
    read: file.allow?.map(parseHostPattern),
    send: file.allowSend?.map(parseHostPattern),
    routes: file.readRoutes?.map(parseRoute),
    labels: file.labels ?? {},
    rules: file.rules?.map(ruleOf) ?? [],
  };
}

function ruleOf(written: RuleFile): Rule {
  const { name, effect, reason, action, host, control } = written;
  return {
    name,
    effect,
    reason,
    // A rule that names a button is its author's word on that button.
    overrides: [...listed(written.overrides), ...(control ? (['sensitive'] as const) : [])],
    actions: action && listed(action),
    hosts: host === undefined ? undefined : listed(host).map(parseHostPattern),
    traits: TRAITS.filter((trait) => written[trait]).map((trait) => [
      trait,
      listed(written[trait]).flatMap((text) => patternsOf(trait, text)),
    ]),
  };
}

function patternsOf(trait: Trait, text: string): Pattern[] {
  if (trait === 'key') return [[fold(spell(parseChord(text)))]];
  if (trait !== 'path') return [parsePattern(fold(text))];
  // Paths are judged resolved, so a pattern with `.`, `..` or `//` in it would never match.
  const path = posix
    .normalize(/^[/*]/.test(text) ? text : `${WORKSPACE}/${text.replace(/^~(?=\/|$)/, '')}`)
    .normalize()
    .replace(/\/$/, '');
  // A folder's name covers what is in it.
  return [parsePattern(path), parsePattern(`${path}/*`)];
}

/** Rules that would be read without complaint and not do what they seem to. */
function ruleMistakes(rule: Rule, names: Set<string>): { at: string[]; message: string }[] {
  const mistakes = [];
  if (names.has(rule.name))
    mistakes.push({ at: ['name'], message: `another rule is already named "${rule.name}".` });
  if (!rule.actions && !rule.hosts && rule.traits.length === 0) {
    mistakes.push({
      at: [],
      message: 'the rule has no condition. Give it an action, an application or another.',
    });
  }
  if (rule.actions?.includes('read') && rule.effect === 'allow') {
    mistakes.push({
      at: ['action'],
      message: 'a rule cannot open a host for reading. List the host under "allow".',
    });
  }
  const [trait] = rule.traits[0] ?? [];
  if (trait && rule.actions?.some((action) => action === 'read' || action === 'send')) {
    mistakes.push({
      at: [trait],
      message: `a request has no ${trait}. A rule on "read" or "send" can match only "host".`,
    });
  }
  return mistakes;
}

function listed<T extends string>(value: T | T[] | undefined): T[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}
