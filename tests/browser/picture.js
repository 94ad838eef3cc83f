// Makes the README's picture: the example wizard is given another default licence, and is checked.
import path from "node:path";
import { CHECKOUT, Project, launch } from "./support.js";

process.env.CARGO_TARGET_DIR = path.join(CHECKOUT, "target/picture");
const project = new Project({
  "Cargo.toml": `[package]
name = "wizard"
edition = "2024"
[dependencies]
dialoguer = { version = "0.12", default-features = false }
`,
});
project.copy("Cargo.lock", "Cargo.lock").copy("examples/wizard/wizard.rs", "src/main.rs");
project.copy("examples/wizard/sessions", "sessions").copy("examples/wizard/snapshots", "snapshots");
project.write("sessions/session.toml", 'bin = "wizard"\n');
if (project.shell("session-runner") !== 0)
  throw new Error("the wizard should pass before the change");
project.edit("src/main.rs", ".default(0)", ".default(1)");

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 940, height: 420 }, deviceScaleFactor: 2 });
await page.goto(`${project.report()}#session=create`);
await page.screenshot({ path: path.join(CHECKOUT, "docs/failure.png") });
await browser.close();
