// A field for a secret, with the library that the first argument names.

import * as clack from "@clack/prompts";
import * as inquirer from "@inquirer/prompts";

const message = "Schlüssel:";
await {
  clack: () => clack.password({ message }),
  inquirer: () => inquirer.password({ message }),
  "inquirer-masked": () => inquirer.password({ message, mask: true }),
}[process.argv[2]]();
