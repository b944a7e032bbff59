import { defineConfig } from "@playwright/test";
import { findProgram } from "./e2e/programs";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/build.ts",
  forbidOnly: true,
  fullyParallel: true,
  workers: 3,
  reporter: "list",
  // Tests wait on conditions. These limits only end a hang, on a machine that may be very busy.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1360, height: 860 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findProgram("chromium", "chromium-browser", "google-chrome") },
  },
  projects: [
    { name: "e2e", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "bench.ts", workers: 1 },
    { name: "screenshot", testMatch: "screenshot.ts" },
  ],
});
