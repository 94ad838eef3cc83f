//! A running program in a test, and all that the test can do with it.

/// <reference lib="esnext.disposable" preserve="true" />

import { Driver, TerminalError } from "./driver.js";

/**
 * How a program has ended.
 * @typedef {object} Finished
 * @property {number | null} status It is null if the program was still waiting, and had to be stopped.
 * @property {string[]} leftBroken
 */

/**
 * A program that runs on a terminal until `finish`, or the end of its `await using`.
 *
 * Each call is one step, as a line of a `.keys` file is, and settles when the program waits again.
 * It rejects with a `TerminalError` if the program has crashed or hangs, or a step cannot be done.
 */
export class Terminal {
  #driver;
  #start;
  /** @type {Promise<Finished> | undefined} */
  #finished;

  /**
   * @private
   * @param {Driver} driver
   * @param {import("./driver.js").Answer} start
   */
  constructor(driver, start) {
    this.#driver = driver;
    this.#start = start;
  }

  /**
   * Starts the program, and settles when it first waits. With a `command` nothing is inherited, and
   * the clock is on. Without one, the settings of the nearest root hold.
   * @param {readonly string[] | null} [command]
   * @param {import("./settings.js").Settings} [settings] These are keys of session.toml.
   */
  static async start(command, { cwd, root, ...settings } = {}) {
    const driver = new Driver({ cwd, root });
    try {
      const request = { as_test: true, ...settings, op: "start", command };
      return new Terminal(driver, await driver.ask(request, Terminal.start));
    } catch (error) {
      await driver.close();
      throw error;
    }
  }

  /** The window as the last call has left it, after the filters. */
  get screen() {
    return /** @type {import("./screen.js").Screen} */ (this.#driver.lastScreen);
  }

  /** The fresh home that was made for the program. */
  get home() {
    return this.#start.home;
  }

  /** The folder in which the program runs. It stays until `finish`. */
  get sandbox() {
    if (this.#start.sandbox === null) {
      const message = "the program has no sandbox\n  help: start it with { sandbox: true }";
      throw new TerminalError(message, "bad_request");
    }
    return this.#start.sandbox;
  }

  /**
   * Gives the number that `{port.NAME}` stands for.
   * @param {string} service
   */
  port(service) {
    if (!Object.hasOwn(this.#start.ports, service)) {
      const message = `no setting has {port.${service}}, so there is no such port`;
      throw new TerminalError(message, "bad_request");
    }
    return this.#start.ports[service];
  }

  /**
   * Does one line of a `.keys` file, such as `<Down*2><Enter>` or `<hover "Save">`.
   * @param {string} keys
   */
  press(keys) {
    return this.#step({ op: "press", keys }, this.press);
  }

  /**
   * Types `text` key by key. A `<` is itself, and a line break is Enter.
   * @param {string} text
   */
  typeText(text) {
    return this.#step({ op: "type_text", text }, this.typeText);
  }

  /**
   * Pastes `text`, in brackets if the program has asked for them.
   * @param {string} text
   */
  paste(text) {
    return this.#step({ op: "paste", text }, this.paste);
  }

  /**
   * Sends `keys` so that they arrive in one read. They are written as for `press`.
   * @param {string} keys
   */
  burst(keys) {
    return this.#step({ op: "burst", keys }, this.burst);
  }

  /**
   * Clicks on the middle of `text`, which must be in the window just once.
   * @param {string} text
   */
  click(text) {
    return this.#step({ op: "click", text }, this.click);
  }

  /**
   * Clicks on a cell, counting from 1.
   * @param {number} column
   * @param {number} row
   */
  clickAt(column, row) {
    return this.#step({ op: "click_at", column, row }, this.clickAt);
  }

  /**
   * Lets so much of the program's time pass, which takes no real time.
   * @param {number} milliseconds
   */
  wait(milliseconds) {
    return this.#step({ op: "wait", seconds: milliseconds / 1000 }, this.wait);
  }

  /**
   * Goes on until the program waits with `text` on its screen.
   * @param {string} text
   */
  waitFor(text) {
    return this.#step({ op: "wait_for", text }, this.waitFor);
  }

  /**
   * Goes on until the program waits without `text`, which must be on its screen now.
   * @param {string} text
   */
  waitForNot(text) {
    return this.#step({ op: "wait_for_not", text }, this.waitForNot);
  }

  /**
   * Goes on until the program waits with a match of the pattern, which has Rust's syntax.
   * @param {string} pattern
   */
  waitForMatch(pattern) {
    return this.#step({ op: "wait_for_match", pattern }, this.waitForMatch);
  }

  /**
   * Does what `waitForNot` does, for a pattern.
   * @param {string} pattern
   */
  waitForNoMatch(pattern) {
    return this.#step({ op: "wait_for_no_match", pattern }, this.waitForNoMatch);
  }

  /**
   * Fails unless the frame has a match of the pattern.
   * @param {string} pattern
   */
  expectMatch(pattern) {
    return this.#step({ op: "expect_match", pattern }, this.expectMatch);
  }

  /**
   * Fails if the frame has a match of the pattern.
   * @param {string} pattern
   */
  expectNoMatch(pattern) {
    return this.#step({ op: "expect_no_match", pattern }, this.expectNoMatch);
  }

  /**
   * Sends the program a signal, such as "TERM".
   * @param {string} name
   */
  signal(name) {
    return this.#step({ op: "signal", name }, this.signal);
  }

  /**
   * Sends a signal to a service, whose death is then no fault.
   * @param {string} name
   * @param {string} service
   */
  signalService(name, service) {
    return this.#step({ op: "signal_service", name, service }, this.signalService);
  }

  /**
   * Runs a command of `sh` in the program's folder. It needs the setting `sandbox`.
   * @param {string} command
   */
  run(command) {
    return this.#step({ op: "run", command }, this.run);
  }

  /** Closes the terminal, as when its window is closed. It fails if the program then spins. */
  hangup() {
    return this.#step({ op: "hangup" }, this.hangup);
  }

  /** Brings `screen` up to date with a program that has no clock, and so goes on between calls. */
  look() {
    return this.#step({ op: "look" }, this.look);
  }

  /**
   * Keeps the steps so far as a session, and its golden once a replay has matched.
   * @param {string} name
   * @param {{ force?: boolean }} [options]
   */
  save(name, { force = false } = {}) {
    return this.#step({ op: "save", name, force }, this.save);
  }

  /**
   * Ends the program and every process that it has started, and removes its folders.
   * @returns {Promise<Finished>}
   */
  finish() {
    this.#finished ??= this.#driver
      .ask({ op: "finish" }, this.finish)
      .then(({ status, left_broken = [] }) => ({ status, leftBroken: left_broken }))
      .finally(() => this.#driver.close());
    return this.#finished;
  }

  async [Symbol.asyncDispose]() {
    // Whoever has called `finish` has had its failure, if there was one.
    await (this.#finished?.catch(() => {}) ?? this.finish());
  }

  /**
   * @param {object} request
   * @param {Function} caller
   * @returns {Promise<void>}
   */
  async #step(request, caller) {
    await this.#driver.ask(request, caller);
  }
}
