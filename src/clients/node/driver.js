//! One process of `session-runner drive`, and the errors that its answers become.

import { spawn } from "node:child_process";
import { machine } from "node:os";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { Screen } from "./screen.js";

/**
 * @typedef {object} Fields
 * @property {{ code: string, message: string, help: string }} [error]
 * @property {string[]} warnings
 * @property {number | null} status
 * @property {string[]} [left_broken]
 * @property {string} home
 * @property {string | null} sandbox
 * @property {Record<string, number>} ports
 * @property {import("./screen.js").Place | null} [place]
 */
/** @typedef {Fields & import("./screen.js").View} Answer */

/** A call has failed. */
export class TerminalError extends Error {
  /**
   * @param {string} message
   * @param {string} code
   * @param {Screen} [screen]
   */
  constructor(message, code, screen) {
    super(message);
    this.name = "TerminalError";
    /** The protocol's name for the kind of failure. */
    this.code = code;
    /** The window at that moment. */
    this.screen = screen;
    // The message shows the screen already, and reporters print every field that they can see.
    Object.defineProperty(this, "screen", { enumerable: false });
  }
}

export class Driver {
  #process;
  /** @type {((line: string | undefined) => void)[]} */
  #waiting = [];
  /** @type {Promise<unknown>} */
  #ended;
  /** @type {string | undefined} */
  #whyClosed;
  /** @type {Screen | undefined} */
  lastScreen;

  /** @param {{ cwd?: string, root?: string }} folders */
  constructor({ cwd, root }) {
    const packaged = new URL(`../bin/${machine()}/session-runner`, import.meta.url);
    const binary = process.env.SESSION_RUNNER_BINARY || fileURLToPath(packaged);
    const words = ["drive", ...(root === undefined ? [] : ["--root", resolve(root)]), "--"];
    // In a session of its own, it outlives a Ctrl-C for long enough to clean up.
    const child = spawn(binary, words, { cwd, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    this.#process = child;
    child.on("error", (error) => {
      this.#whyClosed ??= `cannot start session-runner in ${resolve(cwd ?? "")}: ${error.message}`;
    });
    // That the driver has gone is told by the lack of an answer.
    child.stdin.on("error", () => {});
    createInterface(child.stdout).on("line", (line) => this.#waiting.shift()?.(line));
    this.#ended = new Promise((ended) => child.on("close", ended)).then(() => {
      this.#whyClosed ??= "session-runner has ended without an answer";
      this.#waiting.splice(0).forEach((answer) => answer(undefined));
    });
  }

  /**
   * Gives the answer if it is ok, and throws it otherwise, as from the line that has called `caller`.
   * @type {(request: object, caller: Function) => Promise<Answer>}
   */
  ask = async (request, caller) => {
    const site = new Error();
    Error.captureStackTrace(site, caller);
    const line = await this.#exchange(JSON.stringify({ ...request, frame: true, cells: true }));
    if (line === undefined) {
      throw thrownAt(site, new TerminalError(String(this.#whyClosed), "refused"));
    }
    /** @type {Answer} */
    const answer = JSON.parse(line);
    const screen = answer.frame === undefined ? undefined : new Screen(answer, this.ask);
    this.lastScreen = screen ?? this.lastScreen;
    answer.warnings.forEach((warning) => process.emitWarning(warning, "TerminalWarning"));
    if (answer.error) {
      const { code, message, help } = answer.error;
      const picture = screen ? `\nthe screen:\n${screen.picture}` : "";
      throw thrownAt(
        site,
        new TerminalError(`${message}\n  help: ${help}${picture}`, code, screen),
      );
    }
    return answer;
  };

  /** Settles when the program and its folders have gone. */
  async close() {
    this.#whyClosed ??= "the terminal has been finished";
    this.#keepNodeAlive(true);
    this.#process.stdin.end();
    await this.#ended;
  }

  /** @param {string} request */
  async #exchange(request) {
    if (this.#whyClosed !== undefined) {
      return undefined;
    }
    this.#keepNodeAlive(true);
    this.#process.stdin.write(`${request}\n`);
    /** @type {string | undefined} */
    const line = await new Promise((answer) => this.#waiting.push(answer));
    this.#keepNodeAlive(this.#waiting.length > 0 || this.#whyClosed !== undefined);
    return line;
  }

  /**
   * A test that has failed before its `finish` must not keep Node from ending. The driver ends with it.
   * @param {boolean} isNeeded
   */
  #keepNodeAlive(isNeeded) {
    const { stdin, stdout } = this.#process;
    const pipes = /** @type {import("node:net").Socket[]} */ ([stdin, stdout]);
    [this.#process, ...pipes].forEach((handle) => (isNeeded ? handle.ref() : handle.unref()));
  }
}

/**
 * @param {Error} site
 * @param {Error} error
 */
function thrownAt(site, error) {
  error.stack = `${error.name}: ${error.message.trimEnd()}${site.stack?.replace(/^.*/, "")}`;
  return error;
}
