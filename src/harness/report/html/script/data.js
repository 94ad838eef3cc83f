//! The sessions as the runner has written them. The Rust types say what each field means.

/** @typedef {"old" | "new"} Side */
/** @typedef {[text: string, words: string]} Piece */
/** @typedef {string | Piece[]} Cell */
/** @typedef {{old: Cell | null, new: Cell | null, changed: boolean}} Pair */
/** @typedef {{colours: Record<string, string>, cursor: string}} Look */
/**
 * @typedef {object} PageFrame
 * @property {[columns: number, rows: number]} size
 * @property {number[]} scrolled
 * @property {Side | null} only
 * @property {(string | null)[]} bases
 * @property {string[]} titles
 * @property {Look[]} [looks]
 * @property {[column: number, row: number][]} mouse
 * @property {number[]} marks
 */
/**
 * @typedef {object} Step
 * @property {number} number
 * @property {string | null} typed
 * @property {number[]} rows
 * @property {boolean} [differs]
 * @property {boolean} [has_failed]
 * @property {[millis: number, words: string]} [time]
 * @property {PageFrame} [frame]
 */
/**
 * @typedef {object} Walkthrough
 * @property {boolean} has_two_sides
 * @property {boolean} is_cut_short
 * @property {boolean} has_screen
 * @property {Look[]} [looks]
 * @property {number} last_number
 * @property {Step[]} steps
 * @property {(Cell | Pair)[]} rows
 * @property {Record<string, string[][]>} colours
 * @property {string | null} left_out
 */
/**
 * @typedef {object} Details
 * @property {string} place
 * @property {string | null} program
 * @property {string[]} sentences
 * @property {string | null} remedy
 * @property {string[]} warnings
 * @property {[string, string] | null} sides
 * @property {string} [stored]
 * @property {string | null} report
 * @property {Walkthrough | null} screen
 */
/** @typedef {{name: string, verdict: string, command?: string, details: Details | null, searchText?: string}} Session */

const VERDICTS = [
  "broken",
  "flaky",
  "changed",
  "new",
  "removed",
  "renamed",
  "orphaned",
  "updated",
  "skipped",
  "passed",
];

/** @type {{wide: number[][], zero: number[][], blocks: string[][], sessions: Session[], undetailed: number, unlisted: number}} */
const data = JSON.parse(byId("data").textContent ?? "");
const sessions = VERDICTS.flatMap((verdict) =>
  data.sessions.filter((it) => it.verdict === verdict),
);

/** @param {Cell | Pair} row @returns {Pair} */
function asPair(row) {
  return typeof row === "string" || Array.isArray(row)
    ? { old: row, new: row, changed: false }
    : row;
}

/** @param {Walkthrough} screen @param {number[]} numbers */
function pairsOf(screen, numbers) {
  return numbers.map((number) => asPair(screen.rows[number]));
}

/** @param {Cell | null} cell @returns {Piece[]} */
function piecesOf(cell) {
  return typeof cell === "string" ? [[cell, ""]] : (cell ?? []);
}

/** @param {Cell | null} cell */
function textOf(cell) {
  return piecesOf(cell)
    .map(([text]) => text)
    .join("");
}

/** @param {Session | undefined} session */
function stepsOf(session) {
  return session?.details?.screen?.steps ?? [];
}

/** The name of a step in an address. One that only the golden has takes no number from the run. @param {Step} step @param {number} index */
function idOf(step, index) {
  return step.frame?.only === "old" ? `golden-${index}` : String(step.number);
}
