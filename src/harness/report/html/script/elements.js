//! Makes the page's elements. A program's text only ever enters one as a text node.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {ParentNode} parent @param {string} selector */
function allIn(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** Children that are null are left out. @param {string} tag @param {string} className @param {(Node | string | null)[]} children */
function element(tag, className, children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) if (child !== null) made.append(child);
  return made;
}

/** @param {string} kind @param {string | null | undefined} text */
function paragraphIfAny(kind, text) {
  return text ? element("p", kind, [text]) : null;
}

/** @param {string} address @param {(Node | string | null)[]} children */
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

/** Of many links, only the current one is a stop for Tab, and it keeps the focus. @param {HTMLElement} parent @param {HTMLElement[]} children */
function replaceLinks(parent, children) {
  const hadFocus = parent.contains(document.activeElement);
  parent.replaceChildren(...children);
  const links = allIn(parent, "a");
  const current = links.find((it) => it.hasAttribute("aria-current")) ?? links.at(0);
  for (const other of links) if (other !== current) other.tabIndex = -1;
  if (hadFocus) current?.focus({ preventScroll: true });
  return current;
}

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
