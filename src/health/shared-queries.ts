import { setTimeout as sleep } from 'node:timers/promises';
import type { Prometheus, Series } from './prometheus.ts';
import { matching, range, selector, union, type Match } from './promql.ts';

/** A query waits at most this long for others to join it. */
const gathering = 200;
const maxMembers = 100;
/** VictoriaMetrics refuses a longer query by default. */
const maxQueryLength = 16_384;
/** Momentary values are taken on multiples of this, so that reads in between need no query. */
const tickLength = 5000;

export function nextTick(now: number): number {
  return now - (now % tickLength) + tickLength;
}

interface Batch {
  readonly members: Match[];
  /** One for each member. */
  readonly answers: Promise<Promise<Series[]>[]>;
}

/** Keeps the number of queries from growing with the number of releases. */
export class SharedQueries {
  readonly #prometheus: Prometheus;
  readonly #open = new Map<string, Batch>();
  #tick = { at: 0, answers: new Map<string, Promise<Series[]>>() };

  constructor(prometheus: Prometheus) {
    this.#prometheus = prometheus;
  }

  /** The raw samples of the matching series, from `from` or earlier until now. */
  async samples(match: Match, from: number): Promise<Series[]> {
    // Only spans of about the same length are joined, so that one quiet release does not lengthen all.
    const span = 2000 * 2 ** Math.ceil(Math.log2(Math.max(1, (Date.now() + gathering - from) / 2000)));
    const key = JSON.stringify([span, match.__name__]);
    const open = this.#open.get(key);
    const batch = open && open.members.length < maxMembers ? open : this.#gather(key, Date.now() - span);
    const position = batch.members.push(match) - 1;
    const series = await (await batch.answers)[position];
    return matching(series ?? [], match);
  }

  /** The value of a query at the latest tick. */
  async value(query: string, maxBytes: number): Promise<{ at: number; series: Series[] }> {
    const at = nextTick(Date.now()) - tickLength;
    if (at !== this.#tick.at) this.#tick = { at, answers: new Map() };
    const answer = this.#tick.answers.get(query) ?? this.#prometheus.query(query, at, maxBytes);
    this.#tick.answers.set(query, answer);
    return { at, series: await answer };
  }

  #gather(key: string, from: number): Batch {
    const members: Match[] = [];
    const answers = sleep(gathering - (Date.now() % gathering)).then(() => {
      if (this.#open.get(key)?.members === members) this.#open.delete(key);
      return this.#ask(members, from, Date.now());
    });
    this.#open.set(key, { members, answers });
    return { members, answers };
  }

  #ask(members: readonly Match[], from: number, now: number): Promise<Series[]>[] {
    const query = selector(union(members)) + range(now - from);
    if (query.length > maxQueryLength && members.length > 1) {
      const half = Math.floor(members.length / 2);
      return [members.slice(0, half), members.slice(half)].flatMap((part) => this.#ask(part, from, now));
    }
    const answer = this.#prometheus.query(query, now);
    return members.map(() => answer);
  }
}
