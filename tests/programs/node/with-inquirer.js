// Four questions, with inquirer.

import { checkbox, confirm, input, select } from "@inquirer/prompts";

const name = await input({ message: "Name?", default: "ann" });
const fruit = await select({ message: "Fruit?", choices: ["apple", "banana", "cherry"] });
const extras = await checkbox({ message: "Extras?", choices: ["cream", "nuts"] });
const isSure = await confirm({ message: "Sure?" });
console.log(`${name} takes ${fruit} with [${extras}]: ${isSure}`);
