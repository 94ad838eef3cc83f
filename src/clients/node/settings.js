//! The keys of session.toml, for type checkers. The runner itself checks their values.

/** @typedef {Record<string, string | false | null | undefined>} Variables */

/**
 * @typedef {object} Settings
 * @property {string} [cwd] The folder that the command is run in, and the root is looked for from.
 * @property {string} [root] The folder that holds sessions/.
 * @property {number} [edition]
 * @property {string} [bin]
 * @property {readonly string[]} [build]
 * @property {number} [build_timeout]
 * @property {readonly string[]} [args]
 * @property {Variables} [env]
 * @property {readonly string[]} [pass_env]
 * @property {string | false} [home]
 * @property {number} [timeout] In seconds.
 * @property {string} [prompt]
 * @property {string} [screen] Columns and rows, such as "80x24".
 * @property {boolean} [styles]
 * @property {string} [background]
 * @property {boolean | string} [clock]
 * @property {string} [pause]
 * @property {string} [key_gap]
 * @property {number} [seed]
 * @property {boolean} [sandbox]
 * @property {readonly string[]} [copy]
 * @property {readonly string[]} [files]
 * @property {Record<string, { command?: readonly string[], env?: Variables } | false>} [services]
 * @property {readonly string[]} [setup]
 * @property {boolean} [confine]
 * @property {readonly string[]} [writable]
 * @property {readonly { pattern: string, replace: string, keep_width?: boolean }[]} [filters]
 * @property {readonly string[]} [forbid]
 * @property {boolean} [expect_crash]
 * @property {number} [max_steps]
 */

export {};
