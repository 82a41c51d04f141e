// Joins the command's modules into a few files, which Node loads in half the time. The library stays as tsc wrote it.
// The output stays three folders below the package's root, where the sources' relative addresses expect to be.
export default {
  input: 'src/surfaces/cli/main.ts',
  platform: 'node',
  external: (id) => /^[@a-z]/.test(id) && id !== 'commander' && !id.startsWith('src/'),
  logLevel: 'warn',
  output: {
    dir: 'dist/surfaces/cli',
    chunkFileNames: 'part-[name].js',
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
