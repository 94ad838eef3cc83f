// The library under node:test, on an Ink app and on small scripts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Terminal, TerminalError } from "session-runner";

const DICE = [process.execPath, `${process.env.PROGRAMS}/node/with-ink.js`];
const shell = (script) => ["bash", "-c", script];

function scratch(context) {
  const folder = mkdtempSync(join(tmpdir(), "client-"));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function waitUntilGone(path) {
  for (const deadline = Date.now() + 60_000; existsSync(path); await setTimeout(10)) {
    assert.ok(Date.now() < deadline, `${path} is still there`);
  }
}

test("an Ink app has its own time, and what is done is saved", async (context) => {
  const cwd = scratch(context);
  const app = await Terminal.start(DICE, { screen: "60x3", cwd, timeout: 120 });
  const first = app.screen;
  await app.press('r<wait "rolling">');
  assert.ok(app.screen.contains("rolling") && first.contains("ready"));
  assert.notDeepEqual(app.screen, first);
  await app.waitForNot("rolling");
  await app.wait(60_000);
  assert.match(app.screen.row(1), /^61\d tenths, rolled \d+ at 2000-01-01T00:00:01/);
  assert.equal(app.screen.cell(1, 1).foreground, "green");
  await app.typeText("q");
  await app.save("rolls");
  assert.deepEqual(await app.finish(), { status: 0, leftBroken: [] });
  assert.ok(!existsSync(app.home));
  assert.match(readFileSync(`${cwd}/sessions/rolls.keys`, "utf8"), /<wait 60s>\nq\n$/);
});

test("a screen has rows, cells, the cursor and the title", async () => {
  const script = String.raw`printf '\e]0;top\a\e[1m漢\e[m wraps here\n> '; read`;
  const app = await Terminal.start(shell(script), { screen: "10x4" });
  const { screen } = app;
  assert.deepEqual(screen.rows, ["漢 wraps h", "ere", ">", ""]);
  assert.deepEqual([screen.title, screen.cursor], ["top", { column: 3, row: 3 }]);
  assert.ok(screen.contains("wraps here") && screen.contains("> ") && !screen.contains("ere>"));
  assert.ok(screen.cell(2, 1).bold && screen.cell(9, 4).text === " ");
  assert.deepEqual(await screen.find("wraps"), { column: 6, row: 1 });
  assert.throws(() => screen.row(0), /count from 1 to 4/);
  assert.match(`${screen}`, /⟦row 1: bold "漢"⟧/);
  assert.equal((await app.finish()).status, null);
  await assert.rejects(app.press("x"), /has been finished/);
});

test("every other call reaches the program, in the order in which it was made", async () => {
  const script = String.raw`printf '\e[?1000h\e[?1006hSave\n'; trap 'echo asked' USR1; while :; do read; done`;
  const services = { db: { command: ["sleep", "inf"] } };
  const app = await Terminal.start(shell(script), { sandbox: true, services });
  await Promise.all([app.paste("a"), app.burst("b"), app.click("Save"), app.clickAt(9, 9)]);
  assert.match(app.screen.row(2), /^ab.*;3;1M.*;9;9m$/);
  await Promise.all([app.run("touch made"), app.signal("USR1"), app.press("<Enter>"), app.look()]);
  await Promise.all([app.waitFor("asked"), app.waitForMatch("a.k"), app.expectMatch("Save")]);
  await assert.rejects(app.expectNoMatch("Save"), { code: "unmet" });
  assert.ok(existsSync(`${app.sandbox}/made`));
  assert.throws(() => app.port("db"), /no such port/);
  await Promise.all([app.signalService("KILL", "db"), app.hangup()]);
  assert.equal((await app.finish()).status, 129);
});

test("an error shows the screen, at the line of the test", async () => {
  const app = await Terminal.start(shell("echo Name; read; kill -SEGV $$"));
  const error = await app.press("<Enter>").catch((error) => error);
  assert.ok(error instanceof TerminalError && error.code === "crashed");
  assert.match(error.stack, /signal 11\n.*\nthe screen:\n1│Name\n.*\n +at .*terminal.test.js:/);
  await app.finish();
  await assert.rejects(Terminal.start(["cat"], { scren: "9x9" }), /did you mean `screen`/);
  await assert.rejects(Terminal.start(["cat"], { cwd: "/nowhere" }), /cannot start .* \/nowhere/);
});

test("a killed driver is an error", async () => {
  const app = await Terminal.start(shell("cut -d' ' -f4 /proc/$PPID/stat; read"));
  process.kill(Number(app.screen.row(1)), "SIGKILL");
  await assert.rejects(app.press("x"), /without an answer/);
  await waitUntilGone(app.home);
});

test("a script that never finishes its terminal ends, and leaves nothing", async () => {
  const script = `
    import { Terminal } from "session-runner";
    const app = await Terminal.start(["sh", "-c", "echo $$; read x"]);
    console.log(app.home, app.screen.row(1));`;
  const ran = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    timeout: 60_000,
  });
  assert.equal(ran.status, 0);
  const [home, program] = String(ran.stdout).trim().split(" ");
  await Promise.all([waitUntilGone(home), waitUntilGone(`/proc/${program}/cwd`)]);
});
