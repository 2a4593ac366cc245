// Keeps the page current, and filters as the reader types. The server does all rendering, so the page also works without this.
"use strict";

const period = 1000 * Number(document.body.dataset.refresh);
const staleAfter = Math.max(1000 * Number(document.body.dataset.stale), 3 * period);
const patience = 10000;
const filter = document.getElementById("filter");
const frozen = document.getElementById("frozen");
let shownAt = new Date();
let timer;
let newest = 0; // the number of the last request, whose answer alone counts
let pressed = false; // a click or a selection may be under way

function refreshIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

function dimIfOld() {
  if (new Date() - shownAt > staleAfter) document.body.classList.add("old");
}

function freeze(why) {
  const words = `${why} This is the page as it was at ${shownAt.toISOString().slice(11, 19)} UTC.`;
  if (frozen.textContent !== words) frozen.textContent = words; // a screen reader would say it again
  frozen.hidden = false;
}

// load returns the page, or else why not.
async function load() {
  try {
    // location.href may hold a login, which fetch refuses.
    const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(patience) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (page.getElementById("report")) return { page };
    if (response.status === 401 || response.status === 403) return { why: "The login is no longer accepted: reload the page." };
    return { why: "The receiver is busy or restarting, or something else answers in its place." };
  } catch {
    return { why: "The receiver does not answer." };
  }
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// update makes a node like another. It keeps every node that it can, and with it the focus and what is under the pointer.
function update(node, model) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);

  const spare = new Map();
  for (const child of node.childNodes) spare.set(keyOf(child), [...(spare.get(keyOf(child)) ?? []), child]);
  const children = [...model.childNodes].map((wanted) => {
    const kept = spare.get(keyOf(wanted))?.shift();
    if (kept) update(kept, wanted);
    return kept ?? wanted;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  children.forEach((child, i) => {
    if (node.childNodes[i] !== child) node.insertBefore(child, node.childNodes[i] ?? null);
  });
}

function show(page) {
  const focused = document.activeElement;
  for (const id of ["head", "report"]) update(document.getElementById(id), page.getElementById(id));
  if (document.activeElement !== focused) focused.focus({ preventScroll: true }); // its row has moved
  filter.hidden = page.getElementById("filter").hidden;
  frozen.hidden = true;
  document.body.classList.remove("old");
  shownAt = new Date();
  dispatchEvent(new Event("refreshed"));
}

async function refresh() {
  dimIfOld();
  if (document.hidden) return;
  const request = ++newest;
  const { page, why } = await load();
  if (request !== newest) return;
  // The reader may have begun while the answer was on its way, so this is looked at only now.
  if (!page) {
    document.body.classList.add("old");
    freeze(why);
  } else if (!filter.contains(document.activeElement) && !getSelection().isCollapsed) {
    freeze("Paused while text is selected.");
  } else if (!pressed) {
    show(page);
  }
  refreshIn(period);
}

// withText returns an address with what has been typed.
function withText(address) {
  const url = new URL(address);
  url.searchParams.set("q", filter.elements.q.value);
  url.searchParams.delete("page");
  return url.search;
}

filter.elements.q.addEventListener("input", () => {
  history.replaceState(null, "", withText(location.href));
  for (const choice of document.querySelectorAll('.choices a[href^="?"]')) choice.setAttribute("href", withText(choice.href));
  newest++;
  refreshIn(100);
});
// After Back, a browser fills the fields with what was typed last, and not with what the list is filtered by.
addEventListener("pageshow", () => {
  const query = new URLSearchParams(location.search);
  for (const field of filter.querySelectorAll("input")) field.value = query.get(field.name) ?? "";
});
// The clipboard's own API is only for pages that came over TLS.
addEventListener("click", (event) => {
  if (event.target.id !== "copy") return;
  getSelection().selectAllChildren(document.getElementById("markdown"));
  if (!document.execCommand("copy")) return;
  getSelection().removeAllRanges();
  event.target.textContent = "Copied";
});
addEventListener("pointerdown", () => (pressed = true));
// A menu or a drag takes the pointer's release with it.
for (const name of ["pointerup", "pointercancel", "contextmenu", "dragend", "blur"]) addEventListener(name, () => (pressed = false));
addEventListener("pointermove", (event) => (pressed &&= event.buttons > 0));
document.addEventListener("visibilitychange", refresh);
refreshIn(period);
