//! Drives a terminal program from a test. Each call settles when the program waits again.

export { TerminalError } from "./driver.js";
export { Screen } from "./screen.js";
export { Terminal } from "./terminal.js";

/** @typedef {import("./screen.js").Cell} Cell */
/** @typedef {import("./settings.js").Settings} Settings */
/** @typedef {import("./terminal.js").Finished} Finished */
