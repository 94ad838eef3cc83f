//! Draws a session's screens: one long transcript for lines, or a window on each side for keys.

/** A transcript with longer lines wraps them, unless they are the rows of a screen. */
const WIDEST_TRANSCRIPT = 100;
const NARROWEST_WINDOW = 40;

/** @param {Details} details @param {Walkthrough} screen @returns {[Side, string][]} */
function sidesOf(details, screen) {
  if (screen.has_two_sides && details.sides) {
    return [
      ["old", details.sides[0]],
      ["new", details.sides[1]],
    ];
  }
  return [["new", details.stored ?? (screen.is_cut_short ? "the screen so far" : "this run")]];
}

/** @param {Pair[]} pairs @param {number} least */
function widestOf(pairs, least) {
  return pairs.reduce((most, pair) => Math.max(most, widthOf(pair.old), widthOf(pair.new)), least);
}

/** @param {Details} details @param {Walkthrough} screen */
function drawTranscript(details, screen) {
  const sides = sidesOf(details, screen);
  const captions = sides.map(([side, name]) => element("div", `caption ${side}`, [name]));
  const steps = screen.steps.map((step, index) => {
    const drawPair = (/** @type {Pair} */ pair) =>
      element(
        "div",
        "pair",
        sides.map(([side]) => {
          const row = drawRow(pair, side);
          applyLook(row, screen.looks, side);
          return row;
        }),
      );
    const drawn = element("div", "step", pairsOf(screen, step.rows).map(drawPair));
    drawn.addEventListener("click", () => {
      if (getSelection()?.isCollapsed) goToStep(index);
    });
    return drawn;
  });
  const transcript = element("div", "terminal transcript", [
    element("div", "captions", captions),
    ...steps,
  ]);
  transcript.classList.toggle("two-sides", sides.length > 1);
  const widest = widestOf(screen.rows.map(asPair), 1);
  const wraps = widest > WIDEST_TRANSCRIPT && !screen.has_screen;
  transcript.classList.toggle("wraps", wraps);
  const columns = wraps ? WIDEST_TRANSCRIPT : widest;
  transcript.style.setProperty("--columns", String(columns));
  transcript.tabIndex = 0;
  return transcript;
}

/** @param {HTMLElement} transcript @param {Walkthrough} screen @param {number} index */
function showInTranscript(transcript, screen, index) {
  transcript.querySelector(".current")?.classList.remove("current");
  const step = allIn(transcript, ".step")[index];
  step.classList.add("current");
  // The start of the step, unless its first difference or the end of a failed step would then be out of sight.
  const sought =
    (screen.steps[index].has_failed ? step.lastElementChild : step.querySelector(".differs")) ??
    step;
  const soughtTop = sought.getBoundingClientRect().top - step.getBoundingClientRect().top;
  transcript.scrollTop = step.offsetTop + Math.max(-80, soughtTop - transcript.clientHeight * 0.7);
}

/** @type {WeakMap<Walkthrough, number[]>} */
const usedSizes = new WeakMap();

/** The columns and rows that any step uses, so that windows keep their size and are not mostly empty. @param {Walkthrough} screen */
function usedSizeOf(screen) {
  const pairs = screen.rows.map(asPair);
  const reachesEdge = (/** @type {Pair} */ pair) =>
    [pair.old, pair.new].some((cell) => piecesOf(cell).at(-1)?.[1].split(" ").includes("edge"));
  let columns = pairs.some(reachesEdge) ? Infinity : widestOf(pairs, NARROWEST_WINDOW);
  let rows = 0;
  for (const step of screen.steps) {
    if (step.frame?.bases.some(Boolean)) return [Infinity, Infinity];
    for (const [column, row] of [[0, step.rows.length], ...(step.frame?.mouse ?? [])]) {
      [columns, rows] = [Math.max(columns, column), Math.max(rows, row)];
    }
  }
  return [columns, rows];
}

/** @param {Walkthrough} screen @param {PageFrame} frame */
function shownSizeOf(screen, frame) {
  const used = usedSizes.get(screen) ?? usedSizeOf(screen);
  usedSizes.set(screen, used);
  return frame.size.map((length, index) => Math.min(length, used[index]));
}

/** @param {Step | undefined} step @param {PageFrame} frame @param {string} kind */
function drawMouse(step, frame, kind) {
  return (step?.frame?.mouse ?? []).map(([column, row]) => {
    const ring = element("div", `mouse ${kind}`);
    ring.style.setProperty("--column", String(column));
    ring.style.setProperty("--row", String(frame.scrolled[1] + row));
    return ring;
  });
}

/** @param {Walkthrough} screen @param {number[]} numbers @param {Side} side */
function drawRowsOf(screen, numbers, side) {
  const present = pairsOf(screen, numbers).filter((pair) => pair[side] !== null);
  return present.map((pair) => drawRow(pair, side));
}

/** @param {Walkthrough} screen @param {number} index @param {PageFrame} frame @param {Side} side */
function drawWindow(screen, index, frame, side) {
  const [step, next] = screen.steps.slice(index, index + 2);
  const mouse =
    side === "new"
      ? [...drawMouse(step, frame, "landed"), ...drawMouse(next, frame, "coming")]
      : [];
  const drawn = drawRowsOf(screen, step.rows, side);
  const scrolled = drawn.slice(0, frame.scrolled[side === "old" ? 0 : 1]);
  for (const row of scrolled) row.classList.add("scrolled");
  scrolled.at(-1)?.classList.add("last-scrolled");
  const rows = element("div", "rows", [...drawn, ...mouse]);
  const base = frame.bases[side === "old" ? 0 : 1];
  if (base) paint(rows, base);
  rows.classList.toggle("repainted", !frame.only && frame.bases[0] !== frame.bases[1]);
  rows.classList.toggle("painted", Boolean(base));
  const made = element("div", "window", [rows]);
  applyLook(made, frame.looks, side);
  return made;
}

/** @param {PageFrame} frame @param {Side} side */
function drawTitle({ titles, only }, side) {
  const isChanged = !only && titles[0] !== titles[1];
  const title = element("span", isChanged ? "changed" : "", [
    titles[side === "old" ? 0 : 1] || "(no title)",
  ]);
  return titles.some(Boolean) ? element("div", "window-title", [title]) : null;
}

/** @param {HTMLElement} frames @param {Details} details @param {Walkthrough} screen @param {number} index */
function showFrames(frames, details, screen, index) {
  const { frame, rows } = screen.steps[index];
  if (!frame) return;
  const terminals = sidesOf(details, screen).map(([side, name]) => {
    const marks = drawRowsOf(screen, frame.marks, side);
    const body =
      frame.only && frame.only !== side
        ? [element("p", "no-step", ["This side has no such step."])]
        : [drawTitle(frame, side), drawWindow(screen, index, frame, side)];
    return element("div", `terminal ${side}`, [
      element("div", `caption ${side}`, [name]),
      ...body,
      marks.length ? element("div", "marks", marks) : null,
    ]);
  });
  frames.classList.toggle("two-sides", terminals.length > 1);
  const [columns, height] = shownSizeOf(screen, frame);
  frames.style.setProperty("--columns", String(widestOf(pairsOf(screen, rows), columns)));
  frames.style.setProperty("--rows", String(height));
  frames.replaceChildren(...terminals);
  scrollTogether(allIn(frames, ".window"));
}

/** Windows that are too narrow even for the smallest letters begin at the first difference. @param {HTMLElement[]} windows */
function scrollTogether(windows) {
  const marked = windows.findLast((it) => it.querySelector(".changed"));
  const mark = marked?.querySelector(".changed")?.getBoundingClientRect();
  const view = marked?.getBoundingClientRect();
  const left = mark && view && mark.right > view.right ? mark.left - view.left - view.width / 3 : 0;
  for (const one of windows) {
    one.scrollLeft = left;
    one.addEventListener("scroll", () => {
      for (const other of windows)
        if (other.scrollLeft !== one.scrollLeft) other.scrollLeft = one.scrollLeft;
    });
  }
}
