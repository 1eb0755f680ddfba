import type { Check, Counts, HealthPolicy, Histogram } from '../api/health.ts';
import type { Verdict } from '../api/verdict.ts';

export const sides = ['stable', 'candidate'] as const;
export type Side = (typeof sides)[number];
export type Pair<T> = Readonly<Record<Side, T>>;

export function eachSide<T>(make: (side: Side) => T): Pair<T> {
  return { stable: make('stable'), candidate: make('candidate') };
}

/** The gateway sees HTTP statuses and the server sees tool results. Their counts are never added up. */
export const layerNames = ['gateway', 'server'] as const;
export type LayerName = (typeof layerNames)[number];

/** One revision, as the sources of samples name it. */
export interface Subject {
  readonly service: string;
  readonly port: number;
  readonly replicaSet: string;
  readonly pods: readonly string[];
}

/** One execution of a declared call on the candidate, at some time from `start` to `end`. */
export interface DeclaredCall {
  readonly tool: string;
  readonly start: number;
  /** Infinite while its round of probes is running. */
  readonly end: number;
  readonly succeeded: boolean;
}

/** The probes' own tool calls, which a server counts like any other. */
export interface Ledger {
  /** Calls before this time are not known, as after a restart of the controller. */
  readonly since: number;
  readonly calls: readonly DeclaredCall[];
}

/** How one probe's answer was streamed. */
export interface StreamTiming {
  /** The same on both revisions. */
  readonly probe: string;
  readonly isDeclaredCall: boolean;
  readonly firstEventMs?: number | undefined;
  readonly durationMs: number;
  readonly events: number;
}

/** From the latest round of probes of each revision. `at` is when the candidate's ended. */
export interface Streams extends Pair<readonly StreamTiming[]> {
  readonly at: number;
}

export interface Scope extends Pair<Subject> {
  readonly namespace: string;
  /** When the candidate got its first traffic. Earlier samples never count. */
  readonly since: number;
  /** Supplies the limits that need a query of their own. */
  readonly policy?: HealthPolicy;
  /** The ledger is read after the samples, so it must be a live one. */
  readonly declared?: { readonly tools: readonly string[]; readonly ledger: Ledger };
  readonly streams?: Streams;
}

/** What one revision served in some span of time. */
export interface Tally extends Counts {
  /** Signals of their own: each tool's calls on a server, and the 4xx at a gateway. */
  readonly parts: ReadonlyMap<string, Counts>;
  readonly latency: Histogram;
}

export interface Interval extends Pair<Tally> {
  readonly start: number;
  readonly end: number;
}

export interface Samples {
  readonly source: string;
  /** Unknown until a target has been scraped twice. */
  readonly scrapeInterval: number | undefined;
  /** The latest scrape of the target whose turn is next. */
  readonly scrapedAt?: number;
  /** One for each scrape since the state's cursor, without gaps. */
  readonly intervals: readonly Interval[];
}

/** A momentary value for each revision, or the reason why there is none. */
export interface Gauge extends Pair<number | Verdict> {
  readonly limit: Omit<Check, 'query'>;
  readonly at: number;
}

export interface Reading extends Partial<Record<LayerName, Samples>> {
  readonly gauges: readonly Gauge[];
  readonly declaredCalls?: readonly DeclaredCall[];
  /** Of the slowest source, in milliseconds. */
  readonly scrapeInterval: number;
  /** Before this time, reading again is not expected to show anything new. */
  readonly dueAt?: number | undefined;
  /** Why the reading is incomplete. */
  readonly problem?: Verdict;
}

export interface PodHealth {
  readonly name: string;
  readonly ready: boolean;
  readonly restarts: number;
  readonly oomKilled: boolean;
}
