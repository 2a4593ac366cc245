// Keeps the page current, and filters as the reader types. The server does all rendering, so the page also works without this.
"use strict";

const period = 1000 * Number(document.body.dataset.refresh);
const patience = 10000;
const filter = document.getElementById("filter");
const frozen = document.getElementById("frozen");
let shownAt = new Date();
let timer;
let newest = 0; // the number of the last request, whose answer alone counts

function refreshIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

function freeze(why) {
  frozen.textContent = `${why} This is the page as it was at ${shownAt.toLocaleString()}.`;
  frozen.hidden = false;
}

async function load() {
  // location.href may hold a login, which fetch refuses.
  const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(patience) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("report")) throw new Error(`HTTP ${response.status}`);
  return page;
}

function show(page) {
  const focused = document.activeElement?.getAttribute("href");
  for (const id of ["head", "report"]) document.getElementById(id).replaceWith(page.getElementById(id));
  if (focused) [...document.links].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
  filter.hidden = page.getElementById("filter").hidden;
  frozen.hidden = true;
  shownAt = new Date();
}

async function refresh() {
  if (document.hidden) return;
  const request = ++newest;
  if (document.activeElement !== filter.elements.q && !getSelection().isCollapsed) {
    freeze("Paused while text is selected.");
  } else {
    try {
      const page = await load();
      if (request === newest) show(page);
    } catch (error) {
      if (request === newest) freeze(`The receiver does not answer (${error.message}).`);
    }
  }
  if (request === newest) refreshIn(period);
}

filter.addEventListener("input", () => {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(filter))}`);
  newest++;
  refreshIn(100);
});
document.addEventListener("visibilitychange", refresh);
refreshIn(period);
