import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { at } from '../../evidence/json.ts';
import { runGate } from '../gate.ts';
import type { GlanceOptions } from '../glance.ts';
import { defaultLimits } from '../limits.ts';
import type { GateOptions } from '../options.ts';
import { pack, type PackedResult } from './packed.ts';
import type { Order, Report, Task } from './thread.ts';

export interface RunnerOptions {
  /** At most this many threads, each started when all others are busy. */
  threads?: number;
  /** The heap of each thread. One that outgrows it is replaced, and the process lives on. */
  heapMiB?: number;
}

interface Thread {
  readonly worker: Worker;
  /** Each waiting round, to be given its report, or nothing if the thread dies. */
  readonly rounds: Map<number, (report?: Report) => void>;
}

/** How long past its own deadline a round may take before its thread counts as stuck. */
const graceMs = 15_000;

function startWorker(heapMiB: number): Worker {
  const options = {
    resourceLimits: { maxOldGenerationSizeMb: heapMiB, maxYoungGenerationSizeMb: 12 },
    execArgv: [],
  };
  if (import.meta.url.endsWith('.js')) return new Worker(new URL('thread.js', import.meta.url), options);
  // Run from source, a thread needs the TypeScript loader too.
  const [tsx, entry] = [
    createRequire(import.meta.url).resolve('tsx/package.json'),
    new URL('thread.ts', import.meta.url),
  ];
  const loader = new URL('dist/esm/api/index.mjs', pathToFileURL(tsx));
  const program = `import(${JSON.stringify(loader)}).then((tsx) => tsx.register() && import(${JSON.stringify(entry)}))`;
  return new Worker(program, { ...options, eval: true });
}

/** Runs rounds off the main thread, so that no server's answers can stall or exhaust the caller. */
export class GateRunner {
  readonly #threads = new Set<Thread>();
  readonly #running = new Map<number, { abort: () => void; done: Promise<unknown> }>();
  readonly #options: Required<RunnerOptions>;
  #nextId = 0;

  constructor({ threads = 2, heapMiB = 512 }: RunnerOptions = {}) {
    this.#options = { threads, heapMiB };
  }

  /** As `runGate`. A round whose thread dies is `unknown`. */
  async run({ signal, ...options }: GateOptions): Promise<PackedResult> {
    const result = (await this.#perform({ kind: 'gate', options }, signal)) as PackedResult | undefined;
    // A round that is aborted from the start sends nothing, and gives the evidence of an unfinished one.
    return result ?? pack(await runGate({ ...options, signal: AbortSignal.abort() }));
  }

  async glance({ signal, ...options }: GlanceOptions): Promise<string | undefined> {
    return (await this.#perform({ kind: 'glance', options }, signal)) as string | undefined;
  }

  /** Ends the running rounds, lets them close their sessions, and stops the threads. */
  async close(): Promise<void> {
    const running = [...this.#running.values()];
    for (const { abort } of running) abort();
    await Promise.all(running.map(({ done }) => done));
    await Promise.all([...this.#threads].map(({ worker }) => worker.terminate()));
  }

  /** Gives what the task's function gave, or undefined if the thread died. */
  async #perform(task: Task, signal: AbortSignal | undefined): Promise<unknown> {
    const id = this.#nextId++;
    const { worker, rounds } = this.#leastBusy();
    const order = (message: Order): void => {
      worker.postMessage(message);
    };
    const abort = (): void => {
      order({ id, abort: true });
    };
    order({ id, task });
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    // The timer also keeps the process alive while a round runs; an idle thread does not.
    const stuck = setTimeout(
      () => void worker.terminate(),
      (task.options.limits?.roundMs ?? defaultLimits.roundMs) + graceMs,
    );
    const done = new Promise<Report | undefined>((resolve) => rounds.set(id, resolve));
    this.#running.set(id, { abort, done });

    const report = await done;
    clearTimeout(stuck);
    signal?.removeEventListener('abort', abort);
    rounds.delete(id);
    this.#running.delete(id);
    if (report && 'error' in report) throw new Error(report.error);
    return report?.result;
  }

  #leastBusy(): Thread {
    const [idlest] = [...this.#threads].sort((a, b) => a.rounds.size - b.rounds.size);
    if (idlest && (idlest.rounds.size === 0 || this.#threads.size >= this.#options.threads)) return idlest;
    const thread: Thread = { worker: startWorker(this.#options.heapMiB), rounds: new Map() };
    const bury = (error?: unknown): void => {
      this.#threads.delete(thread);
      // Running out of memory is the doing of a server. Any other error is ours, and must not pass for a time-out.
      const ours = error instanceof Error && at(error, 'code') !== 'ERR_WORKER_OUT_OF_MEMORY';
      for (const [id, settle] of thread.rounds) settle(ours ? { id, error: error.message } : undefined);
    };
    thread.worker.on('message', (report: Report) => thread.rounds.get(report.id)?.(report));
    thread.worker.on('error', bury).on('exit', bury).unref();
    this.#threads.add(thread);
    return thread;
  }
}
