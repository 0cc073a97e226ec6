import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  // The chart library is one chunk; `npm run budgets` checks what the first page loads.
  build: { chunkSizeWarningLimit: 700 },
  server: { proxy: { "/api": process.env.MPCBENCH_URL ?? "http://127.0.0.1:8000" } },
  test: { include: ["tests/*.test.ts"] },
});
