import { messageOf } from '../evidence/text.ts';
import { hasStatus, FenceError } from '../kube/client.ts';
import { WorkQueue, type Lane } from '../kube/queue.ts';
import { keyOf } from '../kube/resource.ts';
import { commandsOn } from './commands.ts';
import type { ReleaseObject } from './objects.ts';
import { Reconciler, type Surroundings } from './reconciler.ts';
import type { Shard } from './shard.ts';

const concurrency = 32;

/** A release with users on its candidate never waits behind the others, least of all with a command. */
function laneOf(release: ReleaseObject): Lane {
  if (!release.status?.weight) return 'ordinary';
  return commandsOn(release).length > 0 ? 'first' : 'urgent';
}

/** The work of one spell as the leader. Nothing in it outlives the lease. */
export class Term {
  readonly #shard: Shard;
  readonly #around: Surroundings;
  readonly #queue: WorkQueue;
  readonly #reconcilers = new Map<string, Reconciler>();

  constructor(shard: Shard, around: Surroundings) {
    this.#shard = shard;
    this.#around = around;
    const onFailure = (release: string, error: unknown): void => {
      const isRoutine = hasStatus(error, 404, 409) || error instanceof FenceError;
      around.log[isRoutine ? 'debug' : 'error']({ release }, `Will try again: ${messageOf(error)}`);
    };
    this.#queue = new WorkQueue(
      around.metrics.measuring((key) => this.#reconcile(key)),
      { concurrency, onFailure },
    );
    for (const { metadata } of shard.all()) this.wake(keyOf(metadata));
    this.#queue.start();
  }

  get queueDepth(): number {
    return this.#queue.depth;
  }

  wake(key: string): void {
    const release = this.#shard.byKey(key);
    if (!release && !this.#reconcilers.has(key)) return;
    this.#queue.add(key, release && laneOf(release));
  }

  /** Resolves once the running reconciles have ended and the background work is stopped. */
  async end(): Promise<void> {
    await this.#queue.stop();
    for (const reconciler of this.#reconcilers.values()) reconciler.stop();
  }

  async #reconcile(key: string): Promise<number | undefined> {
    const release = this.#shard.byKey(key);
    if (this.#reconcilers.get(key)?.uid !== release?.metadata.uid) {
      this.#reconcilers.get(key)?.stop();
      this.#reconcilers.delete(key);
    }
    if (!release) return undefined;
    const reconciler = this.#reconcilers.get(key) ?? new Reconciler(release, this.#around);
    this.#reconcilers.set(key, reconciler);
    return reconciler.reconcile(release);
  }
}
