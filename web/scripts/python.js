import { join } from "node:path";
import process from "node:process";

/** An interpreter that has mpcbench installed with its server. */
export const PYTHON =
  process.env.MPCBENCH_PYTHON ?? join(import.meta.dirname, "../../.venv/bin/python");
