import { ROWS_AT_ONCE } from "./lists.ts";

/**
 * The page's only script. It builds no markup: it picks among pieces that were escaped when the page was made.
 * The address holds all of its state: `#run-ID` is one review, and `#findings?fate=open` a place and its filters.
 */
export const SCRIPT = `
const byId = (id) => document.getElementById(id);
const unpacked = new Map();
function unpack(name) {
  if (!unpacked.has(name)) {
    const text = atob(byId("packed-" + name).textContent);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    unpacked.set(name, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(name);
}

const controls = () => [...document.querySelectorAll("select[name], input[name]")];
const chosen = (name) => controls().find((control) => control.name === name).value;
const filters = () => new URLSearchParams(controls().filter(({ value }) => value).map(({ name, value }) => [name, value]));
const FACETS = { findings: ["repository", "fate", "priority"], reviews: ["repository"] };
const limits = { findings: ${ROWS_AT_ONCE}, reviews: ${ROWS_AT_ONCE} };
const viewOf = (list) => JSON.stringify([limits[list], ...[list, ...FACETS[list]].map(chosen)]);
const shown = { overview: "" };

async function matching(list) {
  const { header, rows } = await unpack(list);
  const facets = FACETS[list].map((name) => [name, chosen(name)]).filter(([, value]) => value);
  const words = chosen(list).toLowerCase().split(/\\s+/).filter(Boolean);
  const textOf = (row) => (row.text ??= [...Object.values(row.record), row.words].join(" ").toLowerCase());
  const fits = (row) =>
    facets.every(([name, value]) => row.record[name] === value) && words.every((word) => textOf(row).includes(word));
  return { header, rows: rows.filter(fits), total: rows.length };
}

async function showList(list) {
  if (shown[list] === viewOf(list)) return;
  const { rows, total } = await matching(list);
  const section = byId(list);
  shown[list] = viewOf(list);
  section.querySelector(".rows").innerHTML = rows.slice(0, limits[list]).map(({ markup }) => markup).join("");
  const counts = rows.length < total ? [rows.length, total] : [total];
  section.querySelector("output").textContent = counts.map((count) => count.toLocaleString("en")).join(" of ");
  section.querySelector("[data-more]").hidden = rows.length <= limits[list];
}

async function showOverview() {
  if (shown.overview === chosen("repository")) return;
  const overviews = new Map(await unpack("overviews"));
  shown.overview = chosen("repository");
  byId("overview").innerHTML = overviews.get(shown.overview);
}

const show = () => Promise.all([showOverview(), showList("findings"), showList("reviews")]);

async function followAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  const wanted = new URLSearchParams(query);
  if (place.startsWith("run-")) wanted.set("reviews", decodeURIComponent(place.slice(4)));
  for (const control of controls()) {
    control.value = wanted.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  await show();
  const target = byId(decodeURIComponent(place));
  if (target?.matches("details")) {
    await fill(target);
    target.open = true;
  }
  target?.scrollIntoView();
}

async function fill(review) {
  if (!review.dataset.pack) return;
  const details = await unpack(review.dataset.pack);
  if (!review.dataset.pack) return;
  delete review.dataset.pack;
  review.insertAdjacentHTML("beforeend", details[review.id.slice(4)]);
}

async function save(list, format) {
  const { header, rows } = await matching(list);
  // Without the byte-order mark, Excel does not read a file as UTF-8.
  const parts = format === "csv"
    ? ["\\ufeff", header, ...rows.map(({ csv }) => csv)]
    : [JSON.stringify(rows.map(({ record }) => record), null, 2)];
  const href = URL.createObjectURL(new Blob(parts, { type: format === "csv" ? "text/csv" : "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "riffle-" + list + "." + format }).click();
}

addEventListener("DOMContentLoaded", () => {
  document.body.classList.add("scripted");
  for (const list in FACETS) shown[list] = JSON.stringify([limits[list], "", ...FACETS[list].map(() => "")]);
  followAddress();
});
addEventListener("hashchange", followAddress);
addEventListener("input", ({ target }) => {
  for (const list in FACETS) if ([list, ...FACETS[list]].includes(target.name)) limits[list] = ${ROWS_AT_ONCE};
  history.replaceState(null, "", "#" + (target.closest("section")?.id ?? "") + "?" + filters());
  show();
});
// This event does not bubble, so it is caught on its way down.
addEventListener("toggle", ({ target }) => fill(target), true);
addEventListener("click", ({ target }) => {
  const list = target.closest("section")?.id;
  if (target.matches("nav a")) target.hash = target.hash.split("?")[0] + "?" + filters();
  if (target.matches("a[href^='#']") && target.hash === location.hash) followAddress();
  if (target.dataset.save) save(list, target.dataset.save);
  if (target.matches("[data-more]")) {
    limits[list] *= 4;
    showList(list);
  }
});
`;
