// Two questions and a spinner, with clack.

import { setTimeout } from "node:timers/promises";
import { confirm, intro, outro, select, spinner, text } from "@clack/prompts";

intro("Order");
const name = await text({ message: "Name?", placeholder: "ann" });
const options = ["apple", "banana", "cherry"].map((value) => ({ value }));
const fruit = await select({ message: "Fruit?", options });
const progress = spinner();
progress.start("Picking");
await setTimeout(400);
progress.stop("Picked");
const isSure = await confirm({ message: "Sure?" });
outro(`${name} takes ${fruit}: ${isSure}`);
