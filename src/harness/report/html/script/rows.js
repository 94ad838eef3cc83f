//! Draws one row as a terminal would: in its colours, with each character in its cell.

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
const CLASSES = ["bold", "dim", "italic", "strike", "overline", "typed", "cursor", "edge", "alarm"];
/** The characters that fill one to eight eighths of a cell, by the way in which they grow. */
const BLOCKS = { top: "▁▂▃▄▅▆▇█", right: "▏▎▍▌▋▊▉", bottom: "▔  ▀", left: "▕  ▐" };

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

/** The CSS colour for a word of a note, if it is a colour. @param {string} word @param {string[]} palette */
function colourOf(word, palette) {
  if (/^#[0-9a-f]{6}$/.test(word)) return word;
  const named = COLOUR_NAMES.indexOf(word.replace("bright-", ""));
  const numbered = Number(/^colour-(\d+)$/.exec(word)?.[1] ?? NaN);
  const number = named >= 0 ? named + (word.startsWith("bright-") ? 8 : 0) : numbered;
  return Number.isNaN(number)
    ? undefined
    : `var(--colour-${number}, ${usualColour(number, palette)})`;
}

/** @param {number} number @param {string[]} palette */
function usualColour(number, palette) {
  if (number < 16) return palette[number];
  const grey = 10 * number - 2312;
  if (number >= 232) return `rgb(${grey} ${grey} ${grey})`;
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
    else if (word.startsWith("link:")) target.classList.add("underline");
    else if (word.endsWith("underline")) target.classList.add("underline");
    else if (word.startsWith("image-") || word.startsWith("double-")) target.title = word;
    else if (CLASSES.includes(word)) target.classList.add(word);
  });
  // The rest of a painted screen has a colour of text, which this must not inherit.
  if (paper) ink ||= "var(--ink)";
  if (words.includes("reverse")) [ink, paper] = [paper || "var(--terminal)", ink || "var(--ink)"];
  if (ink) target.style.color = ink;
  if (paper) target.style.background = paper;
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
  for (const [way, blocks] of Object.entries(BLOCKS)) {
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
