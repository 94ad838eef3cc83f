// The page draws each cell in the colours that the program gave it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Project, boxesOf, launch, opener, pressing, shoot, styleOf, texts } from "./support.js";

const browser = await launch();
after(() => browser.close());
const open = opener(browser);

const [COLUMNS, ROWS, FRAMES] = [24, 6, 40];
const [INK, PAPER] = ["rgb(221, 226, 233)", "rgb(20, 23, 29)"];
const COLOURS = [
  ["2;200;30;40", "rgb(200, 30, 40)"],
  ["2;10;90;160", "rgb(10, 90, 160)"],
  ["5;99", "rgb(135, 95, 255)"],
];

function randomFrom(seed) {
  return (choices) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
}

/** Runs of cells, most of them blank. Every third frame is painted all over. */
function randomFrame(pick, number) {
  const cells = [];
  while (cells.length < COLUMNS * ROWS) {
    const papers = number % 3 ? [null, null, null, ...COLOURS] : [COLOURS[1], ...COLOURS];
    const look = {
      ink: pick([null, ...COLOURS]),
      paper: pick(papers),
      effect: pick([0, 0, 1, 2, 7]),
    };
    const letters = pick([[" "], [" "], ["a", " "], ["a", "b", '"']]);
    for (let left = pick([1, 2, 5, 11, 30]); left; left--)
      cells.push({ ...look, text: pick(letters) });
  }
  return cells.slice(0, COLUMNS * ROWS);
}

function printed({ text, ink, paper, effect }, index) {
  const start = index % COLUMNS ? "" : `\x1b[${index / COLUMNS + 1}H`;
  return `${start}\x1b[0;${effect}${ink ? `;38;${ink[0]}` : ""}${paper ? `;48;${paper[0]}` : ""}m${text}`;
}

function seen({ text, ink, paper, effect }) {
  const pair = [ink?.[1] ?? INK, paper?.[1] ?? PAPER];
  if (effect === 7) pair.reverse();
  return text === " " ? pair[1] : pair.join(" on ");
}

/** Runs in the page. Gives what is on top in the middle of each cell. */
function coloursOfCells(rows, cells) {
  const box = rows.getBoundingClientRect();
  const [columns, height] = [24, 6];
  return cells.map(({ text }, index) => {
    const x = box.x + (((index % columns) + 0.5) * box.width) / columns;
    const y = box.y + ((Math.floor(index / columns) + 0.5) * box.height) / height;
    const styles = document.elementsFromPoint(x, y).map((it) => getComputedStyle(it));
    const paper = styles.find((it) => it.backgroundColor !== "rgba(0, 0, 0, 0)").backgroundColor;
    return text === " " ? paper : `${styles[0].color} on ${paper}`;
  });
}

test("every cell of random frames has its colours, blanks included", async (context) => {
  const pick = randomFrom(7);
  const frames = Array.from({ length: FRAMES }, (_, number) => randomFrame(pick, number));
  const project = new Project({
    "sessions/session.toml": `command = ["bash", "app.sh"]\nscreen = "${COLUMNS}x${ROWS}"`,
    "sessions/a.keys": "x\n".repeat(FRAMES - 1),
    "app.sh": String.raw`printf '\e[?25l'; n=0; while cat frames/$n; read -rsn1; do n=$((n + 1)); done`,
  });
  frames.forEach((cells, number) => project.write(`frames/${number}`, cells.map(printed).join("")));
  const page = await open(context, `${project.report()}#session=a`, { colorScheme: "light" });
  for (const [number, cells] of frames.entries()) {
    const drawn = await page.locator(".rows").evaluate(coloursOfCells, cells);
    assert.deepEqual(drawn, cells.map(seen), `frame ${number}`);
    await page.keyboard.press("ArrowRight");
  }
});

test("a bar of blanks that changes its colour is a difference", async (context) => {
  const project = pressing(String.raw`read -sn1; printf '\n\e[42m     \e[m\n'; read`, "x");
  const page = await open(context, project.edit("app.sh", "42m", "41m").report());
  assert.match(await page.innerText(".where"), /^Step 1 of 1/);
  assert.deepEqual(await texts(page, ".changed"), ["     ", "     "]);
});

test("the terminal has the colours and the cursor that the program has set", async (context) => {
  const set = String.raw`printf '\e]11;#ffffff\a\e]4;0;#010203\a\e[6 q\e[30mblack\e[m'; read`;
  const project = pressing(set, "", 'screen = "80x24"\nstyles = true').write("sessions/b.in", "");
  for (const [name, surface] of [
    ["a", ".window"],
    ["b", ".transcript .row"],
  ]) {
    const page = await open(context, `${project.report()}#session=${name}`);
    assert.equal(await styleOf(page, surface, "backgroundColor"), "rgb(255, 255, 255)");
    assert.equal(await styleOf(page, ".piece:text-is('black')", "color"), "rgb(1, 2, 3)");
    if (name === "a")
      assert.match(await styleOf(page, ".cursor", "boxShadow"), /\) 2px 0px 0px 0px inset$/);
    await shoot(page, `white-${name}`);
  }
});

test("rows that have scrolled away are set apart from the window", async (context) => {
  const page = await open(context, pressing("seq 30; read", "").report());
  assert.deepEqual(await texts(page, ".scrolled"), ["1", "2", "3", "4", "5", "6", "7"]);
  assert.ok((await styleOf(page, ".scrolled", "opacity")) < 1);
  await shoot(page, "scrolled");
});

test("a box in a session of lines never wraps", async (context) => {
  const project = new Project({
    "sessions/session.toml": 'command = ["sh", "app.sh"]\nscreen = "80x24"',
    "sessions/a.in": "",
    "app.sh": `echo '┌${"─".repeat(76)}┐'; echo '│${" old".padEnd(76)}│'; echo short`,
  });
  const address = project.accepted().edit("app.sh", "old", "new").report();
  for (const width of [390, 1024]) {
    const page = await open(context, `${address}#session=a`, { viewport: { width, height: 700 } });
    const rows = await boxesOf(page, ".transcript .row.new");
    assert.ok(rows.every(({ height }) => Math.abs(height - rows.at(-1).height) < 1));
    const [box] = await boxesOf(page, ".transcript .row.new .piece");
    assert.ok(box.right <= rows[0].right);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await shoot(page, `box-${width}`);
  }
});
