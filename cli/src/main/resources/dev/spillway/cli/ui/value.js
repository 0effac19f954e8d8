// The Value view: gains, misses and costs.
/* global html, size, duration, count, Tag, Tile, Table, TONES, MIB */
/* exported Value */

/** @type {[string, (total: Total) => number][]} */
const TOTAL_COLUMNS = [
  ["Stopped", (total) => total.stopped],
  ["Contained", (total) => total.contained],
  ["Foreseen", (total) => total.foreseen],
  ["Not stopped", (total) => total.missed + total.tooLate + total.couldNotHelp],
  ["Needless", (total) => total.needless],
  ["Nobody can know", (total) => total.slowed + total.unproven + total.unknown],
  ["Seconds held", (total) => total.costs.heldSeconds],
  ["Evictions", (total) => total.costs.evictions],
  ["Kills at a wall", (total) => total.costs.wallKills],
];

/** @param {{by: string, totals: Total[]}} props */
function Totals({ by, totals }) {
  return totals.some((total) => total.name !== "(none)") && html`<h2>By ${by.toLowerCase()}</h2>
    <${Table} headings=${[by, ...TOTAL_COLUMNS.map(([name]) => ">" + name)]}>${totals.map((total) => html`<tr key=${total.name}>
      <td class="name" title=${total.name}>${total.name}</td>
      ${TOTAL_COLUMNS.map(([, of]) => html`<td class="number ${of(total) ? "" : "quiet"}">${of(total) || "–"}</td>`)}</tr>`)}<//>`;
}

/** @param {{view: ValueView}} props */
function Value({ view }) {
  const { total } = view;
  const [stopped, contained, foreseen, missed, needless, unknown] = TOTAL_COLUMNS.map(([, of]) => of(total));
  const lead = total.medianLeadSeconds === null ? "" : `, ${duration(total.medianLeadSeconds)} ahead at the median`;
  return html`<h1>What Spillway was worth</h1>
    <div class="tiles">
      <${Tile} id="stopped" value=${stopped} label="Stopped" tone="good" note="Evicted, and no kill followed" />
      <${Tile} id="contained" value=${contained} label="Contained" tone="good" note="Only the held pod was killed" />
      <${Tile} id="foreseen" value=${foreseen} label="Foreseen" tone="note" note=${"In a dry run" + lead} />
      <${Tile} id="not-stopped" value=${missed} label="Not stopped" tone="bad" note="Missed, too late or refused" />
      <${Tile} id="needless" value=${needless} label="Needless" tone="warn" note="Would have gone for nothing" />
      <${Tile} id="unknowable" value=${unknown} label="Nobody can know" note="Harm might not have come" />
    </div>
    <div class="pair">
      <section><h2>What it cost</h2><div class="tiles">
        <${Tile} id="held" value=${duration(total.costs.heldSeconds)} label="Pods were held" />
        <${Tile} id="evictions" value=${total.costs.evictions} label="Evictions" />
        <${Tile} id="wall-kills" value=${total.costs.wallKills} label="Kills at a wall" />
      </div></section>
      ${view.requestedBytes > 0 && html`<section><h2>Requested and never used in ${duration(view.watchedSeconds)}</h2><div class="tiles">
        <${Tile} id="never-used" value=${`${(view.neverUsedBytes / 1024 / MIB).toLocaleString("en", { maximumFractionDigits: 1 })} GiB`} label=${`Of ${size(view.requestedBytes)} requested`} />
        <${Tile} value=${view.neverUsedNodes.toFixed(1)} label="Average nodes that this equals" />
      </div>${view.watchedSeconds < 72000 && html`<p class="quiet">That is less than a day, so daily peaks may be missing.</p>`}</section>`}
    </div>
    <h2>${count(view.counts.reduce((sum, each) => sum + each.incidents, 0), "incident")}</h2>
    <${Table} headings=${["Assessment", ">Incidents", "Means"]}>${view.counts.filter((each) => each.incidents > 0).map((each) => html`<tr key=${each.label}>
      <td><${Tag} tone=${TONES[each.assessment] ?? "plain"}>${each.label}<//></td><td class="number">${each.incidents}</td><td class="words">${each.meaning}</td></tr>`)}<//>
    <${Totals} by="Pool" totals=${view.byPool} />
    <${Totals} by="Namespace" totals=${view.byNamespace} />
    <${Totals} by="Workload" totals=${view.byWorkload} />`;
}
