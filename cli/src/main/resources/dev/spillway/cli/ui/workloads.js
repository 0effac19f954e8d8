// The list of workloads, and one workload for its owner.
/* global html, size, duration, count, href, Pod, Tag, Tile, Table, More, UseBar, IncidentList */
/* exported Workloads, Workload */

/** @type {Record<string, [string, string]>} */
const CHANGES = {
  MEND_LEAK: ["Mend the leak", "bad"],
  RAISE_REQUEST: ["Raise the request", "warn"],
  WATCH: ["Watch it", "note"],
  LOWER_REQUEST: ["Lower the request", "note"],
  TOO_LITTLE_DATA: ["Too little data", "plain"],
};

/** @param {number} bytes */
function sizeOrDash(bytes) {
  return bytes > 0 ? size(bytes) : html`<span class="quiet">–</span>`;
}

/** @param {{view: {matching: number, rows: WorkloadRow[]}}} props */
function Workloads({ view }) {
  return html`<h1>${count(view.matching, "workload")}</h1>
    <p class="lead quiet">The request and the use are of the largest pod. The columns Borrowed and Never used are totals over all pods.</p>
    <${Table} headings=${["Workload", ">Incidents", ">Pods", "Use against request", ">Request", ">Use", ">Borrowed", ">Never used"]}>
      ${view.rows.map((row) => html`<tr key=${row.id}>
        <td class="name"><a href=${href("workload", { id: row.id })} title=${row.id}>${row.id}</a></td>
        <td class="number">${row.incidents ? html`<${Tag} tone="warn">${row.incidents}<//>` : html`<span class="quiet">–</span>`}</td>
        <td class="number">${row.pods}</td>
        <td class="bars">${row.pods > 0 && html`<${UseBar} used=${row.usedBytes} request=${row.requestBytes} />`}</td>
        ${[row.requestBytes, row.usedBytes, row.borrowedBytes, row.neverUsedBytes].map((bytes) => html`<td class="number">${sizeOrDash(bytes)}</td>`)}
      </tr>`)}<//>
    <${More} view=${view} />`;
}

/** Without HTTPS or loopback a page has no clipboard, so the text is also selected. @param {{text: string}} props */
function Patch({ text }) {
  const [copied, setCopied] = htmPreact.useState(false);
  const code = htmPreact.useRef(/** @type {HTMLElement | null} */ (null));
  const copy = () => {
    getSelection()?.selectAllChildren(/** @type {HTMLElement} */ (code.current));
    navigator.clipboard?.writeText(text).then(() => setCopied(true), () => setCopied(false));
  };
  return html`<div class="patch"><code ref=${code}>${text}</code><button onClick=${copy}>${copied ? "Copied" : "Copy"}</button></div>`;
}

/** @param {{view: WorkloadView}} props */
function Advice({ view }) {
  const { advice } = view;
  if (!advice) {
    return html`<p>${view.problem || (view.pending ? "Reading its samples…" : "The samples that were read show nothing to change.")}</p>`;
  }
  return html`<p><${Tag} tone=${CHANGES[advice.change][1]}>${CHANGES[advice.change][0]}<//> ${advice.text}</p>
    ${advice.patch && html`<${Patch} key=${advice.patch} text=${advice.patch} />`}
    <p class="quiet">It peaked at ${size(advice.peakBytes)} in ${duration(advice.seenSeconds)} of samples.
      ${advice.littleData && html` That is too short to show a daily cycle. <code>spillway advise</code> reads a whole day.`}</p>`;
}

/** @param {{view: WorkloadView}} props */
function Workload({ view }) {
  const { row } = view;
  return html`<h1>${row.id}</h1>
    <div class="tiles">
      <${Tile} value=${row.incidents} label="Incidents" tone="warn" />
      <${Tile} value=${row.pods} label="Pods" />
      <${Tile} value=${size(row.borrowedBytes)} label="Borrowed beyond requests" />
      <${Tile} value=${size(row.neverUsedBytes)} label="Requested and never used" />
    </div>
    <h2>What to change</h2><div class="card advice"><${Advice} view=${view} /></div>
    ${view.incidents.length > 0 && html`<h2>Incidents</h2><${IncidentList} rows=${view.incidents} />`}
    ${view.pods.length > 0 && html`<h2>Pods</h2><${Table} headings=${["Pod", "Node", "Use against request", ">Request", ">Use", ">Peak with cache"]}>
      ${view.pods.map(({ node, use }) => html`<tr key=${use.pod.uid}>
        <td class="name"><${Pod} node=${node} path=${`${use.pod.namespace}/${use.pod.name}`} /></td>
        <td class="name"><a href=${href("node", { id: node, pod: `${use.pod.namespace}/${use.pod.name}` })}>${node}</a></td>
        <td class="bars"><${UseBar} used=${use.usedBytes} request=${use.requestBytes} /></td>
        ${[use.requestBytes, use.usedBytes, use.peakBytes].map((bytes) => html`<td class="number">${sizeOrDash(bytes)}</td>`)}
      </tr>`)}<//>`}`;
}
