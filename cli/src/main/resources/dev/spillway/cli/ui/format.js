// Numbers, times, addresses and colours. Page.java joins the scripts in this folder into one, so they share their names.
/* exported html, saved, clock, MIB, size, duration, count, timeOf, zone, route, href, podColour */
const { html } = htmPreact;

/** @type {Saved | null} The views of a saved copy. */
const saved = JSON.parse(document.getElementById("saved")?.textContent ?? "null");

/** A trace has no clock, so its times count from its start. */
const clock = { fromZero: false };

const MIB = 1024 * 1024;

/** @param {number} bytes */
function size(bytes) {
  const mib = bytes / MIB;
  if (mib >= MIB) return `${(mib / MIB).toFixed(1)} TiB`;
  return mib >= 1024 ? `${(mib / 1024).toFixed(1)} GiB` : `${Math.round(mib)} MiB`;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds >= 172800) return `${Math.round(seconds / 86400)} days`;
  if (seconds >= 7200) return `${(seconds / 3600).toFixed(1)} h`;
  return seconds >= 180 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds)} s`;
}

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

const TIME = new Intl.DateTimeFormat("en", { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const ZONE = new Intl.DateTimeFormat("en", { timeZoneName: "short" });

/** The browser's time zone at that time. @param {number} millis */
function zone(millis) {
  return clock.fromZero ? "" : (ZONE.formatToParts(millis).find((part) => part.type === "timeZoneName")?.value ?? "");
}

/** @param {number} millis @param {"full" | "zoned" | "bare"} [form] */
function timeOf(millis, form = "full") {
  if (clock.fromZero) return `+${Math.round(millis / 1000)} s`;
  const time = TIME.format(millis);
  return form === "bare" ? time : `${form === "full" ? DATE.format(millis) + ", " : ""}${time} ${zone(millis)}`;
}

/** The view and the parameters in the address. @returns {Route} */
function route() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  if (!path && saved) return { view: saved.start.view, params: { id: saved.start.id } };
  return { view: path || "fleet", params: Object.fromEntries(new URLSearchParams(search)) };
}

/** An address that keeps the filters. @param {string} view @param {Record<string, string | undefined>} [params] */
function href(view, params = {}) {
  const { namespace, pool } = route().params;
  const given = Object.entries({ namespace, pool, ...params }).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#/${view}${given.length ? "?" + new URLSearchParams(given) : ""}`;
}

const PALETTE = ["#3b82d6", "#e07b1f", "#1f9e77", "#c2529b", "#8a6fdc", "#a89411", "#17a2b8", "#a9674b", "#6f9e2b", "#e0607a"];

/** @type {Map<string, Map<string, string>>} */
const coloursByNode = new Map();

/** A pod's colour follows from its name, unless a neighbour already has that one. It then stays. @param {string} node @param {string} pod */
function podColour(node, pod) {
  const given = coloursByNode.get(node) ?? new Map();
  coloursByNode.set(node, given);
  if (!given.has(pod)) {
    const first = [...pod].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0) % PALETTE.length;
    const taken = new Set(given.values());
    const free = [...PALETTE.slice(first), ...PALETTE.slice(0, first)].find((colour) => !taken.has(colour));
    given.set(pod, free ?? `hsl(${(given.size * 137.5) % 360} 45% 55%)`);
  }
  return /** @type {string} */ (given.get(pod));
}
