// The page's library of templates, and the JSON of the records in dev.spillway.cli.ui.
declare const htmPreact: {
  html(strings: TemplateStringsArray, ...values: unknown[]): object;
  render(tree: object, parent: Element): void;
  useRef<T>(first: T): { current: T };
  useState<T>(first: T): [T, (next: T) => void];
  useLayoutEffect(effect: () => void | (() => void), inputs?: unknown[]): void;
};

type Column = (number | null)[];
interface Line { label: string; values: Column; colour: string; dash?: number[] }
interface Route { view: string; params: Record<string, string> }

interface Source { state: string; detail: string; nowMillis: number }
interface Banner {
  mode: string; modeText: string; nodes: number; silentNodes: number; someSilent: string[];
  namespaces: string[]; pools: string[]; droppedUntilMillis: number;
}
interface Answer { version: number; source: Source; banner: Banner; view: unknown }
interface Saved { start: { view: string; id: string }; source: Source; banner: Banner; views: Record<string, unknown> }

interface Mark { timeMillis: number; kind: string }
interface PodSeries { path: string; used: Column; fence: Column; request: Column; limit: Column }
interface Charts { timesMillis: number[]; scopes: { name: string; headroom: Column }[]; pods: PodSeries[]; marks: Mark[] }
interface FromSamples { pending: boolean; problem: string }

interface ScopeBar {
  name: string; sizeBytes: number; systemBytes: number; owedBytes: number; borrowedBytes: number;
  cacheBytes: number; roomBytes: number; reserveBytes: number;
}
interface PodUse { pod: { uid: string; namespace: string; name: string }; requestBytes: number; usedBytes: number; peakBytes: number }
interface FleetRow {
  node: string; pool: string | null; state: string; cause: string | null; use: PodUse | null; secondsLeft: number | null;
  doing: string; incident: string | null; scopes: ScopeBar[]; lastMillis: number;
}
interface FleetView { counts: Record<string, number | undefined>; matching: number; rows: FleetRow[] }
interface PodRow {
  path: string; workload: string; fenceInForce: boolean; held: boolean; boundTo: number[];
  now: { usedBytes: number; fenceBytes: number; requestBytes: number; limitBytes: number };
}
interface NodeView extends FromSamples { row: FleetRow; pods: PodRow[]; charts: Charts; incidents: IncidentRow[] }

interface Costs { heldSeconds: number; evictions: number; wallKills: number }
interface IncidentRow { id: string; timeMillis: number; node: string; assessment: string; label: string; story: string; costs: Costs }
interface Step { id: string; timeMillis: number; kind: string; rule: string; summary: string; outcomes: string[] }
interface IncidentView extends FromSamples {
  row: IncidentRow; meaning: string; workloads: string[]; facts: string[]; charts: Charts; steps: Step[]; omittedSteps: number;
  ranking: { pod: string; why: string }[]; spared: { pod: string; why: string }[];
}

interface WorkloadRow {
  id: string; pods: number; requestBytes: number; usedBytes: number; borrowedBytes: number; neverUsedBytes: number; incidents: number;
}
interface WorkloadView extends FromSamples {
  row: WorkloadRow; pods: { node: string; use: PodUse }[]; incidents: IncidentRow[];
  advice: { change: string; text: string; peakBytes: number; seenSeconds: number; littleData: boolean; patch: string | null } | null;
}

interface Total {
  name: string; stopped: number; contained: number; foreseen: number; medianLeadSeconds: number | null; slowed: number;
  unproven: number; needless: number; tooLate: number; couldNotHelp: number; missed: number; unknown: number; costs: Costs;
}
interface ValueView {
  counts: { assessment: string; label: string; meaning: string; incidents: number }[];
  total: Total; byPool: Total[]; byNamespace: Total[]; byWorkload: Total[];
  requestedBytes: number; neverUsedBytes: number; neverUsedNodes: number; watchedSeconds: number;
}
