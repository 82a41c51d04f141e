import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { type HostPattern, matchesHost, parseHostPattern } from './hosts.ts';
import { matchesPattern, parsePattern } from './pattern.ts';
import type { Decision, Layer, Route } from './policy.ts';
import { matchesRule, type Subject } from './rules.ts';
import { weigh } from './weigh.ts';

export interface Request {
  method: string;
  url: URL;
  sends: boolean;
}

/** Reads `METHOD HOST[:PORT]/PATH`. Throws UsageError. */
export function parseRoute(text: string): Route {
  const [, method, host, path] =
    /^(GET|POST|PUT|PATCH|QUERY|REPORT|PROPFIND|SEARCH) +([^\s/]+)(\/(?!\/)[^\s?#]*)$/i.exec(text) ?? [];
  if (!method || !host || !path) {
    throw new UsageError(
      `"${oneLine(text)}" is not a route. Write one such as "POST example.com/api/search", with no scheme or query.`,
    );
  }
  return {
    method: method.toUpperCase(),
    host: parseHostPattern(host),
    path: new URL(path, 'http://host').pathname,
  };
}

export function judgeRequest(layer: Layer, { method, url, sends }: Request): Decision & { exact: boolean } {
  const hosts = readable(layer).filter((pattern) => matchesHost(pattern, url));
  const reads =
    !sends ||
    layer.routes.some(
      (route) =>
        route.method === method &&
        matchesHost(route.host, url) &&
        // A server may decode these and so leave the path that the star was meant for.
        !/%2f|%5c|;/i.test(url.pathname) &&
        matchesPattern(parsePattern(route.path), url.pathname),
    );
  const subject: Subject = { action: reads ? 'read' : 'send', url, traits: {} };
  const host = oneLine(url.host);
  const usual: Decision = reads
    ? { effect: 'allow', rule: sends ? 'read-route' : 'hosts', reason: `${host} may be read.` }
    : sending(layer, url, host);
  const refusal: Decision = {
    effect: 'deny',
    rule: 'hosts',
    reason: `${host} is not among the hosts that this run may reach. Only the user can allow it.`,
  };
  const rules = layer.rules.filter((rule) => matchesRule(rule, subject));
  return {
    ...weigh(subject, rules, usual, hosts.length > 0 ? [] : [refusal]),
    exact: hosts.some((pattern) => !pattern.wildcard),
  };
}

export function readable(layer: Layer): HostPattern[] {
  return [...layer.read, ...layer.send, ...layer.routes.map((route) => route.host)];
}

function sending(layer: Layer, url: URL, host: string): Decision {
  if (layer.send.some((pattern) => matchesHost(pattern, url))) {
    return { effect: 'allow', rule: 'allow-send', reason: `Data may be sent to ${host}.` };
  }
  return layer.sending === 'ask'
    ? { effect: 'ask', rule: 'sending', reason: `Sending data to ${host} needs a person's approval.` }
    : {
        effect: 'deny',
        rule: 'sending',
        reason: `The policy lets this run read ${host}, but send it nothing.`,
      };
}
