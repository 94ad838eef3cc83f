// A spinner of 80 ms with Ink, and a line of input that takes a quick Enter for part of a paste.
import { Text, render, useInput } from "ink";
import { createElement, useEffect, useRef, useState } from "react";

const started = Date.now();

function Chat() {
  const [turns, setTurns] = useState(0);
  const [line, setLine] = useState("");
  const [sent, setSent] = useState("nothing");
  const typedAt = useRef(0);
  useEffect(() => {
    const timer = setInterval(() => setTurns((before) => before + 1), 80);
    return () => clearInterval(timer);
  }, []);
  useInput((input, key) => {
    if (key.return && Date.now() - typedAt.current > 30) {
      setSent(`${line} after ${Date.now() - started} ms`);
      return setLine("");
    }
    typedAt.current = Date.now();
    setLine(line + (key.return ? "↵" : input));
  });
  return createElement(Text, null, `${"|/-\\"[turns % 4]} ${turns} turns since ${started}\nsent ${sent}\n> ${line}`);
}

render(createElement(Chat));
