// The HTML report as a whole: its list, its messages and commands, its keys and its addresses.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import {
  CHECKOUT,
  IS_FIREFOX,
  PHONE,
  Project,
  areInView,
  launch,
  maze,
  opener,
  shoot,
  styleOf,
  texts,
} from "./support.js";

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

const open = opener(browser);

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
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"])
    await page.keyboard.press(key);
  const second = fs.readFileSync(project.path("sessions/basic.in"), "utf8").split("\n")[1];
  assert.deepEqual(await texts(page, ".current .typed"), [second]);
  assert.ok(page.url().endsWith("#session=basic&step=2&search=basic"));
  const linked = await open(context, page.url());
  assert.deepEqual(await texts(linked, ".current .typed"), [second]);
  await shoot(linked, "passing");
  await linked.fill("#search", "");
  await linked.keyboard.press("Escape");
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
  assert.equal(await styleOf(page, ".new .changed .piece", "backgroundColor"), "rgb(28, 67, 168)");
  assert.equal(
    await styleOf(page, ".old .changed .piece", "backgroundColor"),
    "rgb(221, 226, 233)",
  );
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

test("a broken session opens at its end and has nothing to accept, and an orphan can be removed", async (context) => {
  const script = "printf 'Name: '; read a; seq 100; printf 'Age: '; read b; echo Oops; kill -9 $$";
  const project = new Project({
    "sessions/session.toml": `command = ["sh", "-c", "${script}"]`,
    "sessions/crash.in": "bob\n7\n",
    "snapshots/gone.snap": "---\nsource: sessions/gone.in\n---\nx\n",
  });
  const page = await open(context, project.report());
  assert.deepEqual(await texts(page, "#list h2"), ["broken · 1", "orphaned · 1"]);
  assert.match(await page.textContent("main"), /killed by signal 9/);
  assert.deepEqual(await texts(page, ".current .row"), ["Age: 7", "Oops"]);
  assert.ok((await page.getByText("Oops").first().boundingBox()).y < 700);
  assert.equal(await page.locator(".accept").count(), 0);
  await shoot(page, "broken");
  await page.keyboard.press("j");
  assert.equal(project.shell(await page.textContent(".accept code")), 0);
  assert.ok(!fs.existsSync(project.path("snapshots/gone.snap")));
});

test(
  "light and dark differ",
  { skip: IS_FIREFOX && "its theme cannot be set" },
  async (context) => {
    const address = menu().edit("menu.sh", "Colour", "Color").report();
    const [light, dark] = await Promise.all(
      ["light", "dark"].map((colorScheme) => open(context, address, { colorScheme })),
    );
    assert.notEqual(
      await styleOf(light, "body", "backgroundColor"),
      await styleOf(dark, "body", "backgroundColor"),
    );
  },
);

test("without scripts the failures can still be read", async (context) => {
  const address = menu().edit("menu.sh", "Colour", "Color").report();
  // Firefox ignores the page's option, and needs the preference.
  const strict = await launch({ "javascript.enabled": false });
  const still = await opener(strict)(context, address, { javaScriptEnabled: false });
  context.after(() => strict.close());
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
  assert.deepEqual(await texts(page, ".row"), [line, line]);
  assert.equal(await styleOf(page, ".pair:last-child span", "color"), "rgb(86, 194, 113)");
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

test("the command works in the root of another copy, wherever the report was made", async (context) => {
  const RUNNER = `${CHECKOUT}target/debug/session-runner`;
  const renamed = (project) => {
    fs.renameSync(project.path("sessions/pick.keys"), project.path("sessions/choose.keys"));
    return project;
  };
  const changed = (project) => project.edit("menu.sh", "Colour", "Color");
  for (const change of [changed, renamed]) {
    for (const start of [
      `cd sessions && CI=1 ${RUNNER}`,
      `r=$PWD && cd / && session-runner --root $r`,
    ]) {
      const project = change(menu());
      project.shell(`${start} --format html --out ${project.path("report.html")}`);
      const command = await (
        await open(context, `file://${project.path("report.html")}`)
      ).textContent(".accept code");
      const copy = new Project();
      fs.cpSync(project.folder, copy.folder, { recursive: true });
      assert.doesNotMatch(command, /(^| )\/|\.\./);
      assert.equal(copy.shell(`export CI=1; ${command}`), 0, command);
      assert.equal(copy.shell("session-runner"), 0, command);
    }
  }
});

test("a failure that has no room for its screen still has its command", async (context) => {
  const project = new Project({
    "sessions/session.toml": 'command = ["seq", "-f", "%0100g", "160"]',
  });
  for (let number = 100; number < 500; number++) project.write(`sessions/s${number}.in`, "");
  const page = await open(context, `${project.report()}#session=s499`);
  await page.waitForSelector("text=no room for this screen");
  assert.equal(project.shell(await page.textContent(".accept code")), 0);
  assert.equal(project.shell("session-runner s499"), 0);
});

test("the list is narrowed to one verdict, and a search puts the name that was typed first", async (context) => {
  const project = new Project({
    "sessions/session.toml": `command = ["sh", "-c", 'read a; echo $a; [ $a != die ] || kill -9 $$']`,
  });
  for (const name of ["a-login", "deep/login", "login-twice", "login", "shows-it"])
    project.write(`sessions/${name}.in`, "login\n");
  project.accepted().write("sessions/a-login.in", "die\n").write("sessions/crash.in", "die\n");
  const page = await open(context, project.report());
  await page.fill("#search", "Login");
  assert.deepEqual(await texts(page, "#list a"), [
    "login",
    "deep/login",
    "login-twice",
    "a-login",
    "shows-it",
  ]);
  await shoot(page, "search");
  await page.click("text=2 broken");
  assert.deepEqual(await texts(page, "#list a"), ["a-login"]);
  await page.fill("#search", "");
  assert.deepEqual(await texts(await open(context, page.url()), "#list a"), ["a-login", "crash"]);
  await page.click("text=2 broken");
  assert.equal(await page.locator("#list a").count(), 6);
});

test("a link to a session or a step that is gone says so", async (context) => {
  const address = menu().report();
  const page = await open(context, `${address}#session=gone&step=1`);
  assert.match(await page.innerText("main"), /^This report has no session named gone\./);
  assert.equal(await page.locator("main h2, #list [aria-current]").count(), 0);
  const other = await open(context, `${address}#session=pick&step=9`);
  assert.equal(await other.innerText(".notice"), "This session has no step 9.");
  await other.keyboard.press("ArrowRight");
  assert.ok(await other.locator(".notice").isHidden());
});

test("arguments are shown, and a message is as the command line prints it", async (context) => {
  const project = new Project({
    "sessions/session.toml": `command = ["sh", "-c", 'read -r a; kill -9 $$']\nargs = ["--hard", "two words"]`,
    "sessions/a.in": "run `ls` now`\n",
  });
  const page = await open(context, project.report());
  assert.match(await page.innerText(".program"), /with the arguments --hard 'two words'$/);
  assert.ok(
    (await texts(page, ".sentence")).includes("this happened after typing `run `ls` now``"),
  );
});

test("Back passes over steps and undoes the rest, and Tab stops once in the list", async (context) => {
  const page = await open(context, maze().report());
  const [first, second, third] = await texts(page, "#list a");
  const shows = (name) => page.waitForSelector(`main h2:text-is('${name}')`);
  const back = () => page.evaluate(() => history.back());
  await page.focus("#search");
  for (const key of ["Tab", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await shows(third);
  assert.deepEqual(await texts(page, ":focus"), [third]);
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("main :focus").count(), 1);
  await page.locator(".steps a").nth(1).click();
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.locator(".steps [aria-current]:focus").count(), 1);
  await back();
  await shows(second);
  await back();
  await shows(first);
  await page.evaluate(() => history.go(2));
  await shows(third);
  assert.match(await page.innerText(".where"), /^Step 2 of/);

  const phone = await open(context, page.url().split("#")[0], PHONE);
  await phone.locator("#list a").last().click();
  await phone.waitForSelector("main h2");
  assert.ok(await areInView(phone, "main h2"));
  await phone.evaluate(() => history.back());
  await phone.waitForSelector("#list");
  assert.ok(await areInView(phone, "#list section:last-child li:last-child"));
});
