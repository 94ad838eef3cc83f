//! Draws the chosen session: what happened, what to do about it, and its steps.

/** How many steps on each side of the current one get a link. */
const STEPS_AROUND = 100;

/** @param {Session} session @param {string} command */
function drawCommand(session, command) {
  const code = element("code", "", [command]);
  const copy = button("Copy", (pressed) => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(command).then(
      () => (pressed.textContent = "Copied"),
      () => {},
    );
  });
  const purpose = session.verdict === "orphaned" ? "remove all orphans" : "accept this run";
  return element("p", "accept", [`To ${purpose}, run in the root:`, code, copy]);
}

/** Messages quote a program's text, so they stand exactly as the command line prints them. @param {Details} details */
function drawSentences(details) {
  return [
    paragraphIfAny("program", details.program),
    ...details.sentences.map((sentence) => paragraphIfAny("sentence", sentence)),
    paragraphIfAny("sentence remedy", details.remedy),
    ...details.warnings.map((warning) => paragraphIfAny("sentence warning", warning)),
  ];
}

/** @param {Details} details @param {Walkthrough} screen */
function drawScreen(details, screen) {
  const where = element("p", "where");
  where.setAttribute("aria-live", "polite");
  const play = screen.steps.length > 1 ? drawPlayButton() : null;
  const controls = element("div", "controls", [play, element("div", "steps")]);
  // A golden of lines does not say where they were typed, so it has no steps to show.
  for (const it of [controls, where]) it.hidden = Boolean(details.stored && !screen.steps[0].frame);
  return [
    controls,
    where,
    paragraphIfAny("hint left-out", screen.left_out),
    screen.steps[0].frame ? element("div", "frames") : drawTranscript(details, screen),
  ];
}

/** @param {Details} details */
function drawReport({ report, screen, sides }) {
  if (!report) return null;
  const drawn = element("details", "", [
    element("summary", "", ["The report as text"]),
    element("pre", "", [report]),
  ]);
  drawn.toggleAttribute("open", !screen && sides !== null);
  return drawn;
}

/** @param {(HTMLElement | null)[]} parts */
function fillMain(parts) {
  const back = element("p", "back", [
    link(hrefWith({ session: "", step: "" }), ["‹ All sessions"]),
  ]);
  byId("session").replaceChildren(back, ...parts.filter((part) => part !== null));
  byId("session").scrollTop = 0;
}

/** @param {Session} session */
function drawSession(session) {
  const { details, command } = session;
  const badge = element("span", "badge", [session.verdict]);
  badge.dataset.verdict = session.verdict;
  const place = element("code", "", [details?.place ?? ""]);
  const lacksScreen = !details || (!details.screen && session.verdict === "passed");
  const noRoom =
    "The page has no room for this screen. To see it, make a report of this session alone.";
  fillMain([
    element("div", "title", [element("h2", "", [session.name]), badge, place]),
    element("p", "notice"),
    ...(details ? drawSentences(details) : []),
    ...(details?.screen?.steps.length ? drawScreen(details, details.screen) : []),
    lacksScreen ? paragraphIfAny("hint", noRoom) : null,
    command ? drawCommand(session, command) : null,
    details && drawReport(details),
  ]);
}

/** @param {string} name */
function drawMissingSession(name) {
  const reason = data.unlisted
    ? "It may be one of those that the page does not list."
    : "It may have been renamed or removed.";
  fillMain([paragraphIfAny("notice", `This report has no session named ${name}. ${reason}`)]);
}

/** @param {Step} step */
function labelOf(step) {
  return step.typed === "" ? "(empty)" : (step.typed ?? (step.number ? "(hidden)" : "start"));
}

/** @param {Session} session @param {number} current */
function drawStepLinks(session, current) {
  const first = Math.max(0, current - STEPS_AROUND);
  const around = stepsOf(session).slice(first, current + STEPS_AROUND);
  return around.map((step, offset) => {
    const index = first + offset;
    const isRemoved = step.frame?.only === "old";
    const number = step.number && !isRemoved ? element("small", "", [String(step.number)]) : null;
    const made = link(hrefWith({ session: session.name, step: idOf(step, index) }), [
      number,
      labelOf(step),
    ]);
    made.title = labelOf(step);
    made.classList.toggle("differs", step.differs === true);
    made.classList.toggle("failed", step.has_failed === true);
    made.classList.toggle("removed", isRemoved);
    if (index === current) made.setAttribute("aria-current", "step");
    made.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      goToStep(index);
    });
    return made;
  });
}

/** @param {Walkthrough} screen @param {Step} step */
function describeStep(screen, step) {
  let name = step.number ? `Step ${step.number} of ${screen.last_number}` : "The start";
  if (step.frame?.only === "old") name = "A step that only the old side has";
  const cells = (step.frame?.mouse ?? []).map(([column, row]) => `column ${column}, row ${row}`);
  return [
    element("span", "step-name", [name]),
    step.number || step.typed ? element("code", "", [labelOf(step)]) : null,
    step.time ? element("span", "time", [`program's time ${step.time[1]}`]) : null,
    cells.length ? element("span", "pointed", [`mouse at ${cells.join("; ")}`]) : null,
  ].filter((part) => part !== null);
}

/** @param {Session} session @param {number} index @param {string} notice */
function drawStep(session, index, notice) {
  const { details } = session;
  const main = byId("session");
  allIn(main, ".notice")[0].textContent = notice;
  const screen = details?.screen;
  if (!details || !screen?.steps.length) return;
  const [links, where, screens] = allIn(main, ".steps, .where, .frames, .transcript");
  const chosen = replaceLinks(links, drawStepLinks(session, index));
  if (chosen) links.scrollLeft = chosen.offsetLeft - (links.clientWidth - chosen.offsetWidth) / 2;
  where.replaceChildren(...describeStep(screen, screen.steps[index]));
  if (screens.matches(".frames")) showFrames(screens, details, screen, index);
  else showInTranscript(screens, screen, index);
}

/** Scrolls the page as little as it can, and last for this run's side. */
function revealDifference() {
  for (const side of ["old", "new"]) {
    const rows = allIn(byId("session"), `.frames .${side}.differs, .current .${side}.differs`);
    rows
      .at(0)
      ?.querySelector(".changed, .piece")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
