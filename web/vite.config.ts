import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";
import { installable } from "./installable.ts";

/** Leaves each built file as NAME.gz alone, which is how the binary stores and sends it. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir = "dist" }, bundle) {
    for (const name of Object.keys(bundle)) {
      const file = join(dir, name);
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
      rmSync(file);
    }
    writeFileSync(join(dir, ".gitkeep"), ""); // go:embed needs the folder in a fresh clone
  },
};

export default defineConfig({
  plugins: [installable, precompress],
  build: {
    target: ["chrome123", "firefox120", "safari17.5"], // the first with light-dark()
    chunkSizeWarningLimit: 800,
    license: { fileName: "licenses.txt" }, // served with the dashboard, and copied into the packages
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { moduleLevelDirective: false }, // libraries say "use client"
      // One file for the first screen, where each module that a later page shares would get its own.
      output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } },
    },
  },
});
