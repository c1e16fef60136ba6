import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/prepare.ts"],
    setupFiles: ["test/support/skip-absent.ts"],
    // Most tests wait for other processes part of the time, so no core is kept free.
    maxWorkers: "100%",
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
