import { type Document, isAlias, isCollection, isMap, isNode, isScalar, type Node, visit } from 'yaml';
import { type Mistake, offsetOf } from './mistakes.ts';

export const MOST_ALIASES = 1000;
const MOST_LEVELS = 32;
export const TOO_DEEP = `This is nested deeper than the limit of ${MOST_LEVELS} levels.`;

/** Repeated keys, deep nesting, and aliases that are unknown, circular or too many. */
export function structureMistakes(document: Document): Mistake[] {
  const mistakes: Mistake[] = [];
  const anchors = new Map<string, Node>();
  let aliases = 0;
  const note = (node: unknown, message: string) => mistakes.push({ offset: offsetOf(node) ?? 0, message });
  visit(document, (_key, node, ancestors) => {
    if (!isNode(node)) return undefined;
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target)
        note(
          node,
          `*${node.source} is read as an alias, and there is no such anchor. If it is text, put it in quotes.`,
        );
      else if (ancestors.includes(target)) note(node, `The alias *${node.source} is inside its own anchor.`);
      if (++aliases <= MOST_ALIASES) return undefined;
      note(node, `The file has more than the limit of ${MOST_ALIASES} aliases.`);
      return visit.BREAK;
    }
    if (node.anchor) anchors.set(node.anchor, node);
    if (isCollection(node) && ancestors.filter(isCollection).length >= MOST_LEVELS) {
      note(node, TOO_DEEP);
      return visit.BREAK;
    }
    const keys = new Set<unknown>();
    for (const { key } of isMap(node) ? node.items : []) {
      if (!isScalar(key)) continue;
      if (keys.has(key.value)) note(key, `"${String(key.value)}" is given twice.`);
      keys.add(key.value);
    }
    return undefined;
  });
  return mistakes;
}
