//! Draws the list and the chosen session. A program's text only ever enters the page as a text node.

/** @typedef {string | [text: string, words: string][]} Cell */
/** @typedef {{old: Cell | null, new: Cell | null, changed: boolean}} Pair */
/** @typedef {{number: number, typed: string | null, rows: (Cell | Pair)[], bases?: (string | null)[], is_repainted?: boolean}} Step */
/** @typedef {{columns: number | null, has_two_sides: boolean, is_cut_short: boolean, steps: Step[], lines_left_out: number}} Steps */
/**
 * @typedef {object} Details
 * @property {string} place
 * @property {string[]} sentences
 * @property {string | null} remedy
 * @property {string[]} warnings
 * @property {string | null} accept
 * @property {[string, string] | null} sides
 * @property {string | null} report
 * @property {Steps | null} screen
 */
/** @typedef {{name: string, verdict: string, details: Details | null, searchText?: string}} Session */
/** @typedef {"old" | "new"} Side */

const VERDICTS = ["broken", "flaky", "changed", "new", "orphaned", "updated", "skipped", "passed"];
/** How many more sessions of a verdict are listed at a time. */
const PAGE_OF_LIST = 200;
/** How many steps on each side of the current one get a link. */
const STEPS_AROUND = 100;
const COLOUR_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const PALETTE = [
  ...["#1b1f27", "#f0626b", "#56c271", "#e0b04a", "#4f8ff0", "#c678dd", "#45b8c4", "#c8ced8"],
  ...["#8590a0", "#ff8e94", "#80e59a", "#f5d377", "#85b6ff", "#e0a3f2", "#7adbe5", "#ffffff"],
];
/** Programs put light text on the first eight colours, so those are darker as backgrounds. */
const BACKGROUNDS = [
  ...["#000000", "#b3262f", "#2e8b47", "#b8860b", "#1c43a8", "#8e44ad", "#1a8a96", "#c8ced8"],
  ...PALETTE.slice(8),
];
const CLASSES = ["bold", "dim", "italic", "strike", "typed", "changed", "cursor", "edge"];

/** @type {{sessions: Session[], undetailed: number, unlisted: number}} */
const data = JSON.parse(byId("data").textContent ?? "");
const sessions = VERDICTS.flatMap((verdict) =>
  data.sessions.filter((it) => it.verdict === verdict),
);
const search = /** @type {HTMLInputElement} */ (byId("search"));
/** @type {Map<string, number>} */
const listedOfVerdict = new Map();
let matching = sessions;
/** @type {Session | undefined} */
let current;
let stepIndex = 0;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) made.append(child);
  return made;
}

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Session} session @param {Step} [step] */
function addressOf(session, step) {
  const query = new URLSearchParams({ session: session.name });
  if (step) query.set("step", String(step.number));
  return `#${query}`;
}

/** @param {string} address @param {(Node | string)[]} children */
function link(address, children) {
  const made = element("a", "", children);
  made.setAttribute("href", address);
  return made;
}

/** @param {string} label @param {(button: HTMLElement) => void} act */
function button(label, act) {
  const made = element("button", "", [label]);
  made.addEventListener("click", () => act(made));
  return made;
}

/** The CSS colour for a word of a note, if it is a colour. @param {string} word @param {string[]} palette */
function colourOf(word, palette) {
  if (/^#[0-9a-f]{6}$/.test(word)) return word;
  const named = COLOUR_NAMES.indexOf(word.replace("bright-", ""));
  if (named >= 0) return palette[named + (word.startsWith("bright-") ? 8 : 0)];
  const number = Number(/^colour-(\d+)$/.exec(word)?.[1] ?? NaN);
  if (Number.isNaN(number)) return undefined;
  if (number < 16) return palette[number];
  if (number >= 232)
    return `rgb(${Array(3)
      .fill(10 * number - 2312)
      .join(" ")})`;
  const levels = [36, 6, 1].map((place) => Math.floor((number - 16) / place) % 6);
  return `rgb(${levels.map((level) => level && 55 + 40 * level).join(" ")})`;
}

/** @param {HTMLElement} target @param {string} style such as `bold white on blue` */
function paint(target, style) {
  const words = style.split(" ");
  let ink = "";
  let paper = "";
  words.forEach((word, index) => {
    const colour = colourOf(word, words[index - 1] === "on" ? BACKGROUNDS : PALETTE);
    if (colour && words[index - 1] === "on") paper = colour;
    else if (colour && words[index - 1] === "with") target.style.textDecorationColor = colour;
    else if (colour) ink = colour;
    else if (word.endsWith("underline")) target.classList.add("underline");
    else if (CLASSES.includes(word)) target.classList.add(word);
  });
  if (words.includes("reverse")) [ink, paper] = [paper || "var(--terminal)", ink || "var(--ink)"];
  if (ink) target.style.color = ink;
  if (paper) target.style.background = paper;
}

/** Sets the runner's own marks apart from a program's text. @param {string} text */
function withMarks(text) {
  const parts = text.split(/(⟦[^⟦⟧]*⟧)/);
  return parts.map((part, index) => (index % 2 ? element("span", "mark", [part]) : part));
}

/** @param {Cell | Pair} row @returns {Pair} */
function asPair(row) {
  return typeof row === "string" || Array.isArray(row)
    ? { old: row, new: row, changed: false }
    : row;
}

/** @param {Step} step */
function differs(step) {
  return step.is_repainted === true || step.rows.some((row) => asPair(row).changed);
}

/** @param {Cell | Pair} row @param {Side} side */
function drawCell(row, side) {
  const pair = asPair(row);
  const cell = pair[side];
  if (cell === null) return element("div", `cell ${side} absent`);
  const pieces = (typeof cell === "string" ? [[cell, ""]] : cell).map(([text, style]) => {
    const piece = element("span", "", withMarks(text));
    paint(piece, style);
    return piece;
  });
  return element("div", `cell ${side}${pair.changed ? " differs" : ""}`, pieces);
}

/** @param {Details} details @param {Steps} screen @returns {[Side, string][]} */
function sidesOf(details, screen) {
  if (screen.has_two_sides && details.sides) {
    return [
      ["old", details.sides[0]],
      ["new", details.sides[1]],
    ];
  }
  return [["new", screen.is_cut_short ? "the screen so far" : "this run"]];
}

/** A session of lines is one long screen, in which the current step stands out. @param {Details} details @param {Steps} screen */
function drawTranscript(details, screen) {
  const sides = sidesOf(details, screen);
  const captions = sides.map(([, name]) => element("div", "caption", [name]));
  const steps = screen.steps.map((step, index) => {
    const rows = step.rows.map((row) =>
      element(
        "div",
        "row",
        sides.map(([side]) => drawCell(row, side)),
      ),
    );
    const drawn = element("div", "step", rows);
    drawn.addEventListener("click", () => {
      if (getSelection()?.isCollapsed) goToStep(index);
    });
    return drawn;
  });
  const className = `terminal transcript${sides.length > 1 ? " two-sides" : ""}`;
  const transcript = element("div", className, [element("div", "captions", captions), ...steps]);
  transcript.tabIndex = 0;
  return transcript;
}

/** @param {Details} details @param {Steps} screen @param {Step} step */
function drawFrames(details, screen, step) {
  return sidesOf(details, screen).map(([side, name]) => {
    const present = step.rows.filter((row) => asPair(row)[side] !== null);
    const rows = element(
      "div",
      "rows",
      present.map((row) => drawCell(row, side)),
    );
    const base = step.bases?.[side === "old" ? 0 : 1];
    if (base) paint(rows, base);
    if (base || rows.querySelector(".edge")) rows.style.minWidth = `${screen.columns}ch`;
    return element("div", "terminal", [
      element("div", "caption", [name]),
      element("div", "window", [rows]),
    ]);
  });
}

/** @param {Session} session @param {Steps} screen */
function drawStepLinks(session, screen) {
  const first = Math.max(0, stepIndex - STEPS_AROUND);
  return screen.steps.slice(first, stepIndex + STEPS_AROUND).map((step) => {
    const typed = step.typed === "" ? "(empty)" : (step.typed ?? "(hidden)");
    const label =
      step.number === 0 ? ["start"] : [element("small", "", [String(step.number)]), typed];
    const made = link(addressOf(session, step), label);
    made.classList.toggle("differs", differs(step));
    if (step === screen.steps[stepIndex]) made.setAttribute("aria-current", "step");
    else made.tabIndex = -1;
    return made;
  });
}

/** The runner's messages put code between backticks. @param {string} text */
function withCode(text) {
  const parts = text.split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? element("code", "", [part]) : part));
}

/** @param {string} text @param {string} kind */
function drawSentence(text, kind) {
  const isPath = /^\S*\//.test(text);
  const sentence = isPath ? text : text.charAt(0).toUpperCase() + text.slice(1);
  return element("p", `sentence ${kind}`, withCode(sentence));
}

/** @param {string} command */
function drawAccept(command) {
  const code = element("code", "", [command]);
  const copy = button("Copy", (pressed) => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(command).then(
      () => (pressed.textContent = "Copied"),
      () => {},
    );
  });
  return element("p", "accept", ["To accept this run:", code, copy]);
}

/** @param {Details} details */
function drawDetails(details) {
  const { screen } = details;
  const parts = [
    ...details.sentences.map((sentence) => drawSentence(sentence, "")),
    ...(details.remedy ? [drawSentence(details.remedy, "remedy")] : []),
    ...details.warnings.map((warning) => drawSentence(warning, "warning")),
  ];
  if (screen) {
    parts.push(element("div", "steps"));
    parts.push(screen.columns ? element("div", "frames") : drawTranscript(details, screen));
    if (screen.lines_left_out) {
      parts.push(
        element("p", "hint", [
          `This session is long, so the page leaves out ${count(screen.lines_left_out, "line")} of it.`,
        ]),
      );
    }
  }
  if (details.accept) parts.push(drawAccept(details.accept));
  if (details.report) {
    const report = element("details", "", [
      element("summary", "", ["The report as text"]),
      element("pre", "", [details.report]),
    ]);
    report.toggleAttribute("open", !screen && details.sides !== null);
    parts.push(report);
  }
  return parts;
}

/** @param {Session} session */
function drawSession(session) {
  const badge = element("span", "badge", [session.verdict]);
  badge.dataset.verdict = session.verdict;
  const place = element("code", "", [session.details?.place ?? ""]);
  const title = element("div", "title", [element("h2", "", [session.name]), badge, place]);
  const back = element("p", "back", [link("#", ["‹ All sessions"])]);
  const parts = session.details ? drawDetails(session.details) : [];
  if (!session.details?.screen && (!session.details || session.verdict === "passed")) {
    parts.push(
      element("p", "hint", [
        "The page has no room for this screen. To see it, make a report of this session alone.",
      ]),
    );
  }
  byId("session").replaceChildren(back, title, ...parts);
}

function drawStep() {
  const details = current?.details;
  const screen = details?.screen;
  if (!current || !details || !screen?.steps.length) return;
  const main = byId("session");
  const links = /** @type {HTMLElement} */ (main.querySelector(".steps"));
  const hadFocus = links.contains(document.activeElement);
  links.replaceChildren(...drawStepLinks(current, screen));
  const chosen = /** @type {HTMLElement} */ (links.querySelector("[aria-current]"));
  links.scrollLeft =
    chosen.offsetLeft - links.offsetLeft - (links.clientWidth - chosen.offsetWidth) / 2;
  if (hadFocus) chosen.focus();

  main
    .querySelector(".frames")
    ?.replaceChildren(...drawFrames(details, screen, screen.steps[stepIndex]));
  const transcript = main.querySelector(".transcript");
  if (!transcript) return;
  transcript.querySelector(".current")?.classList.remove("current");
  const step = /** @type {HTMLElement} */ (transcript.querySelectorAll(".step")[stepIndex]);
  step.classList.add("current");
  // The start of the step, unless its first difference or the end of a broken run would then be out of sight.
  const isBreak = screen.is_cut_short && stepIndex === screen.steps.length - 1;
  const sought = (isBreak ? step.lastElementChild : step.querySelector(".differs")) ?? step;
  const soughtTop = sought.getBoundingClientRect().top - step.getBoundingClientRect().top;
  transcript.scrollTop = step.offsetTop + Math.max(-80, soughtTop - transcript.clientHeight * 0.7);
}

function drawList() {
  const groups = VERDICTS.flatMap((verdict) => {
    const members = matching.filter((session) => session.verdict === verdict);
    if (!members.length) return [];
    const place = current ? members.indexOf(current) : -1;
    const listed = Math.max(listedOfVerdict.get(verdict) ?? PAGE_OF_LIST, place + 1);
    const items = members.slice(0, listed).map((session) => {
      const made = link(addressOf(session), [session.name]);
      if (session === current) made.setAttribute("aria-current", "page");
      return element("li", "", [made]);
    });
    const heading = element("h2", "", [`${verdict} · ${members.length.toLocaleString("en")}`]);
    const group = element("section", "", [heading, element("ul", "", items)]);
    group.dataset.verdict = verdict;
    if (members.length > listed) {
      group.append(
        button(`Show more of ${(members.length - listed).toLocaleString("en")}`, () => {
          listedOfVerdict.set(verdict, listed + PAGE_OF_LIST);
          drawList();
          const links = byId("list").querySelectorAll(`[data-verdict=${verdict}] a`);
          links[listed]?.closest("a")?.focus();
        }),
      );
    }
    return [group];
  });
  byId("list").replaceChildren(
    ...(groups.length ? groups : [element("p", "hint", ["No session matches."])]),
  );
}

/** @param {Session} session */
function searchTextOf(session) {
  /** @param {Cell | null} cell */
  const textOf = (cell) =>
    typeof cell === "string" ? cell : (cell ?? []).map(([text]) => text).join("");
  const steps = session.details?.screen?.steps ?? [];
  const lines = steps.flatMap((step) => [
    step.typed ?? "",
    ...step.rows.map((row) => textOf(asPair(row).new)),
  ]);
  return [session.name, ...lines].join("\n").toLowerCase();
}

function applySearch() {
  const wanted = search.value.trim().toLowerCase();
  const hasIt = (/** @type {Session} */ session) =>
    (session.searchText ??= searchTextOf(session)).includes(wanted);
  matching = wanted ? sessions.filter(hasIt) : sessions;
  drawList();
}

/** A failure opens where it went wrong. @param {Steps} screen */
function openingStepOf(screen) {
  return screen.is_cut_short
    ? screen.steps.length - 1
    : Math.max(0, screen.steps.findIndex(differs));
}

function followAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const named = sessions.find((session) => session.name === query.get("session"));
  const wasChosen = document.body.classList.contains("has-chosen");
  document.body.classList.toggle("has-chosen", named !== undefined);
  const session = named ?? sessions[0];
  if (!session) return;
  if (session !== current) {
    const hadFocus = byId("list").contains(document.activeElement);
    current = session;
    drawSession(session);
    drawList();
    const chosen = /** @type {HTMLElement | null} */ (byId("list").querySelector("[aria-current]"));
    chosen?.scrollIntoView({ block: "nearest" });
    if (hadFocus) chosen?.focus();
  }
  if (named && !wasChosen) scrollTo(0, 0);
  const screen = session.details?.screen;
  if (!screen) return;
  const wanted = screen.steps.findIndex((step) => String(step.number) === query.get("step"));
  stepIndex = wanted >= 0 ? wanted : openingStepOf(screen);
  drawStep();
}

/** Steps replace the address, so that Back leaves the session. @param {number} index */
function goToStep(index) {
  const step = current?.details?.screen?.steps[index];
  if (!current || !step) return;
  stepIndex = index;
  history.replaceState(null, "", addressOf(current, step));
  drawStep();
}

function goToNextDifference() {
  const steps = current?.details?.screen?.steps ?? [];
  const later = steps.findIndex((step, index) => index > stepIndex && differs(step));
  goToStep(later >= 0 ? later : steps.findIndex(differs));
}

/** @param {number} offset */
function goToSession(offset) {
  const session =
    matching[current && matching.includes(current) ? matching.indexOf(current) + offset : 0];
  if (session) location.hash = addressOf(session);
}

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function actionOf({ key, target }) {
  if (target === search) {
    const openFirst = () => {
      if (matching[0]) location.hash = addressOf(matching[0]);
      byId("session").focus();
    };
    return { Enter: openFirst, Escape: () => search.blur() }[key];
  }
  const isInList = byId("list").contains(/** @type {Node} */ (target));
  const isScrolling = target instanceof Element && target.matches(".terminal, .window, pre");
  /** @param {number} offset */
  const vertically = (offset) => () =>
    isInList ? goToSession(offset) : goToStep(stepIndex + offset);
  return {
    ArrowLeft: () => goToStep(stepIndex - 1),
    ArrowRight: () => goToStep(stepIndex + 1),
    ArrowUp: isScrolling ? undefined : vertically(-1),
    ArrowDown: isScrolling ? undefined : vertically(1),
    n: goToNextDifference,
    j: () => goToSession(1),
    k: () => goToSession(-1),
    "/": () => search.focus(),
  }[key];
}

addEventListener("keydown", (event) => {
  const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", followAddress);
search.addEventListener("input", applySearch);

byId("left-out").textContent = [
  data.undetailed
    ? `To keep the page small, it leaves out the screens of ${count(data.undetailed, "session")}.`
    : "",
  data.unlisted ? `It does not list ${count(data.unlisted, "more session")}.` : "",
]
  .join(" ")
  .trim();
byId("about").replaceChildren(...withCode(byId("about").textContent ?? ""));
byId("without-script").remove();
byId("app").hidden = sessions.length === 0;
followAddress();
