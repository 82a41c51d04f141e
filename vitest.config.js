import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    setupFiles: ['test/support/each-file.js'],
    // Most tests start a real desktop. The limits catch hangs; no test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    maxWorkers: 2,
    // CI gives a real application a second try, and the report names each test that needed one.
    retry: process.env.CI ? 1 : 0,
  },
});
