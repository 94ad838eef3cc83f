// A session's SVG has each character in its cell and moves by itself, and `diff` has a page.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, opener, pressing, shoot, texts } from "./support.js";

const browser = await launch();
after(() => browser.close());
const open = opener(browser);

const [LEFT, TOP, WIDTH, HEIGHT] = [12, 40, 9, 18];

/** Runs in a page. Gives the picture's pixels at some points, as a README's `<img>` would show them. */
async function pixelsAt([svg, points]) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", {
    willReadFrequently: true,
  });
  pen.drawImage(image, 0, 0);
  return points.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)].join(" "));
}

test("colours and box lines are in their cells, after wide characters too", async (context) => {
  const rows = String.raw`漢字\e[48;2;1;2;3m \e[m😀\e[48;5;99m \e[m\n\e[38;2;200;0;0m│█\n│\e[m`;
  const project = pressing(`printf '${rows}'; read`, "");
  project.shell("session-runner show a --format svg --out a.svg");
  const middle = (column, row) => [LEFT + column * WIDTH + 4, TOP + row * HEIGHT + 9];
  const line = Array.from({ length: 2 * HEIGHT }, (_, y) => [LEFT + 4, TOP + HEIGHT + y]);
  const page = await open(context, "data:text/html,");
  const points = [middle(4, 0), middle(7, 0), middle(8, 0), middle(1, 1), ...line];
  assert.deepEqual(await page.evaluate(pixelsAt, [project.read("a.svg"), points]), [
    ...["1 2 3", "135 95 255", "20 23 29", "200 0 0"],
    ...line.map(() => "200 0 0"),
  ]);
});

test("each step is in view for its own time", async (context) => {
  const project = pressing("while read -sn1; do :; done", "a\nb<wait 2s>\nc", "clock = true");
  project.shell("session-runner show a --format svg --out a.svg");
  const page = await open(context, pathToFileURL(project.path("a.svg")).href);
  const keysAt = (time) => {
    const [animation] = document.getAnimations();
    animation.pause();
    animation.currentTime = time;
    const { bottom } = document.documentElement.getBoundingClientRect();
    const isInView = (it) =>
      it.getBoundingClientRect().top > 0 && it.getBoundingClientRect().top < bottom;
    return [...document.querySelectorAll(".keys")].filter(isInView).map((it) => it.textContent);
  };
  const seen = [];
  for (const time of [900, 1100, 2900, 3100, 4100, 6900, 7100])
    seen.push((await page.evaluate(keysAt, time)).join());
  assert.deepEqual(seen, ["", "a", "a", "b<wait 2s>", "c", "c", ""]);
});

test("the page of `diff` shows both versions, and a removed golden", async (context) => {
  const project = pressing("echo one; read -sn1; echo old; read", "x");
  project.write("sessions/b.in", "").accepted();
  project.shell("git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a");
  project.shell("rm sessions/b.in snapshots/b.snap");
  project.edit("app.sh", "old", "new").accepted();
  assert.equal(project.shell("session-runner diff --format html --out diff.html"), 1);
  const page = await open(context, pathToFileURL(project.path("diff.html")).href);
  assert.equal(await page.innerText("h1"), "2 goldens differ");
  assert.match(await page.innerText(".where"), /^Step 1 of 1/);
  assert.deepEqual(await texts(page, ".changed"), ["old", "new"]);
  assert.deepEqual(await texts(page, ".caption"), ["snapshots/a.snap at HEAD", "snapshots/a.snap"]);
  await shoot(page, "diff");
  await page.keyboard.press("j");
  assert.deepEqual(await texts(page, ".title .badge, .caption"), ["removed", "snapshots/b.snap"]);
  assert.equal(await page.locator(".accept, .controls:visible").count(), 0);
});
