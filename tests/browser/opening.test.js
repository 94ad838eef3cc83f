// Where the page opens a session: at its failure, or at the text that was searched for.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Project, launch, opener, pressing, shoot, texts } from "./support.js";

const browser = await launch();
after(() => browser.close());
const open = opener(browser);

const TRACE = String.raw`printf 'Traceback (most recent call last):\nKeyError: 1\n'`;
/** Each of its frames takes 2 kB, and it does `act` at the step `at`. */
const counting = (at, act) =>
  String.raw`n=0; while printf '\e[2J\e[H%01800d\nframe %d\n' $n $n; [ $n = ${at} ] && { ${act}; }; read -rs; do n=$((n + 1)); done`;

test("each kind of failure opens at its step", async (context) => {
  const kinds = [
    ["a crash that it survives", 3, 6, TRACE],
    ["one far into a long session", 701, 720, TRACE],
    ["a crash that ends it", 3, 6, `${TRACE}; exit 1`],
    ["a signal", 3, 6, "kill -SEGV $$"],
    ["a hang", 3, 6, "sleep 99", "--timeout 1"],
    ["a change", 3, 6, "echo other"],
    ["another status", 3, 6, "exit 3"],
    ["an expectation", 3, 6, "echo Error"],
    ["a crash in a later run", 3, 6, `[ -e ran ] && ${TRACE}; touch ran`, "--repeat 2"],
    ["a change in a later run", 3, 6, "[ -e ran ] && echo other; touch ran", "--repeat 2"],
  ];
  for (const [kind, at, steps, act, options] of kinds) {
    const step = act.includes("echo Error") ? '<Enter><expect not "Error">\n' : "<Enter>\n";
    const project = pressing(counting(at, ":"), step.repeat(steps));
    const page = await open(context, project.write("app.sh", counting(at, act)).report(options));
    assert.match(await page.innerText(".where"), new RegExp(`^Step ${at} of`), kind);
    assert.equal(
      await page.locator(".steps [aria-current]:is(.failed, .differs)").count(),
      1,
      kind,
    );
    await shoot(page, `opens-${kind}`);
  }
});

test("so does a crash in a session of lines", async (context) => {
  const project = new Project({
    "sessions/session.toml": 'command = ["bash", "app.sh"]',
    "sessions/a.in": "1\n2\n3\n4\n",
    "app.sh": `while read -p '> ' n; do [ $n = 2 ] && ${TRACE}; done; true`,
  });
  assert.match(await (await open(context, project.report())).innerText(".where"), /^Step 2 of 4/);
});

test("a crash has room behind any number of changes, alike or not", async (context) => {
  for (const text of ["same", "$1"]) {
    const project = new Project({
      "sessions/session.toml": 'command = ["sh", "app.sh"]',
      "sessions/zz.in": "crash\n",
      "app.sh": `read n; set -- $n; [ $n = crash ] && kill -SEGV $$; seq -f "${text} %0200g" 160`,
    });
    for (let number = 0; number < 200; number++)
      project.write(`sessions/s${number}.in`, `${text === "same" ? 0 : number}\n`);
    const page = await open(context, `${project.report()}#session=zz`);
    assert.match(await page.textContent("#left-out"), /leaves out the screens/);
    assert.match((await texts(page, ".sentence")).join(), /signal 11/);
    assert.ok(await page.locator(".transcript").count());

    await page.fill("#search", "nowhere");
    assert.match(await page.innerText("#list"), /not searched .* the screens of \d+ sessions/);
    await page.fill("#search", "signal 11");
    assert.deepEqual(await texts(page, "#list a"), ["zz"]);
  }
});

test("a search opens a session at its hit", async (context) => {
  const page = await open(
    context,
    pressing(counting(8, "echo needle"), "<Enter>\n".repeat(12)).report(),
  );
  await page.fill("#search", "Needle");
  await page.click("#list a");
  assert.match(await page.innerText(".where"), /^Step 8 of 12/);
  assert.equal(await page.locator(".unsearched").count(), 0);
});
