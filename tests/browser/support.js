// Scratch projects, their reports, and a browser to open those in: Chromium, or Firefox if BROWSER_TO_TEST says so.
import { execFileSync, spawnSync } from "node:child_process";
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), "report-"));
process.on("exit", () => fs.rmSync(SCRATCH, { recursive: true }));

export const PHONE = { viewport: { width: 375, height: 700 } };
export const IS_FIREFOX = process.env.BROWSER_TO_TEST === "firefox";

function firstOnPath(...names) {
  const search = names.map((name) => `command -v ${name}`).join(" || ");
  return execFileSync("sh", ["-c", search]).toString().trim();
}

export function launch(firefoxUserPrefs = {}) {
  if (IS_FIREFOX) {
    // This channel drives a stock Firefox. Later versions of Playwright send a command that its ESR lacks.
    const executablePath = process.env.FIREFOX ?? firstOnPath("firefox", "firefox-esr");
    return firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs });
  }
  const executablePath = process.env.CHROMIUM ?? firstOnPath("chromium", "google-chrome");
  return chromium.launch({ executablePath, args: ["--disable-background-networking"] });
}

/** Gives a function that opens a page, which fails the test on any error and on any request but that for itself. */
export function opener(browser) {
  return async (context, address, options = {}) => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, ...options });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on(
      "request",
      (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()),
    );
    context.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(address);
    return page;
  };
}

/** With SCREENSHOTS set to a folder, it saves a picture there. */
export async function shoot(page, name) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const styleOf = (page, selector, name) =>
  page
    .locator(selector)
    .first()
    .evaluate((it, name) => getComputedStyle(it)[name], name);
export const boxesOf = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));

/** Whether there are such elements, and the middle of each is on top and in the window. */
export const areInView = (page, selector) =>
  page.locator(selector).evaluateAll((all) => {
    const isSeen = (it) => {
      const { x, y, width, height } = it.getBoundingClientRect();
      return it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };
    return all.length > 0 && all.every(isSeen);
  });

export const maze = () => new Project().copy("sessions", "sessions").copy("snapshots", "snapshots");

/** The session `a` of a bash script, with its golden. */
export function pressing(script, keys, settings = "") {
  const config = `command = ["bash", "app.sh"]\nedition = 2\n${settings}`;
  return new Project({
    "app.sh": script,
    "sessions/session.toml": config,
    "sessions/a.keys": keys,
  }).accepted();
}

export class Project {
  folder = fs.mkdtempSync(path.join(SCRATCH, "project-"));

  constructor(files = {}) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  path(name) {
    return path.join(this.folder, name);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
    return this;
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  copy(from, to) {
    fs.cpSync(path.join(CHECKOUT, from), this.path(to), { recursive: true });
    return this;
  }

  edit(name, from, to) {
    const text = this.read(name);
    if (!text.includes(from)) throw new Error(`${name} lacks ${from}`);
    return this.write(name, text.replaceAll(from, to));
  }

  /** Runs a shell command here, with the runner on PATH, and gives its status. */
  shell(command) {
    const PATH = `${path.join(CHECKOUT, "target/debug")}:${process.env.PATH}`;
    const env = { ...process.env, PATH, CI: "", INSTA_UPDATE: "", CARGO_MANIFEST_DIR: undefined };
    return spawnSync("sh", ["-c", command], { cwd: this.folder, env }).status;
  }

  accepted() {
    if (this.shell("INSTA_UPDATE=always session-runner") !== 0) throw new Error("a session broke");
    return this;
  }

  /** The address of a fresh report. */
  report(options = "") {
    this.shell(`session-runner --format html --out report.html ${options}`);
    return pathToFileURL(this.path("report.html")).href;
  }
}
