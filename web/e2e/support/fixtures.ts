/** Made-up figures on made-up testbeds, so that tests know what every page should say. */

import { enrolRig, report } from "./rig";

export const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;
export const WEAK_SET = "picnic3-L1:tau=20";

export async function seedFixtures(): Promise<void> {
  const desk = await enrolRig("rig-desk", `Desk ${MARKUP}`);
  await report(desk, { "picnic3-L1": { signature: 12_000, sign: 9e6, compiler: "gcc 11.3.0" } });
  await report(desk, {
    "picnic3-L1": { signature: 12_000, sign: 8e6, log: `warning: ${MARKUP}` },
    "picnic-L1-full": { signature: 30_000, sign: 2e6 },
    "picnic-L1-FS": { signature: 33_000, sign: 2.04e6 },
    "picnic-L5-FS": { signature: 128_000, sign: 12e6 },
    biscuit128f: { signature: 6_000, sign: 10e6 },
    biscuit128s: { signature: 0, sign: 0, status: "incorrect" },
    [WEAK_SET]: { signature: 5_000, sign: 1e6 },
  });
  const other = await enrolRig("rig-laptop", "Laptop");
  await report(other, {
    "picnic3-L1": { signature: 12_000, sign: 0.5e6, disturbance: MARKUP },
    biscuit128f: { signature: 6_000, sign: 20e6 },
  });
  await desk.quarantine("The fan has stopped");
  await other.quarantine("The lid is shut");
}
