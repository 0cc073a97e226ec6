/** The nightly pages load together. */

export { AlertPage } from "./AlertPage";
export { Alerts } from "./Alerts";
export { Nightly } from "./Nightly";
export { RunPage } from "./RunPage";
export { Runs } from "./Runs";
export { Schedules } from "./Schedules";
export { Webhooks } from "./Webhooks";
