// Readline goes on reading while the answer of a server is awaited.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline/promises";

// Without a port, it is its own server.
async function serve() {
  const reply = (client) => client.on("data", (text) => setTimeout(() => client.write(text), 30));
  const server = createServer(reply).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server.address().port;
}

const socket = connect(process.argv[2] ?? (await serve()), "127.0.0.1");
const lines = createInterface({ input: process.stdin, output: process.stdout });
for (let word; (word = await lines.question("Word: ")) !== "quit"; ) {
  socket.write(word);
  console.log(`The server says ${await once(socket, "data")}.`);
}
process.exit(0);
