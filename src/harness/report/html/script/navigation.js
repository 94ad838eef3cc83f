//! Keeps the page and its address alike, and acts on keys. All that is shown follows from the address.

/** What is not given is empty. @typedef {{session: string, step: string, verdict: string, search: string}} Address */

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const verdictButtons = allIn(document, ".counts button");
const pageTitle = document.title;

let address = addressInLocation();
/** @type {{address?: Address, groups: Group[], session?: Session, stepIndex: number}} */
const shown = { groups: [], stepIndex: 0 };
/** Browsers refuse to change the address as often as a key repeats. */
let isKeyHeld = false;

/** @returns {Address} */
function addressInLocation() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [session, step, verdict, search] = ["session", "step", "verdict", "search"].map(
    (key) => query.get(key) ?? "",
  );
  return { session, step, verdict, search };
}

/** @param {Partial<Address>} changes */
function hrefWith(changes) {
  const given = Object.entries({ ...address, ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

/** Back undoes a choice of a session or a verdict, and passes over steps and searches. @param {Partial<Address>} changes @param {"pushState" | "replaceState"} how */
function go(changes, how) {
  if (!isKeyHeld && hrefWith(changes) !== location.hash) history[how](null, "", hrefWith(changes));
  address = { ...address, ...changes };
  showAddress();
}

function matchingSessions() {
  return shown.groups.flatMap((group) => group.members);
}

function showAddress() {
  const before = { ...shown };
  shown.address = address;
  setPlayTimer(undefined);
  const isFilterNew =
    before.address?.verdict !== address.verdict || before.address.search !== address.search;
  if (isFilterNew) showFilter();
  const named = sessions.find((it) => it.name === address.session);
  const session = address.session ? named : matchingSessions().at(0);
  shown.session = session;
  document.body.classList.toggle("has-chosen", address.session !== "");
  document.title = named ? `${named.name} · ${pageTitle}` : pageTitle;
  const isOpened = session !== before.session || address.session !== before.address?.session;
  if (isOpened && !address.step) scrollTo(0, 0);
  if (isOpened || isFilterNew) drawList(shown.groups, session, named ?? before.session);
  if (!session) return address.session ? drawMissingSession(address.session) : fillMain([]);
  if (session !== before.session || isFilterNew) drawSession(session);
  showStep(session);
  if (isOpened && !address.step) revealDifference();
}

function showFilter() {
  shown.groups = groupsOf(address.verdict, address.search);
  searchField.value = address.search;
  for (const it of verdictButtons)
    it.setAttribute("aria-pressed", String(it.dataset.verdict === address.verdict));
}

/** A session opens at the text that was searched for, and a failure where it went wrong. @param {Session} session */
function showStep(session) {
  const [steps, screen] = [stepsOf(session), session.details?.screen];
  const wanted = steps.findIndex((step, index) => idOf(step, index) === address.step);
  const candidates = [
    wanted,
    stepWithHit(session, address.search),
    steps.findIndex((step) => step.has_failed),
    steps.findIndex((step) => step.differs),
  ];
  shown.stepIndex = candidates.find((index) => index >= 0) ?? 0;
  let notice = "";
  if (address.step && wanted < 0) {
    const isLeftOut = !screen || (screen.left_out && Number(address.step) <= screen.last_number);
    notice = `${isLeftOut ? "The page leaves out" : "This session has no"} step ${address.step}.`;
  }
  drawStep(session, shown.stepIndex, notice);
}

/** @param {number} index */
function goToStep(index) {
  const step = stepsOf(shown.session)[index];
  if (step) go({ session: shown.session?.name, step: idOf(step, index) }, "replaceState");
}

function goToNextDifference() {
  const steps = stepsOf(shown.session);
  const isMarked = (/** @type {Step} */ step) => step.differs || step.has_failed;
  const later = steps.findIndex((step, index) => index > shown.stepIndex && isMarked(step));
  goToStep(later >= 0 ? later : steps.findIndex(isMarked));
  revealDifference();
}

/** @param {Session | undefined} session */
function goToSession(session) {
  if (session) go({ session: session.name, step: "" }, "pushState");
}

/** @param {number} offset */
function goAlongList(offset) {
  const matching = matchingSessions();
  const place = shown.session ? matching.indexOf(shown.session) : -1;
  goToSession(matching[place < 0 ? 0 : place + offset]);
}

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function actionOf({ key, target }) {
  if (target === searchField) {
    const openFirst = () => {
      goToSession(matchingSessions().at(0));
      byId("session").focus({ preventScroll: true });
    };
    const enterList = () => allIn(byId("list"), "a:not([tabindex])").at(0)?.focus();
    return { Enter: openFirst, ArrowDown: enterList, Escape: () => searchField.blur() }[key];
  }
  const isInList = byId("list").contains(/** @type {Node} */ (target));
  const scrollsSideways = target instanceof Element && target.matches(".window, pre");
  return {
    ArrowLeft: scrollsSideways ? undefined : () => goToStep(shown.stepIndex - 1),
    ArrowRight: scrollsSideways ? undefined : () => goToStep(shown.stepIndex + 1),
    ArrowUp: isInList ? () => goAlongList(-1) : undefined,
    ArrowDown: isInList ? () => goAlongList(1) : undefined,
    n: goToNextDifference,
    p: playOrPause,
    j: () => goAlongList(1),
    k: () => goAlongList(-1),
    "/": () => searchField.focus(),
  }[key];
}

addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const action = hasModifier || event.isComposing ? undefined : actionOf(event);
  isKeyHeld = event.repeat;
  if (!action) return;
  event.preventDefault();
  action();
});
for (const release of ["keyup", "blur"]) {
  addEventListener(release, () => {
    if (isKeyHeld) history.replaceState(null, "", hrefWith({}));
    isKeyHeld = false;
  });
}
addEventListener("hashchange", () => {
  address = addressInLocation();
  showAddress();
  revealDifference();
});
searchField.addEventListener("input", () => go({ search: searchField.value }, "replaceState"));
for (const it of verdictButtons) {
  const verdict = it.dataset.verdict ?? "";
  it.toggleAttribute("disabled", !VERDICTS.includes(verdict));
  it.addEventListener("click", () => {
    go({ verdict: verdict === address.verdict ? "" : verdict, session: "", step: "" }, "pushState");
  });
}

history.scrollRestoration = "manual";
byId("left-out").textContent = describeWhatIsLeftOut();
byId("without-script").remove();
byId("app").hidden = sessions.length === 0;
showAddress();
revealDifference();
