// Pieces that several views use. Names are only ever text nodes.
/* global html, size, podColour */
/* exported Pod, Tag, Tile, Table, More, Bar, BarKey, UseBar */

/** @param {{node: string, path: string}} props */
function Pod({ node, path }) {
  return html`<span class="pod" title=${path}><i style=${{ background: podColour(node, path) }}></i>${path}</span>`;
}

/** @param {{tone: string, children: unknown}} props */
function Tag({ tone, children }) {
  return html`<span class="tag ${tone}">${children}</span>`;
}

/** @param {{id?: string, value: string | number, label: string, tone?: string, note?: string}} props */
function Tile({ id, value, label, tone, note }) {
  return html`<div class="tile ${value ? tone : "zero"}">
    <b id=${id}>${value.toLocaleString("en")}</b><span>${label}</span>${note && html`<small>${note}</small>`}
  </div>`;
}

/** A heading that begins with ">" is of numbers. @param {{headings: string[], children: unknown}} props */
function Table({ headings, children }) {
  return html`<div class="card scroll"><table>
    <thead><tr>${headings.map((text) => html`<th scope="col" class=${text[0] === ">" ? "number" : ""}>${text.replace(/^>/, "")}</th>`)}</tr></thead>
    <tbody>${children}</tbody>
  </table></div>`;
}

/** @param {{view: {matching: number, rows: unknown[]}}} props */
function More({ view }) {
  const hidden = view.matching - view.rows.length;
  return hidden > 0 && html`<p class="quiet">${hidden.toLocaleString("en")} more are not listed. A filter or a search finds them.</p>`;
}

/** @type {[Exclude<keyof ScopeBar, "name">, string, string][]} */
const BAR_PARTS = [
  ["systemBytes", "System", "The kernel, the host's programs and the watermarks"],
  ["owedBytes", "Owed", "What pods use within their requests"],
  ["borrowedBytes", "Borrowed", "What pods use beyond their requests"],
  ["cacheBytes", "Cache", "Hot cache, and what pods usually swing into"],
  ["roomBytes", "Room", "What can still be lent"],
  ["reserveBytes", "Reserve", "What is left of the memory that is never lent"],
];

/** @param {{scope: ScopeBar}} props */
function Bar({ scope }) {
  const words = BAR_PARTS.map(([part, name]) => `${name} ${size(scope[part])}`).join(", ");
  return html`<div class="bar" role="img" aria-label="${scope.name}: ${words}" title="${scope.name}: ${words}">
    ${BAR_PARTS.map(([part, name]) => html`<i class=${name.toLowerCase()} style=${{ flexGrow: String(scope[part] / scope.sizeBytes) }}></i>`)}
  </div>`;
}

/** @param {{scope?: ScopeBar}} props */
function BarKey({ scope }) {
  return html`<ul class="key">${BAR_PARTS.map(([part, name, meaning]) => html`
    <li title=${meaning}><i class=${name.toLowerCase()}></i>${name} ${scope && html`<b>${size(scope[part])}</b>`}</li>`)}</ul>`;
}

/** Use against a request. @param {{used: number, request: number}} props */
function UseBar({ used, request }) {
  const share = (/** @type {number} */ bytes) => ({ flexGrow: String(Math.max(0, bytes) / Math.max(1, used, request)) });
  return html`<div class="bar use" role="img" aria-label="uses ${size(used)} and requests ${size(request)}">
    <i class="owed" style=${share(Math.min(used, request))}></i><i class="borrowed" style=${share(used - request)}></i><i class="room" style=${share(request - used)}></i>
  </div>`;
}
