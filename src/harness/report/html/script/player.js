//! Plays a session step by step, at the pace of the program's own time if it has one.

/** In milliseconds. A wait of an hour is not sat through. */
const [SHORTEST_STAY, USUAL_STAY, LONGEST_STAY] = [100, 700, 1500];

/** @type {number | undefined} */
let playTimer;

function drawPlayButton() {
  const made = button("Play", playOrPause);
  made.id = "play";
  return made;
}

/** @param {number | undefined} timer */
function setPlayTimer(timer) {
  clearTimeout(playTimer);
  playTimer = timer;
  document.body.classList.toggle("is-playing", timer !== undefined);
  document.getElementById("play")?.replaceChildren(timer === undefined ? "Play" : "Pause");
}

/** @param {number} index */
function playFrom(index) {
  goToStep(index);
  const [step, next] = stepsOf(shown.session).slice(index, index + 2);
  if (!next) return;
  const stay = step.time && next.time ? next.time[0] - step.time[0] : USUAL_STAY;
  setPlayTimer(
    setTimeout(playFrom, Math.min(LONGEST_STAY, Math.max(SHORTEST_STAY, stay)), index + 1),
  );
}

/** From the last step, it starts again. */
function playOrPause() {
  const isAtEnd = shown.stepIndex === stepsOf(shown.session).length - 1;
  if (playTimer !== undefined) setPlayTimer(undefined);
  else playFrom(isAtEnd ? 0 : shown.stepIndex);
}
