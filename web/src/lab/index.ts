/** The lab's pages load together. */

export { Agents } from "./Agents";
export { Engines } from "./Engines";
export { Imports } from "./Imports";
export { Lab } from "./Lab";
export { Queue } from "./Queue";
export { Retractions } from "./Retractions";
export { Tokens } from "./Tokens";
