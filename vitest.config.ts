import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default leaves one core idle, which on two is half of them.
    maxWorkers: Math.min(availableParallelism(), 8),
    // Loading the app, PGlite's engine and GitHub's schemas takes seconds, so a worker keeps them from file to file.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    unstubGlobals: true,
  },
});
