import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], testTimeout: number) => ({
  test: {
    name,
    include,
    testTimeout,
    hookTimeout: testTimeout,
    // Loading the source afresh for each file would take longer than most files' tests.
    isolate: name === 'integration',
    setupFiles: ['test/support/isolate.ts'],
    // Built code and compiled skills run as they would for a user, not through Vite.
    server: { deps: { external: [/[\\/](dist|\.edd)[\\/]/] } },
  },
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    globalSetup: ['test/support/build.ts'],
    projects: [
      project('unit', ['src/**/*.test.{ts,tsx}'], 30_000),
      project('e2e', ['test/*.test.ts'], 60_000),
      project('integration', ['test/integration/**/*.test.ts'], 180_000),
    ],
  },
});
