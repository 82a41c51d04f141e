import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { Document, isMap, visit } from 'yaml';
import { readDocument } from '../documents/yaml.ts';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { sha256 } from '../journal/disk.ts';
import { allSteps, recipeSchema, type Anchor, type Recipe } from './schema.ts';

const MOST_PICTURE_BYTES = 16 * 2 ** 20;
const ON_ONE_LINE = new Set(['in', 'target', 'from', 'offset', 'point', 'nth']);

/** A recipe with its pictures, by their paths from the recipe's folder. */
export interface Bundle {
  recipe: Recipe;
  pictures: Map<string, Buffer>;
}

export function anchorsOf(recipe: Recipe): Anchor[] {
  return allSteps(recipe).flatMap((step) => [
    ...('target' in step && step.target ? [step.target] : []),
    ...('from' in step ? [step.from] : []),
  ]);
}

function pathsOf(recipe: Recipe): { patches: string[]; all: Set<string> } {
  const patches = anchorsOf(recipe).flatMap(({ patch }) => patch ?? []);
  return { patches, all: new Set([...patches, ...allSteps(recipe).flatMap(({ picture }) => picture ?? [])]) };
}

/** Throws UsageError. A patch must be there. A step's picture only helps a person, and may be missing. */
export function readRecipe(file: string): Bundle {
  const recipe = readDocument(file, recipeSchema);
  const pictures = new Map<string, Buffer>();
  const { patches, all } = pathsOf(recipe);
  for (const name of all) {
    const path = join(dirname(file), name);
    const found = existsSync(path) ? statSync(path) : undefined;
    if (found?.isFile() && found.size <= MOST_PICTURE_BYTES) pictures.set(name, readFileSync(path));
    else if (patches.includes(name))
      throw new UsageError(`${file} needs the picture ${path}. Keep a recipe and its pictures together.`);
  }
  return { recipe, pictures };
}

/** Where the recipe `file` keeps a picture. The name comes from the bytes, so no other is written over. */
export function pictureName(file: string, bytes: Buffer, ending = '.png'): string {
  return `${basename(file, extname(file))}.pictures/${sha256(bytes).slice(0, 12)}${ending}`;
}

/** Never writes over a recipe. Throws UsageError. */
export function writeRecipe(file: string, { recipe, pictures }: Bundle): void {
  const document = new Document(recipe, { aliasDuplicateObjects: false });
  document.commentBefore =
    ' A deskhand recipe. It grants nothing: access comes from the policy and the flags at replay.';
  visit(document, {
    Pair(_, { key, value }) {
      if (ON_ONE_LINE.has(String(key)) && typeof value === 'object')
        Object.assign(value ?? {}, { flow: true });
    },
    Seq(_, { items }) {
      for (const item of items.slice(1)) if (isMap(item)) item.spaceBefore = true;
    },
  });
  try {
    writeFileSync(file, document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true }), {
      flag: 'wx',
    });
    for (const name of pathsOf(recipe).all) {
      const [path, bytes] = [resolve(dirname(file), name), pictures.get(name)];
      if (!bytes) continue;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytes);
    }
  } catch (error) {
    const cause = codeOf(error) === 'EEXIST' ? 'it already exists. Name another file.' : messageOf(error);
    throw new UsageError(`Cannot write ${file}: ${cause}`);
  }
}
