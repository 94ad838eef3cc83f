// The HTML report in headless Chromium. With SCREENSHOTS set to a folder, it also saves pictures there.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { Project, launch } from "./support.js";

const PHONE = { viewport: { width: 375, height: 700 } };
const MENU = String.raw`stty raw -echo; at=1
while printf '\033[2J\033[H\033[1mColour:\033[0m\r\n'; do
  n=0; for it in red green blue; do
    n=$((n + 1))
    if [ $n = $at ]; then printf '\033[7m> %s\033[0m\r\n' $it; else printf '  %s\r\n' $it; fi
  done
  [ "$(dd bs=1 count=1 2>/dev/null)" = j ] || exit
  at=$((at + 1))
done`;

const browser = await launch();
after(() => browser.close());

/** A page that fails the test on any error, and on any request but that for itself. */
async function open(context, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

async function shoot(page, name) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const styleOf = (page, selector, name) =>
  page
    .locator(selector)
    .first()
    .evaluate((it, name) => getComputedStyle(it)[name], name);
const maze = () => new Project().copy("sessions", "sessions").copy("snapshots", "snapshots");
const menu = () =>
  new Project({
    "menu.sh": MENU,
    "sessions/session.toml": 'command = ["sh", "menu.sh"]',
    "sessions/pick.keys": "j\nj\n",
  }).accepted();

test("a passing corpus is searched, linked to and stepped through by keyboard", async (context) => {
  const project = maze();
  const page = await open(context, project.report());
  assert.equal(await page.textContent("h1"), "All sessions pass");
  await page.keyboard.press("/");
  await page.keyboard.type("takes 16 moves");
  assert.ok((await texts(page, "#list a")).includes("basic"));
  assert.ok(!(await texts(page, "#list a")).includes("bad-input"));
  await page.fill("#search", "basic");
  await page.keyboard.press("Enter");
  await page.waitForSelector("h2:text-is('basic')");
  for (const key of ["ArrowRight", "ArrowDown", "ArrowRight", "ArrowLeft"])
    await page.keyboard.press(key);
  const second = fs.readFileSync(project.path("sessions/basic.in"), "utf8").split("\n")[1];
  assert.deepEqual(await texts(page, ".current .typed"), [second]);
  assert.ok(page.url().endsWith("#session=basic&step=2"));
  const linked = await open(context, page.url());
  assert.deepEqual(await texts(linked, ".current .typed"), [second]);
  await shoot(linked, "passing");
  await linked.keyboard.press("k");
  await linked.waitForSelector("h2:text-is('bad-input')");
});

test("a changed line opens in sight, with its characters marked and a command that accepts it", async (context) => {
  const project = maze().edit("snapshots/basic.snap", "goal in 18 moves", "goal in 17 moves");
  const page = await open(context, project.report());
  assert.equal((await texts(page, "#list a"))[0], "basic");
  assert.deepEqual(await texts(page, ".current .changed"), ["7", "8"]);
  const [old, now] = await Promise.all(
    ["old", "new"].map((side) => page.locator(`.${side} .changed`).boundingBox()),
  );
  assert.ok(old.y === now.y && old.x < now.x && old.y > 0 && old.y < 650);
  await shoot(page, "changed-line");
  await shoot(await open(context, page.url(), { colorScheme: "dark" }), "changed-line-dark");

  const phone = await open(context, page.url(), PHONE);
  await shoot(phone, "phone-list");
  await phone.click("#list a");
  await phone.waitForSelector("main");
  const marked = await phone.locator(".new .changed").boundingBox();
  assert.ok(marked.y > 0 && marked.y < 700);
  assert.ok(await phone.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await shoot(phone, "phone-changed");

  assert.equal(project.shell(await page.textContent(".accept code")), 0);
  assert.equal(project.shell("session-runner"), 0);
});

test("a changed highlight is drawn in both colours, frame by frame", async (context) => {
  const page = await open(context, menu().edit("menu.sh", "[7m", "[97;44m").report());
  assert.deepEqual(await texts(page, ".changed"), ["> red", "> red"]);
  assert.equal(await styleOf(page, ".new .changed", "backgroundColor"), "rgb(28, 67, 168)");
  assert.equal(await styleOf(page, ".old .changed", "backgroundColor"), "rgb(221, 226, 233)");
  assert.equal(await styleOf(page, ".bold", "fontWeight"), "700");
  await page.keyboard.press("n");
  assert.deepEqual(await texts(page, ".new .changed"), ["> green"]);
  await shoot(page, "changed-highlight");
  await shoot(await open(context, page.url(), PHONE), "phone-highlight");
});

test("a failure opens at a frame in which only the colour of the whole screen differs", async (context) => {
  const project = new Project({
    "paint.sh": String.raw`read x; printf '\033[37;44m\033[2J\033[HHello'; read x`,
    "sessions/session.toml": 'command = ["sh", "paint.sh"]',
    "sessions/paint.keys": "<Enter>\n",
  }).accepted();
  const page = await open(context, project.edit("paint.sh", ";44m", ";41m").report());
  assert.deepEqual(await texts(page, ".steps .differs[aria-current]"), ["1<Enter>"]);
});

test("a broken session opens at its end, and has nothing to accept", async (context) => {
  const script = "printf 'Name: '; read a; seq 100; printf 'Age: '; read b; echo Oops; kill -9 $$";
  const project = new Project({
    "sessions/session.toml": `command = ["sh", "-c", "${script}"]`,
    "sessions/crash.in": "bob\n7\n",
    "snapshots/gone.snap": "---\nsource: sessions/gone.in\n---\nx\n",
  });
  const page = await open(context, project.report());
  assert.deepEqual(await texts(page, "#list h2"), ["broken · 1", "orphaned · 1"]);
  assert.match(await page.textContent("main"), /killed by signal 9/);
  assert.deepEqual(await texts(page, ".current .cell"), ["Age: 7", "Oops"]);
  assert.ok((await page.getByText("Oops").first().boundingBox()).y < 700);
  assert.equal(await page.locator(".accept").count(), 0);
  await shoot(page, "broken");
});

test("light and dark differ, and without scripts the failures can still be read", async (context) => {
  const address = menu().edit("menu.sh", "Colour", "Color").report();
  const [light, dark] = await Promise.all(
    ["light", "dark"].map((colorScheme) => open(context, address, { colorScheme })),
  );
  assert.notEqual(
    await styleOf(light, "body", "backgroundColor"),
    await styleOf(dark, "body", "backgroundColor"),
  );
  const still = await open(context, address, { javaScriptEnabled: false });
  assert.match(await still.innerText("body"), /changed: pick[^]*\+Color:/);
});

test("what a program prints and what a file is called stay text", async (context) => {
  const name = `<img src=x onerror=alert(1)> "a'&b#c%41`;
  const line = "</script><!--<script>alert(1)</script>&amp;{{ 1 }}";
  const project = new Project({
    "sessions/session.toml": `command = ["sh", "-c", 'read -r a; printf "\\033[32m%s\\033[0m\\n" "$a"', "</title><b>"]`,
    [`sessions/${name}.in`]: `${line}\n`,
  });
  const page = await open(context, project.report());
  await page.click("#list a");
  assert.equal(await page.textContent("main h2"), name);
  assert.deepEqual(await texts(page, ".cell"), [line, line]);
  assert.equal(await styleOf(page, ".row:last-child span", "color"), "rgb(86, 194, 113)");
  assert.equal(await page.locator("img, b").count(), 0);
  assert.equal(project.shell(await page.textContent(".accept code")), 0);
  assert.equal(project.shell("session-runner"), 0);
});

test("a set-up error is shown", async (context) => {
  const page = await open(
    context,
    new Project({ "sessions/a.in": "", "sessions/session.toml": "<b> = 1" }).report(),
  );
  assert.match(await page.innerText("body"), /did not finish[^]*session\.toml:1/);
});

test("10,000 sessions make a bounded page that counts what it leaves out", async (context) => {
  const project = new Project({ "sessions/session.toml": 'program = "maze"' });
  for (let seed = 0; seed < 10_000; seed++)
    project.write(`sessions/s${seed}.in`, `1\n5\n9\n${seed}\n3\n6\n`);
  project.accepted().write("sessions/s9999.in", "6\n");
  const address = project.report();
  const size = fs.statSync(project.path("report.html")).size;
  assert.ok(size < 16_000_000);
  const page = await open(context, address);
  const opened = await page.evaluate(() => performance.now());
  context.diagnostic(`${size} bytes, open after ${Math.round(opened)} ms`);
  assert.deepEqual(await texts(page, "#list h2"), ["changed · 1", "passed · 9,999"]);
  assert.ok(await page.locator(".differs").count());
  assert.match(await page.textContent("#left-out"), /leaves out the screens of [\d,]+ sessions/);
  await page.fill("#search", "s9998");
  await page.click("#list a");
  await page.waitForSelector("text=no room for this screen");
});
