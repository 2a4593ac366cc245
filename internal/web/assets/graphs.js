// Shows the graphs' values at the time under the pointer or the finger, or where the arrow keys have led.
"use strict";

let chosenTime = null; // in Unix milliseconds, so that it outlasts a refresh; null for the newest point

const places = () => JSON.parse(document.querySelector("[data-places]")?.dataset.places ?? "[]");

function nearest(points, distance) {
  return points.reduce((best, point, i) => (distance(point) <= distance(points[best]) ? i : best), 0);
}

function chosenIndex(points) {
  // Times are counted back from now, so they may shift by a millisecond.
  return chosenTime === null ? points.length - 1 : Math.max(points.findLastIndex(([, , at]) => at <= chosenTime + 50), 0);
}

// showValues is also called after each refresh, which puts the newest values back.
function showValues(left) {
  const points = places();
  if (!points.length) return;
  const i = chosenIndex(points);
  const [from, to] = points[i];
  for (const readout of document.querySelectorAll("[data-values]")) readout.textContent = JSON.parse(readout.dataset.values)[i];
  for (const cursor of document.querySelectorAll(".cursor")) {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${left >= from && left <= to ? left : (from + to) / 2}%`);
    cursor.classList.toggle("shown", chosenTime !== null);
  }
  for (const graph of document.querySelectorAll(".graph")) {
    graph.setAttribute("aria-valuemax", points.length - 1);
    graph.setAttribute("aria-valuenow", i);
    graph.setAttribute("aria-valuetext", graph.closest("figure").querySelector("figcaption").textContent);
  }
}

function point(event) {
  const graph = event.target.closest?.(".graph");
  if (graph) {
    const box = graph.getBoundingClientRect();
    const left = (100 * (event.clientX - box.left)) / box.width;
    const points = places();
    chosenTime = points[nearest(points, ([from, to]) => Math.max(from - left, left - to, 0))][2];
    showValues(left);
  } else if (chosenTime !== null && (event.type === "pointerdown" || event.pointerType === "mouse")) {
    chosenTime = null;
    showValues();
  }
}

addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("keydown", (event) => {
  if (!event.target.closest?.(".graph") || event.altKey || event.ctrlKey || event.metaKey) return;
  const points = places();
  const move = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -points.length, End: points.length, Escape: 0 }[event.key];
  if (move === undefined) return;
  event.preventDefault();
  chosenTime = move ? points[Math.min(Math.max(chosenIndex(points) + move, 0), points.length - 1)][2] : null;
  showValues();
});
addEventListener("refreshed", () => showValues());
showValues();
