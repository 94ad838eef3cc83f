// How the HTML report draws a session's screens, and plays them.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  PHONE,
  areInView,
  boxesOf,
  launch,
  opener,
  pressing,
  shoot,
  styleOf,
  texts,
} from "./support.js";

const browser = await launch();
after(() => browser.close());
const open = opener(browser);

const CLEAR = String.raw`printf '\e[2J\e[H'`;
/** Draws its first frame and then one for each key, which is in `$key`; `$n` counts them. */
const eachKey = (draw) => `n=0; while ${CLEAR}; ${draw}; read -rsn1 key; do n=$((n + 1)); done`;

test("every character stands in its cell", async (context) => {
  const rows = ["abcdefgh", "漢字かな", "한글😀ab", "e\u0301⣿★שלוםx", "────▊▔▄█"];
  const draw = String.raw`printf '%s\e[31m│\e[m\n' ${rows.join(" ")}`;
  const page = await open(context, pressing(eachKey(draw), "").report());
  const borders = await boxesOf(page, ".window .piece[style]");
  assert.equal(borders.length, rows.length);
  for (const [index, { x, y, height }] of borders.entries()) {
    assert.ok(Math.abs(x - borders[0].x) < 0.5, rows[index]);
    assert.ok(Math.abs(y - borders[0].y - index * height) < 0.5, rows[index]);
  }
  assert.match(
    await styleOf(page, ".block", "backgroundImage"),
    /to right, rgb\(221, 226, 233\) 75%/,
  );
  await shoot(page, "cells");
});

test("the cursor shows on a reversed cell", async (context) => {
  const page = await open(
    context,
    pressing(eachKey(String.raw`printf '\e[7mName: bob\e[m\e[3D'`), "").report(),
  );
  assert.deepEqual(await texts(page, ".cursor"), ["b"]);
  const picture = () => page.locator(".window").screenshot();
  const withCursor = await picture();
  await shoot(page, "cursor");
  await page.locator(".cursor").evaluate((it) => it.classList.remove("cursor"));
  assert.notDeepEqual(await picture(), withCursor);
});

test("a difference in the last column and row is in view on both sides, in any window", async (context) => {
  for (const columns of [80, 200]) {
    const draw = String.raw`printf 'top\e[24;${columns - 1}H%s' 7`;
    const project = pressing(eachKey(draw), "", `screen = "${columns}x24"\nstyles = false`);
    const address = `${project.edit("app.sh", " 7", " 8").report()}#session=a`;
    for (const width of [1440, 1024, 768, PHONE.viewport.width]) {
      const page = await open(context, address, { viewport: { width, height: 700 } });
      assert.deepEqual(await texts(page, ".changed"), ["7", "8"]);
      await shoot(page, `far-right-${columns}-${width}`);
      assert.ok(await areInView(page, ".changed"), `${columns} columns in ${width} px`);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
  }
});

test("a long session has every step, and a longer one is cut between frames and says so", async (context) => {
  const draw = String.raw`for row in {1..23}; do printf '\e[3%dm%070d\e[m\n' $((row % 7 + 1)) $row; done; printf "step $n old"`;
  const failing = (steps) =>
    pressing(eachKey(draw), "x\n".repeat(steps)).edit("app.sh", "old", "new").report();
  const page = await open(context, `${failing(80)}#session=a&step=80`);
  assert.match(await page.innerText(".where"), /^Step 80 of 80/);
  assert.equal(await page.locator(".steps a").count(), 81);
  assert.equal(await page.locator(".left-out").count(), 0);

  const address = failing(400);
  const told = await (await open(context, address)).innerText(".left-out");
  const last = Number(/has steps 0 to (\d+) of 400\.$/.exec(told)[1]);
  const atCut = await open(context, `${address}#session=a&step=${last}`);
  assert.equal((await texts(atCut, ".window .new")).at(23).trim(), `step ${last} new`);
  const beyond = await open(context, `${address}#session=a&step=${last + 1}`);
  assert.equal(await beyond.innerText(".notice"), `The page leaves out step ${last + 1}.`);
});

test("all the keys of a long step can be read", async (context) => {
  const keys = `${"a long sentence, ".repeat(9)}<Enter>`;
  const address = pressing("read line; read line", keys).report();
  const page = await open(context, `${address}#session=a&step=1`, PHONE);
  assert.equal(await page.innerText(".where code"), keys);
  const [{ left, right }] = await boxesOf(page, ".where code");
  assert.ok(left >= 0 && right <= PHONE.viewport.width);
  await shoot(page, "long-keys");
});

test("a changed row keeps its own colours, and its marks stand outside them", async (context) => {
  const draw = String.raw`printf '\e[32;41mprice 10\e[m \e[31mleft\e[m\n'`;
  const page = await open(
    context,
    pressing(eachKey(draw), "").edit("app.sh", "price 10", "price 25").report(),
  );
  assert.deepEqual(await texts(page, ".changed"), ["10", "25"]);
  for (const side of ["old", "new"]) {
    assert.equal(
      await styleOf(page, `.row.${side}.differs`, "backgroundColor"),
      "rgba(0, 0, 0, 0)",
    );
    assert.equal(
      await styleOf(page, `.${side} .changed .piece`, "backgroundColor"),
      "rgb(179, 38, 47)",
    );
    assert.equal(await styleOf(page, `.${side} .changed`, "outlineStyle"), "solid");
  }
  await shoot(page, "own-colours");
});

test("a step that was deleted takes no number, and the sides agree on the rest", async (context) => {
  const project = pressing(eachKey('echo "got $key"'), "a\nb\nc\nd\n");
  const page = await open(context, project.write("sessions/a.keys", "a\nc\n").report());
  assert.deepEqual(await texts(page, ".steps a"), ["start", "1a", "b", "2c", "d"]);
  assert.deepEqual(await texts(page, ".steps .differs"), ["b", "d"]);
  assert.match(await page.innerText(".where"), /^A step that only the old side has/);
  assert.deepEqual(await texts(page, ".terminal.new .no-step"), ["This side has no such step."]);
  assert.match(await page.innerText("main"), /steps have changed: here the golden has `b`/);
  await shoot(page, "deleted-step");
  await page.keyboard.press("n");
  assert.deepEqual(await texts(page, ".marks .row:not(.differs)"), ["⟦stopped⟧", "⟦stopped⟧"]);

  const other = await open(
    context,
    project.write("sessions/a.keys", "a\nb\n<Space>\nd\n").report(),
  );
  assert.deepEqual(await texts(other, ".marks .differs"), ["⟦keys c⟧", "⟦keys <Space>⟧"]);
});

test("a frame has its time, its title, the place of a click, and what was left broken", async (context) => {
  const script = String.raw`printf '\e]2;Inbox\a\e[?1000h\e[?1006h\n\n  漢字 Save\n'; read -rsn1; read -rsd m; echo Saved`;
  const project = pressing(script, '<wait 90s>\nx\n<click "Save">\n', "clock = true");
  const page = await open(context, `${project.report()}#session=a&step=2`);
  assert.equal(await page.innerText(".where .time"), "program's time 91s");
  assert.deepEqual(await texts(page, ".window-title"), ["Inbox"]);
  assert.equal(await page.locator(".mouse.coming").count(), 1);
  await page.keyboard.press("ArrowRight");
  const [ring] = await boxesOf(page, ".mouse.landed");
  const [row] = await boxesOf(page, ".window .row:has(.wide) .piece");
  const cell = row.width / 11;
  assert.equal(await page.innerText(".pointed"), "mouse at column 10, row 3");
  assert.ok(Math.abs(ring.x + ring.width / 2 - row.x - 9.5 * cell) < 1);
  assert.ok(Math.abs(ring.y + ring.height / 2 - row.y - row.height / 2) < 1);
  assert.deepEqual(await texts(page, ".alarm"), ["⟦terminal left broken: mouse reporting⟧"]);
  await shoot(page, "click");

  const renamed = await open(context, project.edit("app.sh", "Inbox", "Outbox").report());
  assert.deepEqual(await texts(renamed, ".window-title .changed"), ["Inbox", "Outbox"]);
});

test("Play goes on from the step that is shown, starts again at the end, and can be paused", async (context) => {
  const project = pressing(
    eachKey('echo "frame $n"'),
    "x\nx\nx\n",
    'clock = true\npause = "100ms"',
  );
  const page = await open(context, `${project.report()}#session=a&step=1`);
  await page.evaluate(() => {
    window.seen = [];
    const frames = document.querySelector(".frames");
    new MutationObserver(() => window.seen.push(frames.querySelector(".row").textContent)).observe(
      frames,
      { childList: true },
    );
  });
  await page.click("#play");
  await page.waitForFunction(() => window.seen.length === 3);
  assert.deepEqual(await page.evaluate(() => window.seen), ["frame 1", "frame 2", "frame 3"]);
  assert.equal(await page.innerText("#play"), "Play");
  // In one turn of the page, so that no step can come between.
  const labels = await page.evaluate(() =>
    ["p", "p", "p", "ArrowRight"].map((key) => {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      return document.getElementById("play").textContent;
    }),
  );
  assert.deepEqual(labels, ["Pause", "Play", "Pause", "Play"]);
});
