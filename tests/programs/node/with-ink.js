// A count of tenths of a second, and a die that takes 600 ms to roll, with Ink.
import { Text, render, useApp, useInput } from "ink";
import { createElement, useEffect, useState } from "react";

function Dice() {
  const [tenths, setTenths] = useState(0);
  const [status, setStatus] = useState("ready");
  const { exit } = useApp();
  useEffect(() => {
    const timer = setInterval(() => setTenths((before) => before + 1), 100);
    return () => clearInterval(timer);
  }, []);
  useInput((input) => {
    if (input === "q") return exit();
    setStatus("rolling");
    setTimeout(() => setStatus(`rolled ${Math.ceil(Math.random() * 1000)} at ${new Date().toISOString()}`), 600);
  });
  return createElement(Text, { color: "green" }, `${tenths} tenths, ${status}`);
}

render(createElement(Dice));
