import { isUtf8 } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import type { EditAction } from '../actions/action.ts';
import { ActionError, codeOf } from '../errors.ts';
import { WORKSPACE } from '../sandbox/ports.ts';
import { oneLine } from '../text.ts';
import { descend, openEntry, refuseUnlessFile, using, writeAtomically } from './editor-files.ts';
import { type Edit, insertLines, replaceOnce } from './editor-text.ts';
import { refuseBinary, viewFolder, viewLines } from './editor-view.ts';
import { hostPath, workspacePaths } from './paths.ts';
import type { Editor } from './ports.ts';

const MOST_MEBIBYTES = 16;
/** Lines shown on each side of a change. */
const CONTEXT = 3;

/** A system error's own message would name the host's paths. */
const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist.',
  ENOTDIR: 'a part of its path is not a folder.',
  ELOOP: 'it was replaced by a link meanwhile.',
  ENXIO: 'it is not a regular file.',
  EISDIR: 'it is a folder.',
  EACCES: 'permission is denied.',
  EPERM: 'permission is denied.',
  EROFS: 'the disk is read-only.',
  ENOSPC: 'the disk is full.',
  EDQUOT: 'the disk is full.',
  ENAMETOOLONG: 'its name is too long.',
};

/** The `str_replace_based_edit_tool`. */
export function createEditor(workspace: string): Editor {
  const paths = workspacePaths(workspace);

  async function perform(action: EditAction, signal: AbortSignal): Promise<string> {
    if (action.path.startsWith('~/'))
      throw new ActionError(`"~" is not expanded. Write ${WORKSPACE} instead.`);
    const path = await paths.resolve(action.path);
    if (!hostPath(workspace, path))
      throw new ActionError(`it is outside the workspace. Use a path under ${WORKSPACE}.`);
    const names = path.slice(WORKSPACE.length).split('/').filter(Boolean);
    const name = names.pop() ?? '.';
    signal.throwIfAborted();
    return using(descend(workspace, names, action.kind === 'create_file'), async (folder) => {
      switch (action.kind) {
        case 'view_file':
          return using(openEntry(folder, name), (entry) => view(entry, path, action.range, signal));
        case 'create_file':
          return `${(await writeAtomically(folder, name, action.text)) ? 'Replaced' : 'Created'} ${path}.`;
        case 'replace_text':
          return change(folder, name, path, (text) => replaceOnce(text, action.old, action.new));
        case 'insert_text':
          return change(folder, name, path, (text) => insertLines(text, action.line, action.text));
      }
    });
  }

  return {
    perform: (action, signal) =>
      perform(action, signal).catch((error: unknown) => {
        const cause = error instanceof ActionError ? error.message : CAUSES[codeOf(error) ?? ''];
        if (!cause) throw error;
        const path = oneLine(action.path, 300);
        throw new ActionError(
          `${action.kind === 'view_file' ? `Cannot view ${path}` : `${path} is unchanged`}: ${cause}`,
        );
      }),
  };
}

async function view(
  entry: FileHandle,
  path: string,
  range: [number, number] | undefined,
  signal: AbortSignal,
): Promise<string> {
  const stats = await entry.stat();
  if (stats.isDirectory()) return viewFolder(entry, path);
  refuseUnlessFile(stats);
  return viewLines(entry.createReadStream({ encoding: 'utf8', autoClose: false, signal }), range);
}

async function change(
  folder: FileHandle,
  name: string,
  path: string,
  edit: (text: string) => Edit,
): Promise<string> {
  const { text, lines } = edit(await using(openEntry(folder, name), readText));
  refuseBinary(text);
  await writeAtomically(folder, name, text);
  const around = await viewLines([text], [Math.max(1, lines[0] - CONTEXT), lines[1] + CONTEXT]);
  return `Edited ${path}. It now reads:\n${around}`;
}

async function readText(file: FileHandle): Promise<string> {
  const stats = await file.stat();
  refuseUnlessFile(stats);
  if (stats.size > MOST_MEBIBYTES * 2 ** 20) {
    throw new ActionError(`it is larger than the ${MOST_MEBIBYTES} MiB that this tool edits.`);
  }
  const bytes = await file.readFile();
  const text = bytes.toString();
  refuseBinary(text);
  if (!isUtf8(bytes))
    throw new ActionError('it is not UTF-8, and an edit could damage its other characters.');
  return text;
}
