import type { Observation } from '../../actions/observation.ts';
import type { Accessible } from './accessible.ts';
import type { CodeFields } from './code-fields.ts';
import { controlOf, submitterOf } from './controls.ts';
import { contentOf, fieldKind } from './fields.ts';
import type { FileViews } from './files.ts';
import { addressOf, framesOf } from './page.ts';
import type { Target } from './targets.ts';

const TERMINAL_CLASS =
  /terminal|^(u?x|ml|q|lx|rox|wez|e|ha|a)term$|rxvt|^(konsole|yakuake|kitty|alacritty|st|st-256color|foot|tilix|tilda|guake|terminator|terminology|sakura|kgx|tabby|hyper|cool-retro-term)$|\.(console|ptyxis|wezterm|ghostty)$/i;

export function isTerminal(className: string): boolean {
  return TERMINAL_CLASS.test(className);
}

/** Adds what is known of a control to `seen`, the facts that rules depend on first. */
export async function describe(
  seen: Observation,
  { scene, lineage }: Target,
  focused: boolean,
  files: FileViews,
  codes: CodeFields,
): Promise<void> {
  const [node] = lineage;
  if (!node) return;
  const [url, control] = await Promise.all([urlOf(node), controlOf(scene, node)]);
  seen.control = control;
  if (url !== undefined) seen.url = url;
  if (control.role === 'terminal') seen.terminal = true;

  const inFiles = await files.read(scene, lineage, focused);
  Object.assign(seen, inFiles);
  const kind = seen.field ? undefined : await fieldKind(lineage, { title: scene.window.title, url, codes });
  if (kind)
    seen.field = kind === 'address' || kind === 'line' ? { kind, ...(await contentOf(node)) } : { kind };
  if (kind === 'document' && url !== undefined && (await node.property('Text', 'CharacterCount')) === 0)
    seen.field = { kind, empty: true };

  const submitter = focused && kind !== 'document' && (await submitterOf(scene, lineage, url !== undefined));
  if (submitter) seen.submits = await controlOf(scene, submitter);
}

/** A frame with no address of its own (`srcdoc`, or written by a script) acts for the one around it. */
export async function urlOf(node: Accessible): Promise<string | undefined> {
  let url: string | undefined;
  for (const frame of await framesOf(node)) {
    url = await addressOf(frame);
    if (!/^(about:(blank|srcdoc)|$)/.test(url)) break;
  }
  return url;
}
