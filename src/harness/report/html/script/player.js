//! Plays a session step by step, at the pace of the program's own time if it has one.

/** In milliseconds. A wait of an hour is not sat through. */
const [SHORTEST_STAY, USUAL_STAY, LONGEST_STAY] = [100, 700, 1500];

/** @type {number | undefined} */
let playTimer;
/** The step at which the button last stopped the play. @type {Step | undefined} */
let pausedAt;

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

function playOrPause() {
  const step = stepsOf(shown.session).at(shown.stepIndex);
  const isPlaying = playTimer !== undefined;
  if (isPlaying) setPlayTimer(undefined);
  else playFrom(step === pausedAt ? shown.stepIndex : 0);
  pausedAt = isPlaying ? step : undefined;
}
