// Joins the command's modules into a few files, which Node loads in a fraction of the time. The library stays as tsc
// wrote it. The output stays three folders below the package's root, where the sources' relative addresses expect to be.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Libraries of plain JavaScript that a command must load before it can begin. */
const BUNDLED =
  /^(@anthropic-ai\/sdk|@homebridge|@hono|@modelcontextprotocol|commander|csv-parse|diff|hono|ws|yaml|zod)(\/|$)/;
/** What the bundled libraries use only where it is installed. */
const OPTIONAL = /^(abstract-socket|bufferutil|utf-8-validate|x11)$/;

/** The D-Bus library loads while a desktop starts. Half of it parses XML, for introspection that deskhand never asks for. */
const leanBus = {
  name: 'lean-bus',
  resolveId: (id) => (id === 'xml2js' ? '\0no-xml' : undefined),
  load: (id) => (id === '\0no-xml' ? '' : undefined),
  transform: (code) => code.replace("createRequire(import.meta.url)('@homebridge/", "require('@homebridge/"),
};

/** The bundled libraries' licences travel with the bundle. */
const licences = {
  name: 'licences',
  generateBundle(_, bundle) {
    const modules = Object.values(bundle).flatMap(({ moduleIds = [] }) => moduleIds);
    const folders = new Set(modules.flatMap((id) => /.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
    const notices = [...folders].sort().map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      const texts = files.map((file) => readFileSync(join(folder, file), 'utf8'));
      return [`## ${name} ${version} (${license})`, ...texts].join('\n\n');
    });
    this.emitFile({ type: 'asset', fileName: 'licenses.md', source: notices.join('\n\n') });
  },
};

export default {
  input: 'src/surfaces/cli/main.ts',
  platform: 'node',
  external: (id, importer) =>
    importer?.includes('/node_modules/')
      ? OPTIONAL.test(id)
      : /^[@a-z]/.test(id) && !BUNDLED.test(id) && !id.startsWith('src/'),
  logLevel: 'warn',
  plugins: [leanBus, licences],
  output: {
    dir: 'dist/surfaces/cli',
    // Node starts sooner without its loader of ES modules, which also loads every part of a built-in module.
    format: 'cjs',
    dynamicImportInCjs: false,
    entryFileNames: 'main.cjs',
    chunkFileNames: 'part-[name].cjs',
    // Names stay, for the sake of stack traces.
    minify: { mangle: false, compress: false },
    codeSplitting: {
      // What every command needs, what `runs list` adds, and what comes before a desktop starts: one file each.
      groups: [
        { name: 'front', tags: ['$initial'] },
        { name: 'listing', test: /runs\/list\.ts$/ },
        { name: 'starting', test: /src\/runtime\.ts$/ },
      ],
    },
  },
};
