// The library and its types under Vitest, on an Ink app.
import { existsSync } from "node:fs";

import { type Cell, type Settings, Terminal } from "session-runner";
import { expect, test } from "vitest";

const DICE = [process.execPath, `${process.env.PROGRAMS}/node/with-ink.js`];
const SETTINGS: Settings = { screen: "40x3", timeout: 120 };

test("a screen suits a snapshot", { timeout: 120_000 }, async () => {
  await using app = await Terminal.start(DICE, SETTINGS);
  await app.press('r<wait "rolling">');
  const cell: Cell = app.screen.cell(1, 1);
  expect(cell.foreground).toBe("green");
  expect(app.screen.text).toMatch(/^\d+ tenths, rolling\n$/);
  expect(() => expect(app.screen).not.toContain("rolling")).toThrow(/use its `text`/);
  expect(app.screen).toEqual(app.screen);
  await app.waitFor("20 tenths");
  expect(`${app.screen}`.replace(/, rolled[^]*/, "")).toMatchInlineSnapshot(`"20 tenths"`);
});

test("`await using` ends the program when a test throws", async () => {
  let home = "";
  const failing = async () => {
    await using app = await Terminal.start(["cat"]);
    home = app.home;
    await app.click("Save");
  };
  await expect(failing).rejects.toThrow(/mouse reporting/);
  expect(home).not.toBe("");
  expect(existsSync(home)).toBe(false);
});

test("a wrong setting is an error of types too", async () => {
  // @ts-expect-error A screen is a text.
  await expect(Terminal.start(["cat"], { screen: 80 })).rejects.toThrow(/`screen` must be/);
});
