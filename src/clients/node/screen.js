//! A window as a test reads it: text, rows, cells, the cursor and the title.

/** @typedef {{ column: number, row: number }} Place */

/**
 * One place of a screen. Both halves of a wide character have its text.
 * @typedef {object} Cell
 * @property {string} text
 * @property {string | number | null} foreground A name such as "red", a number from 8 to 255, "#rrggbb", or null for the terminal's own.
 * @property {string | number | null} background
 * @property {boolean} bold
 * @property {boolean} dim
 * @property {boolean} italic
 * @property {boolean} underline
 * @property {boolean} blink
 * @property {boolean} reverse
 * @property {boolean} strike
 * @property {string | null} link
 */

/**
 * What an answer tells of the window.
 * @typedef {object} View
 * @property {string[]} rows
 * @property {Place | null} cursor
 * @property {string} title
 * @property {string} frame
 * @property {string} picture
 * @property {string} text
 * @property {string[]} lines
 * @property {[string, boolean][]} window
 * @property {Partial<Cell>[][]} cells
 */

/** @typedef {(request: object, caller: Function) => Promise<{ place?: Place | null }>} Ask */

/** @type {Cell} */
const BLANK = {
  text: " ",
  foreground: null,
  background: null,
  bold: false,
  dim: false,
  italic: false,
  underline: false,
  blink: false,
  reverse: false,
  strike: false,
  link: null,
};

/** What a terminal showed at one moment. Columns and rows count from 1. */
export class Screen {
  #view;
  #ask;

  /**
   * @param {View} view
   * @param {Ask} ask
   */
  constructor(view, ask) {
    this.#view = view;
    this.#ask = ask;
    /**
     * The whole frame of a golden, with its styles. It is the one field, so a snapshot has it, and
     * two screens are deeply equal if a golden could not tell them apart.
     * @readonly
     */
    this.frame = view.frame;
  }

  /** All rows, each ended by a line break, less the blank ones at the bottom. */
  get text() {
    return this.#view.text;
  }

  /** Every row of the window, with no spaces at its end. */
  get rows() {
    return [...this.#view.rows];
  }

  /** Where the cursor is, unless it is hidden. */
  get cursor() {
    return this.#view.cursor;
  }

  get title() {
    return this.#view.title;
  }

  /** The rows with their numbers, and what is highlighted, in a form that is safe to print. */
  get picture() {
    return this.#view.picture;
  }

  /**
   * Vitest and Jest would take a screen for an empty list, and so pass every `not.toContain`.
   * @returns {never}
   */
  get length() {
    throw new TypeError("a screen is neither a text nor a list: use its `text` or its `rows`");
  }

  /** @param {number} row */
  row(row) {
    return inRow(this.#view.rows, row);
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {Cell}
   */
  cell(column, row) {
    if (!Number.isInteger(column) || column < 1) {
      throw new RangeError(`there is no column ${column}: columns count from 1`);
    }
    return { ...BLANK, ...inRow(this.#view.cells, row)[column - 1] };
  }

  /**
   * Tells whether `text` stands within one line, even a line that wraps.
   * @param {string} text
   */
  contains(text) {
    return this.#view.lines.some((line) => (line + " ".repeat(text.length)).includes(text));
  }

  /**
   * Gives the place that a click on `text` would go to, where it stands first.
   * @param {string} text
   */
  async find(text) {
    const answer = await this.#ask({ op: "find", text, window: this.#view.window }, this.find);
    return answer.place ?? null;
  }

  toString() {
    return this.frame;
  }
}

/**
 * @template T
 * @param {T[]} rows
 * @param {number} row
 */
function inRow(rows, row) {
  const found = rows[row - 1];
  if (found === undefined) {
    throw new RangeError(`there is no row ${row}: the rows count from 1 to ${rows.length}`);
  }
  return found;
}
