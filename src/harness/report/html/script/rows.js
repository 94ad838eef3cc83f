//! Draws one row as a terminal would: in its colours, with each character in its cell.

const CLASSES = ["bold", "dim", "italic", "strike", "overline", "typed", "cursor", "edge", "alarm"];
/** The colours of each style, in CSS. */
const COLOURS = new Map(
  sessions.flatMap((it) => Object.entries(it.details?.screen?.colours ?? {})),
);

const [WIDE, ZERO] = [data.wide, data.zero].map((ranges) => {
  const written = ranges.map((range) => range.map((point) => `\\u{${point.toString(16)}}`));
  return `[${written.map((range) => range.join("-")).join("")}]`;
});
const BEGINS_WIDE = new RegExp(`^${WIDE}`, "u");
const ALL_WIDE = new RegExp(WIDE, "gu");
/** A mark of the runner's, or a character to which a font may give another width than its cell has. */
const SET_APART = new RegExp(`(⟦[^⟦⟧]*⟧|[^\\t -~]${ZERO}*|[ -~]${ZERO}+)`, "u");

/** Roughly, in columns. @param {Cell | null} cell */
function widthOf(cell) {
  return textOf(cell).replace(ALL_WIDE, "  ").length;
}

/** @param {HTMLElement} target @param {string} style such as `bold white on blue` */
function paint(target, style) {
  for (const word of style.split(" ")) {
    if (word.startsWith("link:") || word.endsWith("underline")) target.classList.add("underline");
    else if (word.startsWith("image-") || word.startsWith("double-")) target.title = word;
    else if (CLASSES.includes(word)) target.classList.add(word);
  }
  for (const [name, colour] of COLOURS.get(style) ?? []) target.style.setProperty(name, colour);
}

/** Gives `target` the colours and the cursor that the program has set. @param {HTMLElement} target @param {Look[] | undefined} looks @param {Side} side */
function applyLook(target, looks, side) {
  const look = looks?.[side === "old" ? 0 : 1];
  if (!look) return;
  for (const [number, colour] of Object.entries(look.colours)) {
    const name = ["--ink", "--terminal", "--cursor"][Number(number) - 256] ?? `--colour-${number}`;
    if (/^#?\w+$/.test(colour) && CSS.supports("color", colour))
      target.style.setProperty(name, colour);
  }
  target.classList.toggle("recoloured", "256" in look.colours || "257" in look.colours);
  target.dataset.cursor = look.cursor.split(" ").at(-1);
}

/** A font's blocks do not quite fill a cell, which leaves seams in borders and bars. @param {string} text */
function drawGlyph(text) {
  const glyph = element("span", BEGINS_WIDE.test(text) ? "glyph wide" : "glyph", [text]);
  for (const [way, blocks] of data.blocks) {
    if (!blocks.includes(text)) continue;
    const filled = 12.5 * (blocks.indexOf(text) + 1);
    glyph.classList.add("block");
    glyph.style.setProperty("--fill", `to ${way}, currentcolor ${filled}%, transparent 0`);
  }
  return glyph;
}

/** @param {Piece} piece */
function drawPiece([text, style]) {
  const parts = text.split(SET_APART).map((part, index) => {
    if (index % 2 === 0) return part || null;
    return part.startsWith("⟦") ? element("span", "mark", [part]) : drawGlyph(part);
  });
  const drawn = element("span", "piece", parts);
  paint(drawn, style);
  return drawn;
}

/** @param {Pair} pair @param {Side} side */
function drawRow(pair, side) {
  const row = element("div", `row ${side}`);
  if (pair[side] === null) row.classList.add("absent");
  else if (pair.changed) row.classList.add("differs");
  for (const piece of piecesOf(pair[side])) {
    const isChanged = piece[1].split(" ").includes("changed");
    // Changed pieces that touch get one outline, whatever their styles.
    if (isChanged && !row.lastElementChild?.matches(".changed"))
      row.append(element("span", "changed"));
    (isChanged ? row.lastElementChild : row)?.append(drawPiece(piece));
  }
  return row;
}
