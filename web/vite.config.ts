import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vitest/config";

/** The server sends these copies as they are. */
const compressed: Plugin = {
  name: "compressed-copies",
  writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((each) => /\.(js|css)$/.test(each))) {
      const path = join(dir, name);
      writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
    }
  },
};

export default defineConfig({
  plugins: [react(), compressed],
  // The chart library is one chunk; `npm run e2e` checks what the first page loads.
  build: { chunkSizeWarningLimit: 700 },
  server: { proxy: { "/api": process.env.MPCBENCH_URL ?? "http://127.0.0.1:8000" } },
  test: { include: ["tests/*.test.ts"] },
});
