import { isDeepStrictEqual } from 'node:util';
import type { Turn } from './turns.ts';

export interface Job<T> {
  /** What is measured. A result never outlives its subject. */
  subject: string;
  /** A new value starts a run at once, and keeps the last result meanwhile. */
  trigger?: string;
  /** It cuts short a run of a job that is not. */
  isUrgent?: boolean;
  /** The queue in which a run waits, if any. */
  turn?: (latest: T | undefined) => Turn | undefined;
  run: (latest: T | undefined, signal: AbortSignal) => Promise<T>;
  /** The milliseconds from `endedAt` to the next run, or undefined for none. `runs` counts from the trigger. */
  pause: (result: T, runs: number, endedAt: number) => number | undefined;
}

export interface Listener {
  onResult: () => void;
  onError: (error: unknown) => void;
}

const pauseAfterError = 5000;
/** The same result again is worth a reconcile only for the time that has passed. */
const retellAfter = 3000;

/** Repeats one slow job in the background and keeps its latest result, so that no reconcile waits for it. */
export class Sensor<T> {
  readonly #listener: Listener;
  #job: Job<T> | undefined;
  #latest: T | undefined;
  #running: AbortController | undefined;
  #isQueued = false;
  #timer: NodeJS.Timeout | undefined;
  #endedAt = 0;
  #toldAt = 0;
  #runs = 0;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  latest(subject: string): T | undefined {
    return this.#job?.subject === subject ? this.#latest : undefined;
  }

  /** Replaces the job; the next run uses the newest one. */
  assign(job: Job<T> | undefined): void {
    const before = this.#job;
    if (job?.subject !== before?.subject) this.stop();
    else if (job && this.#cannotWait(job)) this.#abort();
    this.#job = job;
    if (job?.trigger !== before?.trigger) this.#runs = 0;
    this.#schedule();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#abort();
    this.#job = this.#latest = undefined;
    this.#runs = 0;
  }

  #cannotWait({ isUrgent, turn }: Job<T>): boolean {
    return (isUrgent === true && !this.#job?.isUrgent) || (this.#isQueued && !turn?.(this.#latest));
  }

  #abort(): void {
    this.#running?.abort();
    this.#running = undefined;
    this.#isQueued = false;
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    const job = this.#job;
    if (!job || this.#running) return;
    const pause =
      this.#runs === 0
        ? 0
        : this.#latest === undefined
          ? pauseAfterError
          : job.pause(this.#latest, this.#runs, this.#endedAt);
    if (pause === undefined) return;
    this.#timer = setTimeout(() => void this.#run(job), Math.max(0, this.#endedAt + pause - Date.now()));
  }

  async #run(job: Job<T>): Promise<void> {
    const running = (this.#running = new AbortController());
    const start = (): Promise<T> => {
      this.#runs++;
      this.#isQueued = false;
      // The job may have been replaced during the wait, and its pod with it.
      return (this.#job ?? job).run(this.#latest, running.signal);
    };
    const turn = job.turn?.(this.#latest);
    this.#isQueued = turn !== undefined;
    const result = await (turn ? turn(start, running.signal) : start()).catch((error: unknown) => {
      if (!running.signal.aborted) this.#listener.onError(error);
      return undefined;
    });
    if (running.signal.aborted) return;
    const isNews = Date.now() - this.#toldAt >= retellAfter || !isDeepStrictEqual(result, this.#latest);
    [this.#latest, this.#running, this.#endedAt] = [result, undefined, Date.now()];
    if (isNews) {
      this.#toldAt = this.#endedAt;
      this.#listener.onResult();
    }
    this.#schedule();
  }
}

/** A pause that starts short and doubles with each run, up to `longest`. */
export function backOff(shortest: number, longest: number, runs: number): number {
  return Math.min(shortest * 2 ** (runs - 1), longest);
}
