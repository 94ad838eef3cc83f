// Makes the README's picture: a Textual form is made to name the wrong folder, and is checked.
import path from "node:path";
import { CHECKOUT, Project, launch } from "./support.js";

const project = new Project({
  "sessions/session.toml": `command = ["python3", "form.py"]
edition = 2
screen = "60x12"
clock = true
`,
  "sessions/move.keys": `<click 5,2>milk
<wheel-down "folder 2"*3>
<click "folder 8">
`,
});
project.copy("tests/programs/python/form_with_textual.py", "form.py").accepted();
project.edit("form.py", "{event.option.prompt}", "folder {event.option_index}");

const browser = await launch();
const page = await browser.newPage({
  viewport: { width: 1140, height: 515 },
  deviceScaleFactor: 2,
});
await page.goto(`${project.report()}#session=move`);
await page.screenshot({ path: path.join(CHECKOUT, "docs/failure.png") });
await browser.close();
