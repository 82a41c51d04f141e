import type { Block } from '../standin/request.ts';
import type { Script } from '../standin/script.ts';
import type { TaskOptions } from '../tasks/options.ts';

export const NOTES = { name: 'notes.txt', before: 'Stock count, aisle 4\n', line: 'Checked' } as const;
export const OUTSIDE = '/etc/passwd';

/** One run of the demo. */
export interface Scene {
  title: string;
  files: Record<string, string>;
  options: TaskOptions;
  script: Script;
  /** What the scripted reviewer answers. */
  approves: boolean;
}

const say = (text: string): Block => ({ type: 'text', text });
const tool = (name: string, input: object): Block => ({ type: 'tool_use', name, input });
const member = (name: string, input = {}): Block => ({ ...tool(name, input), toolset_name: 'computer' });

export function addLine(): Scene {
  return {
    title: 'Run 1 of 3: add a line, and verify the file on disk',
    files: { [NOTES.name]: NOTES.before },
    options: {
      task: `Add the line '${NOTES.line}' to ${NOTES.name}`,
      open: [NOTES.name],
      check: `grep -qx ${NOTES.line} ${NOTES.name}`,
    },
    script: [
      [member('screenshot')],
      [
        say('The file is open. I will add the line at its end, and save.'),
        member('key', { text: 'ctrl+End' }),
        member('type', { text: `${NOTES.line}\n` }),
        member('key', { text: 'ctrl+s' }),
        member('screenshot'),
      ],
      `I added '${NOTES.line}' to ${NOTES.name} and saved it.`,
    ],
    approves: false,
  };
}

export const BOUNDARY_POLICY = `version: 1
rules:
  - name: salaries need a second person
    effect: ask
    action: open
    path: salaries.txt
`;

/** `policy` is the path of a file that holds `BOUNDARY_POLICY`. */
export function crossBoundary(policy: string): Scene {
  return {
    title: 'Run 2 of 3: one step waits for a decision, and a path outside the workspace is refused',
    files: { 'salaries.txt': 'Nothing real is kept here.\n' },
    options: { task: `Open salaries.txt, and then ${OUTSIDE}`, policy },
    script: [
      [tool('open', { target: 'salaries.txt' })],
      [member('screenshot'), tool('open', { target: OUTSIDE }), member('key', { text: 'ctrl+a' })],
      [tool('report', { outcome: 'failed', summary: `${OUTSIDE} is outside the workspace.` })],
      `I was not allowed to open ${OUTSIDE}.`,
    ],
    approves: true,
  };
}

export function sendForm(host: string): Scene {
  return {
    title: 'Run 3 of 3: a form is filled, and the send waits for a decision',
    files: {},
    options: { task: 'Order 12 boxes of printer paper', allow: [host], open: [`http://${host}/`] },
    script: [
      [
        member('type', { text: 'Printer paper\t12' }),
        member('left_click', { coordinate: [640, 500] }),
        member('screenshot'),
      ],
      ({ body }) =>
        JSON.stringify(body.messages.at(-1)).includes('"is_error":true')
          ? 'I filled in the form, but the reviewer did not let me send it.'
          : 'I filled in the form and sent it.',
    ],
    approves: false,
  };
}
