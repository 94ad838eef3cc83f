// A chat whose replies stream from a service, with Ink. The second argument may name one of its faults of timing.
import { Text, render, useInput } from "ink";
import { createElement, useRef, useState } from "react";

const [port, fault] = process.argv.slice(2);

function Chat() {
  const [line, setLine] = useState("");
  const [log, setLog] = useState([]);
  const [showsHelp, setShowsHelp] = useState(false);
  const request = useRef(null);

  async function ask(question) {
    const { signal } = (request.current = new AbortController());
    let words = 0;
    const add = (text) =>
      setLog((log) => {
        if (log.length === 0 && fault !== "clear-while-streaming") return log;
        return [...log.slice(0, -1), log.at(-1).concat(text)];
      });
    setLog((log) => [...log.slice(-4), `you: ${question}`, "bot: "]);
    try {
      const reply = await fetch(`http://127.0.0.1:${port}/`, { method: "POST", body: question, signal });
      words = 0.5;
      for await (const word of reply.body.pipeThrough(new TextDecoderStream())) {
        add(word);
        words += 1;
      }
    } catch (error) {
      if (signal.aborted && words > 1 && fault === "cancel-while-streaming") throw error;
      if (!signal.aborted && words > 1 && fault === "death-while-streaming") throw error;
      const isEarly = !signal.aborted && words === 0.5 && fault === "death-before-a-word";
      add(isEarly ? `${words / undefined} words` : signal.aborted ? "(cancelled)" : "(no server)");
    }
    request.current = null;
  }

  useInput((input, key) => {
    setShowsHelp(input === "?" && line === "");
    if (key.escape) return request.current?.abort();
    if (key.ctrl) return input === "l" && setLog([]);
    if (key.backspace || key.delete) return setLine([...line].slice(0, -1).join(""));
    if (key.return) {
      if (line === "" || request.current) return;
      setLine("");
      return void ask(line);
    }
    if (input.includes("\r") && fault === "enter-in-a-burst") throw new Error(fault);
    if (input !== "?" || line !== "") setLine(line + input.replace(/\p{Cc}/gu, ""));
  });
  const hint = showsHelp ? "enter send, esc cancel, ctrl+l clear, ctrl+c quit" : "? for shortcuts";
  return createElement(Text, null, [...log, `> ${line}`, hint].join("\n"));
}

process.on("SIGHUP", () => {
  while (fault === "spins-after-a-hangup");
  process.kill(process.pid, "SIGTERM");
});
render(createElement(Chat));
