// Joins the command's modules into a few files, which Node loads in half the time. The library stays as tsc wrote it.
// The output stays three folders below the package's root, where the sources' relative addresses expect to be.

/** An `import` of one of Node's modules runs every getter on it, and so loads parts that nothing here uses. */
const builtinsOnDemand = {
  name: 'builtins-on-demand',
  renderChunk: (code) =>
    code.replace(
      /^import (\{.*\}) from ("node:.*");$/gm,
      (_, names, id) => `const ${names.replaceAll(' as ', ': ')} = process.getBuiltinModule(${id});`,
    ),
};

export default {
  input: 'src/surfaces/cli/main.ts',
  platform: 'node',
  external: (id) => /^[@a-z]/.test(id) && id !== 'commander' && !id.startsWith('src/'),
  logLevel: 'warn',
  plugins: [builtinsOnDemand],
  output: {
    dir: 'dist/surfaces/cli',
    chunkFileNames: 'part-[name].js',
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
