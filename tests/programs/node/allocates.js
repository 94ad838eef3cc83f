// Makes enough garbage for V8 to set its own timers, and answers each line after a delay.
import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin, output: process.stdout });
let kept = [];
lines.on("line", (line) => {
  kept = Array.from({ length: 200000 }, (_, index) => ({ index }));
  setTimeout(() => {
    console.log(`${line} of ${kept.length}`);
    lines.prompt();
  }, 100);
});
lines.prompt();
