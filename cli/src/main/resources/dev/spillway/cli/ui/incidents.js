// The list of incidents, and one incident.
/* global html, duration, count, timeOf, href, Pod, Tag, Table, More, KINDS, PodChart, HeadroomChart, ChartNote */
/* exported TONES, IncidentList, Incidents, Incident */

/** @type {Record<string, string | undefined>} */
const TONES = {
  STOPPED: "good", CONTAINED: "good", FORESEEN: "note", OPEN: "warn", NEEDLESS: "warn", TOO_LATE: "bad", COULD_NOT_HELP: "bad", MISSED: "bad",
};

/** @param {Costs} costs */
function costOf(costs) {
  const parts = [
    costs.heldSeconds && `held for ${duration(costs.heldSeconds)}`,
    costs.evictions && count(costs.evictions, "eviction"),
    costs.wallKills && `${count(costs.wallKills, "kill")} at a wall`,
  ];
  return parts.filter(Boolean).join(", ") || "none";
}

/** @param {{rows: IncidentRow[]}} props */
function IncidentList({ rows }) {
  return html`<${Table} headings=${["Began", "Assessment", "What happened", "Cost"]}>${rows.map((row) => html`<tr key=${row.id}>
    <td class="time">${timeOf(row.timeMillis)}</td>
    <td><${Tag} tone=${TONES[row.assessment] ?? "plain"}>${row.label}<//></td>
    <td class="words"><a class="story" href=${href("incident", { id: row.id })}>${row.story}</a></td>
    <td class="quiet">${costOf(row.costs)}</td>
  </tr>`)}<//>`;
}

/** @param {{view: {matching: number, rows: IncidentRow[]}}} props */
function Incidents({ view }) {
  if (view.matching === 0) {
    return html`<div class="card empty"><h1>No incidents</h1><p>An incident begins when a pod reaches its fence, a node runs short, or the kernel kills a process.</p></div>`;
  }
  return html`<h1>${count(view.matching, "incident")}</h1><${IncidentList} rows=${view.rows} /><${More} view=${view} />`;
}

/** @param {{step: Step}} props */
function StepLine({ step }) {
  const [word, tone] = KINDS[step.kind] ?? [step.kind, "plain"];
  return html`<tr>
    <td class="time">${timeOf(step.timeMillis, "zoned")}</td>
    <td><${Tag} tone=${tone}>${word}<//></td>
    <td class="words">${step.summary}${step.outcomes.map((outcome) => html`<small>${outcome}</small>`)}</td>
    <td class="quiet"><code>${step.id}</code><small>${step.rule}</small></td>
  </tr>`;
}

/** @param {{view: IncidentView}} props */
function Incident({ view }) {
  const { row, charts } = view;
  return html`
    <p class="quiet crumbs">${timeOf(row.timeMillis)} · <a href=${href("node", { id: row.node })}>${row.node}</a>
      ${view.workloads.map((id) => html` · <a href=${href("workload", { id })}>${id}</a>`)}</p>
    <h1 class="sentence">${row.story}</h1>
    <p class="lead"><${Tag} tone=${TONES[row.assessment] ?? "plain"}>${row.label}<//> ${view.meaning} <span class="quiet">Cost: ${costOf(row.costs)}.</span></p>
    <${ChartNote} view=${view} />
    ${charts.timesMillis.length > 0 && html`<div class="pair">
      ${charts.pods.map((pod) => html`<${PodChart} key=${pod.path} node=${row.node} charts=${charts} pod=${pod} />`)}<${HeadroomChart} charts=${charts} /></div>`}
    <h2>Decisions</h2>
    <${Table} headings=${["Time", "Decision", "Why, and what came of it", "Id and rule"]}>${view.steps.map((step) => html`<${StepLine} key=${step.id} step=${step} />`)}<//>
    ${view.omittedSteps > 0 && html`<p class="quiet">${count(view.omittedSteps, "more decision")} are left out. <code>spillway audit</code> lists them all.</p>`}
    ${view.ranking.length > 0 && html`<h2>Ranking</h2><${Table} headings=${["Rank", "Pod", "The case against it"]}>${view.ranking.map((pod, index) => html`
      <tr><td class="time">${index + 1}</td><td class="name"><${Pod} node=${row.node} path=${pod.pod} /></td><td class="words">${pod.why}</td></tr>`)}<//>`}
    ${view.spared.length > 0 && html`<h2>Why each other pod was spared</h2><${Table} headings=${["Pod", "Reason"]}>${view.spared.map((pod) => html`
      <tr><td class="name" title=${pod.pod}>${pod.pod}</td><td class="words">${pod.why}</td></tr>`)}<//>`}
    ${view.facts.length > 0 && html`<h2>Readings</h2><ul class="card facts">${view.facts.map((fact) => html`<li>${fact}</li>`)}</ul>`}`;
}
