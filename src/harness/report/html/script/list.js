//! Chooses the sessions by verdict and by a search, and draws their list.

/** How many more sessions of a group are listed at a time. */
const PAGE_OF_LIST = 200;

/** @typedef {{heading: string, members: Session[]}} Group */

/** By the heading of a group. @type {Map<string, number>} */
const listedOfGroup = new Map();

/** @param {Pair} pair */
function textsOf(pair) {
  return pair.changed ? [textOf(pair.old), textOf(pair.new)] : [textOf(pair.new)];
}

/** @param {Step} step */
function labelsOf(step) {
  return [step.typed ?? "", ...(step.frame?.titles ?? [])];
}

/** @param {Session} session */
function searchTextOf(session) {
  const { details } = session;
  const rows = (details?.screen?.rows ?? []).map(asPair).flatMap(textsOf);
  const messages = details ? [...details.sentences, ...details.warnings, details.remedy] : [];
  const report = details?.screen ? "" : details?.report;
  return [...stepsOf(session).flatMap(labelsOf), ...rows, ...messages, report]
    .join("\n")
    .toLowerCase();
}

/** The index of the first step that has the text; -1 if none has, or the name matches. @param {Session} session @param {string} search */
function stepWithHit(session, search) {
  const [wanted, screen] = [search.trim().toLowerCase(), session.details?.screen];
  if (!wanted || !screen || rankOf(session, wanted) >= 0) return -1;
  const hasIt = (/** @type {string} */ text) => text.toLowerCase().includes(wanted);
  const isHit = screen.rows.map((row) => textsOf(asPair(row)).some(hasIt));
  return screen.steps.findIndex(
    (step) =>
      labelsOf(step).some(hasIt) ||
      [...step.rows, ...(step.frame?.marks ?? [])].some((row) => isHit[row]),
  );
}

/** How well a name matches, from 0 for the best; -1 if it does not. @param {Session} session @param {string} wanted */
function rankOf(session, wanted) {
  const name = session.name.toLowerCase();
  const last = name.slice(name.lastIndexOf("/") + 1);
  const startsSo = name.startsWith(wanted) || last.startsWith(wanted);
  return [name === wanted, last === wanted, startsSo, name.includes(wanted)].indexOf(true);
}

/** @param {string} verdict @param {string} search @returns {Group[]} */
function groupsOf(verdict, search) {
  const chosen = sessions.filter((it) => !verdict || it.verdict === verdict);
  const wanted = search.trim().toLowerCase();
  if (!wanted) {
    return VERDICTS.map((heading) => ({
      heading,
      members: chosen.filter((it) => it.verdict === heading),
    }));
  }
  const ranked = chosen.map((session) => ({ session, rank: rankOf(session, wanted) }));
  const byName = ranked.filter((it) => it.rank >= 0).sort((one, other) => one.rank - other.rank);
  const others = ranked.filter((it) => it.rank < 0).map((it) => it.session);
  return [
    { heading: "by name", members: byName.map((it) => it.session) },
    {
      heading: "by text",
      members: others.filter((it) => (it.searchText ??= searchTextOf(it)).includes(wanted)),
    },
  ];
}

/** @param {Session} session @param {string} heading @param {Session | undefined} current */
function drawEntry(session, heading, current) {
  const made = link(hrefWith({ session: session.name, step: "" }), [session.name]);
  if (session === current) made.setAttribute("aria-current", "page");
  const entry = element("li", "", [
    made,
    heading === session.verdict ? null : element("small", "", [session.verdict]),
  ]);
  entry.dataset.verdict = session.verdict;
  return entry;
}

/** @param {Group} group @param {Session | undefined} current @returns {HTMLElement} */
function drawGroup(group, current) {
  const { heading, members } = group;
  const place = current ? members.indexOf(current) : -1;
  const listed = Math.max(listedOfGroup.get(heading) ?? PAGE_OF_LIST, place + 1);
  const entries = members.slice(0, listed).map((session) => drawEntry(session, heading, current));
  const title = element("h2", "", [`${heading} · ${members.length.toLocaleString("en")}`]);
  const drawn = element("section", "", [title, element("ul", "", entries)]);
  if (VERDICTS.includes(heading)) drawn.dataset.verdict = heading;
  if (members.length > listed) {
    const showMore = () => {
      listedOfGroup.set(heading, listed + PAGE_OF_LIST);
      const longer = drawGroup(group, current);
      replaceLinks(
        byId("list"),
        allIn(byId("list"), "section").map((it) => (it === drawn ? longer : it)),
      );
      allIn(longer, "a")[listed].focus();
    };
    drawn.append(
      button(`Show more of ${(members.length - listed).toLocaleString("en")}`, showMore),
    );
  }
  return drawn;
}

/**
 * It is scrolled to `sought`, so that Back on a phone comes to where the list was left.
 * @param {Group[]} groups @param {Session | undefined} current @param {Session | undefined} sought
 */
function drawList(groups, current, sought) {
  const drawn = groups.filter((it) => it.members.length).map((it) => drawGroup(it, current));
  const children = drawn.length ? drawn : [element("p", "hint", ["No session matches."])];
  const unsearched = paragraphIfAny(
    "hint unsearched",
    address.search.trim() && describeUnsearched(),
  );
  replaceLinks(byId("list"), unsearched ? [...children, unsearched] : children);
  const links = allIn(byId("list"), "a");
  const isSearching = document.activeElement === searchField;
  (isSearching ? links.at(0) : links.find((it) => it.textContent === sought?.name))?.scrollIntoView(
    { block: "nearest" },
  );
}

function describeUnsearched() {
  const cut = sessions.filter((it) => it.details?.screen?.left_out).length;
  const parts = [
    data.undetailed && `the screens of ${count(data.undetailed, "session")}`,
    cut && `a part of ${count(cut, "long session")}`,
    data.unlisted && `${count(data.unlisted, "session")} that it does not list`,
  ].filter(Boolean);
  return parts.length ? `The page has not searched what it leaves out: ${parts.join(", ")}.` : "";
}

function describeWhatIsLeftOut() {
  const screens = `To keep the page small, it leaves out the screens of ${count(data.undetailed, "session")}.`;
  const names = `It does not list ${count(data.unlisted, "more session")}.`;
  return [data.undetailed ? screens : "", data.unlisted ? names : ""].join(" ").trim();
}
