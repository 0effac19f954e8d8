// The Fleet view and the Node view.
/* global html, saved, size, duration, count, timeOf, href, route, Pod, Tag, Tile, Table, More, Bar, BarKey, UseBar */
/* global PodChart, HeadroomChart, UseChart, ChartNote, IncidentList */
/* exported Fleet, NodePage */

/** @type {Record<string, [string, string, string]>} Each state of a node, with its word, its tone and its meaning. */
const STATES = {
  BLOCKED: ["Blocked", "bad", "Short, and cannot evict"],
  SHORT: ["Short", "warn", "Nothing left to lend"],
  SILENT: ["Silent", "bad", "No report for 15 s"],
  WARNED: ["Warned", "note", "Such as a slow leak"],
  TIGHT: ["Tight", "note", "Not short yet, but close"],
  CALM: ["Calm", "good", "Nothing to do"],
};

/** @param {{state: string}} props */
function StateTag({ state }) {
  return html`<${Tag} tone=${STATES[state][1]}>${STATES[state][0]}<//>`;
}

/** @param {{row: FleetRow}} props */
function Doing({ row }) {
  return html`${row.doing} ${row.state === "SILENT" && `Its last report was at ${timeOf(row.lastMillis)}.`}
    ${row.incident && html` <a class="whole" href=${href("incident", { id: row.incident })}>See the incident</a>`}`;
}

/** @param {{row: FleetRow}} props */
function FleetLine({ row }) {
  return html`<tr>
    <td><${StateTag} state=${row.state} /></td>
    <td class="name"><a href=${href("node", { id: row.node })} title=${row.node}>${row.node}</a><small>${row.pool}</small></td>
    <td class="name">${row.cause && html`<span class="pod" title=${row.cause}>${row.cause}</span>`}
      ${row.use && html`<small>uses ${size(row.use.usedBytes)}, requests ${size(row.use.requestBytes)}</small>`}</td>
    <td class="number">${row.secondsLeft === null ? html`<span class="quiet">–</span>` : html`<b>${duration(row.secondsLeft)}</b>`}</td>
    <td class="words"><${Doing} row=${row} /></td>
    <td class="bars ${row.state === "SILENT" ? "old" : ""}">${row.scopes.map((scope) => html`<${Bar} scope=${scope} />`)}</td>
    <td class="number">${row.scopes.length > 0 && size(Math.min(...row.scopes.map((scope) => scope.roomBytes)))}</td>
  </tr>`;
}

/** @param {{view: FleetView, banner: Banner, source: Source}} props */
function Fleet({ view, banner, source }) {
  if (banner.nodes === 0) {
    return html`<div class="card empty"><h1>No node has reported</h1>
      ${saved || source.state === "STORED" ? html`<p>This copy holds no samples. Its decisions are under <a href=${href("incidents")}>Incidents</a>.</p>` : html`
      <p>Install the chart, or start <code>spillway collector</code> on a node. If collectors are running, <code>spillway doctor</code> finds what is in their way.</p>
      <p>To see the page at work without a cluster, run <code>spillway demo --ui</code>.</p>`}</div>`;
  }
  const needy = (view.counts.BLOCKED ?? 0) + (view.counts.SILENT ?? 0);
  const short = view.counts.SHORT ? `${count(view.counts.SHORT, "node")} ${view.counts.SHORT === 1 ? "is" : "are"} short of memory` : "Nothing needs you";
  return html`
    <h1>${needy ? `${count(needy, "blocked or silent node")} ${needy === 1 ? "needs" : "need"} you` : view.matching ? short : "No node matches"}</h1>
    <div class="tiles">${Object.entries(STATES).map(([state, [word, tone, meaning]]) => html`
      <${Tile} id=${state.toLowerCase()} value=${view.counts[state] ?? 0} label=${word} tone=${tone} note=${meaning} />`)}</div>
    <div class="above"><h2>Worst first</h2><${BarKey} /></div>
    <${Table} headings=${["State", "Node", "Cause", ">Full in", "What Spillway does", "A bar for each NUMA node", ">Least room"]}>
      ${view.rows.map((row) => html`<${FleetLine} key=${row.node} row=${row} />`)}<//>
    <${More} view=${view} />`;
}

/** @param {{view: NodeView, pod: PodRow}} props */
function PodLine({ view, pod }) {
  const charted = view.charts.pods.some((series) => series.path === pod.path);
  const name = charted ? html`<${Pod} node=${view.row.node} path=${pod.path} />` : html`<span class="pod"><i></i>${pod.path}</span>`;
  return html`<tr>
    <td class="name">${charted || !saved ? html`<a href=${href("node", { id: view.row.node, pod: pod.path })}>${name}</a>` : name}
      ${pod.held && html` <${Tag} tone="warn">Held<//>`}</td>
    <td>${pod.boundTo.length > 0 && html`<span class="quiet">NUMA ${pod.boundTo.join(", ")}</span>`}</td>
    <td class="bars"><${UseBar} used=${pod.now.usedBytes} request=${pod.now.requestBytes} /></td>
    <td class="number">${size(pod.now.requestBytes)}</td>
    <td class="number"><b>${size(pod.now.usedBytes)}</b></td>
    <td class="number">${pod.fenceInForce ? size(pod.now.fenceBytes) : html`<span class="quiet">(${size(pod.now.fenceBytes)})</span>`}</td>
    <td class="number">${pod.now.limitBytes ? size(pod.now.limitBytes) : html`<span class="quiet">none</span>`}</td>
    <td><a href=${href("workload", { id: pod.workload })}>Workload</a></td>
  </tr>`;
}

/** @param {{view: NodeView}} props */
function NodePage({ view }) {
  const { row, charts } = view;
  const chosen = charts.pods.find((pod) => pod.path === route().params.pod) ?? charts.pods[0];
  return html`
    <h1>${row.node} <${StateTag} state=${row.state} /></h1>
    <p class="lead">${row.cause && html`The cause is <${Pod} node=${row.node} path=${row.cause} />. `}
      ${row.secondsLeft !== null && `At the present rate the node will be full in ${duration(row.secondsLeft)}. `}<${Doing} row=${row} /></p>
    <div class="card scopes">${row.scopes.map((scope) => html`<section>
      <div class="above"><h2>${scope.name} <span class="quiet">${size(scope.sizeBytes)}</span></h2><${BarKey} scope=${scope} /></div><${Bar} scope=${scope} /></section>`)}</div>
    <${ChartNote} view=${view} />
    ${chosen && html`<div class="pair"><${PodChart} node=${row.node} charts=${charts} pod=${chosen} /><${HeadroomChart} charts=${charts} /></div>`}
    <div class="above"><h2>Pods</h2><span class="quiet">Choose a pod to chart it. A fence in brackets is not in force.</span></div>
    <${Table} headings=${["Pod", "Bound to", "Use against request", ">Request", ">Use", ">Fence", ">Limit", ""]}>
      ${view.pods.map((pod) => html`<${PodLine} key=${pod.path} view=${view} pod=${pod} />`)}<//>
    ${chosen && html`<${UseChart} node=${row.node} charts=${charts} />`}
    ${view.incidents.length > 0 && html`<h2>Incidents</h2><${IncidentList} rows=${view.incidents} />`}`;
}
