// Charts over time, with decisions marked.
/* global html, size, timeOf, zone, podColour, Pod, MIB */
/* exported KINDS, PodChart, HeadroomChart, UseChart, ChartNote */

/** @type {Record<string, [string, string]>} Each kind of decision, with its word and its tone. */
const KINDS = {
  HOLD: ["Hold", "warn"],
  MOVE: ["Move", "warn"],
  RESIZE: ["Resize", "note"],
  RELEASE: ["Release", "plain"],
  EVICT: ["Decided to evict", "bad"],
  NO_USEFUL_VICTIM: ["No victim", "bad"],
  OOM_KILL: ["OOM kill", "bad"],
  RELIEVED: ["Relieved", "good"],
  WARN: ["Warning", "warn"],
};

/** @param {string} name */
function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Labels take the first of three rows in which they fit, and a repeat of a kind has none. @param {import("uplot")} plot @param {Mark[]} marks */
function drawMarks(plot, marks) {
  const { ctx, bbox } = plot;
  const unit = devicePixelRatio;
  const rowEnds = [0, 0, 0];
  ctx.save();
  ctx.font = `600 ${11 * unit}px system-ui, sans-serif`;
  ctx.textAlign = "left";
  ctx.textBaseline = "bottom";
  ctx.lineWidth = unit;
  ctx.setLineDash([]);
  marks.forEach((mark, index) => {
    const x = plot.valToPos(mark.timeMillis, "x", true);
    if (x < bbox.left - 1 || x > bbox.left + bbox.width + 1) return;
    const [word, tone] = KINDS[mark.kind] ?? [mark.kind, "plain"];
    const width = ctx.measureText(word).width;
    const left = Math.min(x - width / 2, ctx.canvas.width - width);
    const row = marks[index - 1]?.kind === mark.kind ? -1 : rowEnds.findIndex((end) => end < left);
    const top = bbox.top - Math.max(0, row) * 12 * unit;
    ctx.strokeStyle = ctx.fillStyle = themed(tone);
    ctx.globalAlpha = row < 0 ? 0.3 : 1;
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    if (row >= 0) {
      ctx.fillText(word, left, top - unit);
      rowEnds[row] = left + width + 4 * unit;
    }
  });
  ctx.restore();
}

/** @param {number[] | undefined} dash */
function legendDash(dash) {
  if (!dash) return "solid";
  return dash[0] > 2 ? "dashed" : "dotted";
}

/** @param {Line[]} lines @param {number} width @param {() => Mark[]} marks @returns {import("uplot").Options} */
function chartOptions(lines, width, marks) {
  const axis = { stroke: () => themed("quiet"), grid: { stroke: () => themed("line"), width: 1 }, ticks: { show: false }, font: "11px system-ui, sans-serif" };
  return {
    width,
    height: 240,
    ms: 1,
    padding: [38, 28, 0, 0],
    legend: { markers: { dash: (_plot, series) => legendDash(lines[series - 1]?.dash) } },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { y: { range: (_plot, _least, most) => [0, Math.max(1, most) * 1.05] } },
    axes: [
      { ...axis, space: 62, size: 28, values: (_plot, times) => times.map((time) => timeOf(time, "bare")) },
      { ...axis, size: 66, incrs: Array.from({ length: 26 }, (_, power) => 2 ** power), values: (_plot, sizes) => sizes.map((mib) => (mib >= 1024 ? `${+(mib / 1024).toFixed(2)} GiB` : `${mib} MiB`)) },
    ],
    series: [
      { label: "Time", value: (plot, time) => timeOf(time ?? plot.data[0].at(-1) ?? 0, "zoned") },
      ...lines.map((line, index) => ({
        label: line.label,
        stroke: () => (line.colour.startsWith("--") ? themed(line.colour.slice(2)) : line.colour),
        dash: line.dash,
        width: line.dash ? 1.5 : 2,
        points: { show: false },
        value: (/** @type {import("uplot")} */ plot, /** @type {number | null} */ mib, /** @type {number} */ _series, /** @type {number | null} */ at) => {
          const shown = at === null ? plot.data[index + 1].at(-1) : mib;
          return typeof shown === "number" ? size(shown * MIB) : "–";
        },
      })),
    ],
    hooks: { draw: [(plot) => drawMarks(plot, marks())] },
  };
}

/** @param {{title: unknown, charts: Charts, lines: Line[]}} props */
function Chart({ title, charts, lines }) {
  const { useRef, useLayoutEffect } = htmPreact;
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {import("uplot") | null} */ (null));
  const marks = useRef(charts.marks);
  marks.current = charts.marks;
  const drawn = lines.filter((line) => line.values.some((value) => value !== null));
  /** @type {import("uplot").AlignedData} */
  const data = [charts.timesMillis, ...drawn.map((line) => line.values)];
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (box.current);
    const made = new uPlot(chartOptions(drawn, element.clientWidth, () => marks.current), data, element);
    const resized = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: made.height }));
    resized.observe(element);
    plot.current = made;
    return () => {
      resized.disconnect();
      made.destroy();
    };
  }, [drawn.map((line) => line.label + line.colour).join(), themed("text")]);
  useLayoutEffect(() => plot.current?.setData(data));
  return html`<figure class="card"><figcaption>${title}<span class="quiet">${zone(charts.timesMillis[0])}</span></figcaption><div ref=${box}></div></figure>`;
}

/** @param {{node: string, charts: Charts, pod: PodSeries}} props */
function PodChart({ node, charts, pod }) {
  return html`<${Chart} title=${html`<${Pod} node=${node} path=${pod.path} />`} charts=${charts} lines=${[
    { label: "Use", values: pod.used, colour: podColour(node, pod.path) },
    { label: "Request", values: pod.request, colour: "--quiet", dash: [2, 3] },
    { label: "Fence", values: pod.fence, colour: "--text", dash: [7, 4] },
    { label: "Limit", values: pod.limit, colour: "--bad", dash: [12, 3] },
  ]} />`;
}

/** @param {{charts: Charts}} props */
function HeadroomChart({ charts }) {
  const dashes = [undefined, [7, 4], [2, 3], [12, 3]];
  const lines = charts.scopes.map((scope, index) => ({ label: scope.name, values: scope.headroom, colour: index < 4 ? "--text" : "--quiet", dash: dashes[index % 4] }));
  return html`<${Chart} title="Headroom" charts=${charts} lines=${lines} />`;
}

/** @param {{node: string, charts: Charts}} props */
function UseChart({ node, charts }) {
  const lines = charts.pods.map((pod) => ({ label: pod.path, values: pod.used, colour: podColour(node, pod.path) }));
  return html`<${Chart} title="Use of the pods that borrow most" charts=${charts} lines=${lines} />`;
}

/** Why there is no chart, or only a part of one. @param {{view: {charts: Charts, pending: boolean, problem: string}}} props */
function ChartNote({ view }) {
  const none = view.charts.timesMillis.length ? "" : "There is no chart, since its samples are no longer kept.";
  const note = view.problem || (view.pending ? "Reading its samples…" : none);
  return note && html`<p class="quiet">${note}</p>`;
}
