import { respiteAfter } from './client.ts';

/** Handles a key that has waited since `addedAt`, and says when it wants to be run again. Both are epoch milliseconds. */
export type Handler = (key: string, addedAt: number) => Promise<number | undefined>;

export interface QueueOptions {
  concurrency: number;
  onFailure: (key: string, error: unknown) => void;
}

/** Each lane goes before the next, and only the last waits for a free worker. */
const lanes = ['first', 'urgent', 'ordinary'] as const;
export type Lane = (typeof lanes)[number];

const firstRetryDelay = 10;
const maxRetryDelay = 10_000;
/** Longer timers overflow. Waking early is harmless, as the handler names its time again. */
const maxDelay = 3_600_000;

/** Runs a handler for each added key: never twice at once, once for many adds, and again after a failure. */
export class WorkQueue {
  readonly #handle: Handler;
  readonly #options: QueueOptions;
  readonly #lanes = { first: new Set<string>(), urgent: new Set<string>(), ordinary: new Set<string>() };
  readonly #waiting = new Map<string, number>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #isTurnDue = false;
  #state: 'new' | 'running' | 'stopped' = 'new';

  constructor(handle: Handler, options: QueueOptions) {
    this.#handle = handle;
    this.#options = options;
  }

  get depth(): number {
    return this.#waiting.size;
  }

  add(key: string, lane: Lane = 'ordinary'): void {
    if (!this.#waiting.has(key)) this.#waiting.set(key, Date.now());
    this.#lanes[lane].add(key);
    this.#dispatch();
  }

  start(): void {
    this.#state = 'running';
    this.#dispatch();
  }

  /** Takes no more work, and resolves once the running handlers have ended. */
  async stop(): Promise<void> {
    this.#state = 'stopped';
    await Promise.all(this.#running.values());
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  /** One key in each turn of the event loop: a burst of events leads to one run, and news can overtake a backlog. */
  #dispatch(): void {
    if (this.#isTurnDue) return;
    this.#isTurnDue = true;
    setImmediate(() => {
      this.#isTurnDue = false;
      const key = this.#state === 'running' ? this.#next() : undefined;
      if (key === undefined) return;
      this.#begin(key);
      this.#dispatch();
    });
  }

  #next(): string | undefined {
    const isFull = this.#running.size >= this.#options.concurrency;
    for (const lane of isFull ? lanes.slice(0, -1) : lanes) {
      for (const key of this.#lanes[lane]) if (!this.#running.has(key)) return key;
    }
    return undefined;
  }

  #begin(key: string): void {
    const addedAt = this.#waiting.get(key) ?? Date.now();
    for (const lane of lanes) this.#lanes[lane].delete(key);
    this.#waiting.delete(key);
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    const run = this.#run(key, addedAt).then((delay) => {
      this.#running.delete(key);
      if (delay !== undefined) this.#later(key, delay);
      this.#dispatch();
    });
    this.#running.set(key, run);
  }

  /** Resolves with the delay until the key's next run, if it needs one. */
  async #run(key: string, addedAt: number): Promise<number | undefined> {
    try {
      const wakeAt = await this.#handle(key, addedAt);
      this.#failures.delete(key);
      return wakeAt === undefined ? undefined : wakeAt - Date.now();
    } catch (error) {
      const failures = this.#failures.get(key) ?? 0;
      this.#failures.set(key, failures + 1);
      this.#options.onFailure(key, error);
      return Math.min(Math.max(firstRetryDelay * 2 ** failures, respiteAfter(error)), maxRetryDelay);
    }
  }

  #later(key: string, delay: number): void {
    const wake = (): void => {
      this.add(key);
    };
    this.#timers.set(key, setTimeout(wake, Math.min(Math.max(delay, 1), maxDelay)));
  }
}
