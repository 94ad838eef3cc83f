// Scratch projects, their reports, and a Chromium to open those in.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), "report-"));
process.on("exit", () => fs.rmSync(SCRATCH, { recursive: true }));

export function launch() {
  const found = () => execFileSync("sh", ["-c", "command -v chromium || command -v google-chrome"]);
  const executablePath = process.env.CHROMIUM ?? found().toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-background-networking"] });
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

  copy(from, to) {
    fs.cpSync(path.join(CHECKOUT, from), this.path(to), { recursive: true });
    return this;
  }

  edit(name, from, to) {
    const text = fs.readFileSync(this.path(name), "utf8");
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
