import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The page's policy allows no font from a data: address.
    assetsInlineLimit: 0,
    // The icons are marked "use client", which means nothing where no server renders.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    // The libraries are bundled, so their licences travel with the bundle.
    license: { fileName: 'licenses.md' },
    // The first versions with light-dark(), which would otherwise be rewritten.
    target: ['chrome123', 'firefox121', 'safari17.5'],
  },
});
