// The frame around the views, and the loop that keeps them fresh.
/* global html, saved, clock, count, timeOf, route, href, Tag, Fleet, NodePage, Incidents, Incident, Workloads, Workload, Value */

/** @type {Map<string, [Function, string]>} Each view, with its tab. */
const VIEWS = new Map(/** @type {[string, [Function, string]][]} */ ([
  ["fleet", [Fleet, "Fleet"]],
  ["node", [NodePage, "Fleet"]],
  ["incidents", [Incidents, "Incidents"]],
  ["incident", [Incident, "Incidents"]],
  ["workloads", [Workloads, "Workloads"]],
  ["workload", [Workload, "Workloads"]],
  ["value", [Value, "Value"]],
]));
const TABS = ["Fleet", "Incidents", "Workloads", "Value"];

/** @type {Record<string, [string, string]>} */
const MODES = {
  DRY_RUN: ["Dry run", "note"],
  FENCES_ONLY: ["Fences only", "note"],
  FENCES: ["Fences", "note"],
  ENFORCING: ["Enforcing", "good"],
  PAUSED: ["Paused", "warn"],
  UNKNOWN: ["Mode unknown", "plain"],
};

/** The server answers within five seconds, even with no news. */
const PATIENCE_MILLIS = 9000;

/** @type {{view: string, answer: Answer | null, unreachable: boolean, following: AbortController}} */
const shown = { view: "", answer: null, unreachable: false, following: new AbortController() };

/** @param {Record<string, string>} change */
function filter(change) {
  const { view, params } = route();
  const list = params.id ? (VIEWS.get(view)?.[1] ?? "Fleet").toLowerCase() : view;
  location[list === view && "q" in change ? "replace" : "assign"](href(list, { q: params.q, ...change }));
}

/** @param {{name: string, label: string, choices: string[]}} props */
function Choice({ name, label, choices }) {
  const chosen = route().params[name] ?? "";
  const onChange = (/** @type {Event} */ event) => filter({ [name]: /** @type {HTMLSelectElement} */ (event.target).value });
  const all = [...new Set([...choices, chosen])].filter(Boolean);
  return all.length > 0 && html`<select id=${name} aria-label=${name} value=${chosen} onChange=${onChange}>
    <option value="">${label}</option>${all.map((choice) => html`<option key=${choice} value=${choice}>${choice}</option>`)}</select>`;
}

/** @param {{banner?: Banner}} props */
function Header({ banner }) {
  const { view, params } = route();
  const onInput = (/** @type {Event} */ event) => filter({ q: /** @type {HTMLInputElement} */ (event.target).value });
  return html`<header>
    <strong>Spillway</strong>
    <nav>${TABS.map((tab) => html`<a href=${href(tab.toLowerCase())} aria-current=${VIEWS.get(view)?.[1] === tab ? "page" : null}>${tab}</a>`)}</nav>
    ${!saved && html`<div class="filters">
      <${Choice} name="namespace" label="All namespaces" choices=${banner?.namespaces ?? []} />
      <${Choice} name="pool" label="All pools" choices=${banner?.pools ?? []} />
      <input id="search" type="search" aria-label="Search" placeholder="Search nodes and pods  /" value=${params.q ?? ""} onInput=${onInput} />
    </div>`}
  </header>`;
}

/** Why what is shown may be out of date. @param {Source | undefined} source */
function staleness(source) {
  const since = source?.nowMillis ? ` What you see is from ${timeOf(source.nowMillis)}.` : "";
  if (shown.unreachable) return `The page's server does not answer.${since} The page keeps trying.`;
  return source?.state === "LOST" ? `${source.detail}.${since} The page keeps trying.` : "";
}

/** @param {{answer: Answer}} props */
function Status({ answer: { banner, source } }) {
  const more = banner.silentNodes - banner.someSilent.length;
  /** @type {Record<string, string>} */
  const freshness = {
    LIVE: `Live, ${timeOf(source.nowMillis, "zoned")}`,
    CATCHING_UP: "Catching up with the topics…",
    STORED: `${source.detail}. As of ${timeOf(source.nowMillis)}`,
    RECORDING: "A recording: nothing acted on it, and times count from its start",
  };
  const state = staleness(source) ? "LOST" : source.state;
  return html`<div class="status">
    <span id="mode"><${Tag} tone=${MODES[banner.mode][1]}>${MODES[banner.mode][0]}<//> ${banner.modeText}</span>
    ${banner.silentNodes > 0 && html`<span id="silent-nodes"><b>${count(banner.silentNodes, "silent node")}:</b>
      ${banner.someSilent.map((id, index) => html`${index ? ", " : " "}<a href=${href("node", { id })}>${id}</a>`)}${more > 0 && ` and ${more} more`}</span>`}
    ${banner.droppedUntilMillis > 0 && html`<span>Decisions before ${timeOf(banner.droppedUntilMillis)} are left out. <code>spillway audit</code> has them.</span>`}
    <span id="freshness" class=${state.toLowerCase()}>${freshness[state] ?? "Not live"}</span>
  </div>`;
}

function App() {
  const { answer, view } = shown;
  const stale = staleness(answer?.source);
  const View = VIEWS.get(view)?.[0];
  const missing = html`<div class="card empty"><h1>Not found</h1><p>${saved ? "This copy does not hold it." : "It is gone, or it has not been read yet."}</p></div>`;
  return html`<${Header} banner=${answer?.banner} />
    ${answer && html`<${Status} answer=${answer} />`}
    <div id="stale" role="alert">${stale}</div>
    <main class=${stale ? "old" : ""} data-view=${view}>${answer && (View && answer.view ? html`<${View} ...${answer} />` : missing)}</main>`;
}

function draw() {
  clock.fromZero = shown.answer?.source.state === "RECORDING";
  htmPreact.render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
}

/** @param {string} view @param {Answer} answer */
function show(view, answer) {
  if (view !== shown.view) scrollTo(0, 0);
  Object.assign(shown, { view, answer, unreachable: false });
  draw();
}

/** Asks for each change only once the last is drawn. A hidden tab draws nothing, and so asks for nothing. @param {Route} where @param {AbortSignal} left */
async function follow({ view, params }, left) {
  let after = "";
  while (!left.aborted) {
    try {
      const signal = AbortSignal.any([left, AbortSignal.timeout(PATIENCE_MILLIS)]);
      const response = await fetch(`api/${encodeURIComponent(view)}?${new URLSearchParams({ ...params, after })}`, { signal });
      /** @type {Answer} */
      const answer = await response.json();
      after = String(answer.version);
      if (!left.aborted) show(view, answer);
    } catch (failure) {
      if (left.aborted) return;
      console.warn(failure);
      after = "";
      shown.unreachable = true;
      draw();
      await new Promise((resume) => setTimeout(resume, 1000));
    }
    await new Promise(requestAnimationFrame);
  }
}

function navigate() {
  const where = route();
  document.title = `${where.params.id || VIEWS.get(where.view)?.[1] || "Not found"} · Spillway`;
  if (saved) {
    show(where.view, { ...saved, version: 0, view: saved.views[`${where.view}/${where.params.id ?? ""}`] });
    return;
  }
  shown.following.abort();
  shown.following = new AbortController();
  draw();
  void follow(where, shown.following.signal);
}

addEventListener("hashchange", navigate);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key === "/" && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    search?.blur();
  }
});
navigate();
