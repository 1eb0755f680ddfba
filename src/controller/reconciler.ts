import type { Logger } from 'pino';
import { finalizer } from '../api/names.ts';
import type { Status } from '../api/release-status.ts';
import { unpack } from '../conformance/index.ts';
import { messageOf } from '../evidence/text.ts';
import { ApiError, hasStatus } from '../kube/client.ts';
import { keyOf } from '../kube/resource.ts';
import { decide, type Decision } from '../rollout/decide.ts';
import { earliest } from '../rollout/outcome.ts';
import { act } from './act.ts';
import type { Authority } from './attestation/authority.ts';
import { Notary } from './attestation/notary.ts';
import type { Cluster } from './cluster.ts';
import { clearAnswered } from './commands.ts';
import type { EventRecorder } from './events.ts';
import { Archive } from './evidence/archive.ts';
import type { Pruner } from './evidence/pruner.ts';
import type { Metrics } from './metrics.ts';
import type { Notifier } from './notifications/notifier.ts';
import { kinds, type ReleaseObject } from './objects.ts';
import { observe } from './observe.ts';
import { findObstacle } from './obstacles.ts';
import { parseRelease } from './parse-release.ts';
import { Reverts } from './reverts.ts';
import { Senses, type Instruments } from './sensors/senses.ts';
import { takeSnapshot, type ParsedRelease, type Snapshot } from './snapshot.ts';
import { StatusWriter, type SumTurns } from './status-writer.ts';

export interface Surroundings extends Instruments {
  cluster: Cluster;
  authority: Authority;
  sumTurns: SumTurns;
  pruner: Pruner;
  events: EventRecorder;
  notifier: Notifier;
  metrics: Metrics;
  log: Logger;
  wake: (key: string) => void;
}

/** Observes, decides and acts for one release. All that it remembers can be measured again after a restart. */
export class Reconciler {
  readonly uid: string;
  readonly #around: Surroundings;
  readonly #senses: Senses;
  readonly #notary: Notary;
  readonly #archive: Archive;
  readonly #writer: StatusWriter;
  readonly #reverts = new Reverts();
  /** An attempt is reconciled far more often than its release changes. */
  #parsed: ParsedRelease | undefined;
  #lastRefusal: string | undefined;

  constructor({ metadata }: ReleaseObject, around: Surroundings) {
    const release = keyOf(metadata);
    const listener = {
      onResult: (): void => {
        around.wake(release);
      },
      onError: (error: unknown): void => {
        around.log.error({ release }, `Background work failed: ${messageOf(error)}`);
      },
    };
    this.uid = metadata.uid;
    this.#around = around;
    this.#senses = new Senses(around, listener);
    this.#notary = new Notary(around, listener);
    this.#archive = new Archive(around, metadata, listener);
    this.#writer = new StatusWriter(around.cluster.releases, around.sumTurns);
  }

  /** Resolves with the time at which to run again, unless something changes first. */
  async reconcile(release: ReleaseObject): Promise<number | undefined> {
    const { cluster } = this.#around;
    const { deletionTimestamp, finalizers = [] } = release.metadata;
    if (!finalizers.includes(finalizer)) {
      if (deletionTimestamp) return undefined;
      await cluster.releases.patch(release, { metadata: { finalizers: [...finalizers, finalizer] } });
      return Date.now();
    }
    try {
      const parsed = this.#parsed?.release === release ? this.#parsed : parseRelease(release);
      this.#parsed = parsed.status.attempt && parsed;
      const wakeAt = await this.#step(parsed);
      this.#lastRefusal = undefined;
      return wakeAt;
    } catch (error) {
      this.#reportRefusal(release, error);
      throw error;
    }
  }

  stop(): void {
    this.#senses.stop();
    this.#notary.stop();
  }

  async #step(parsed: ParsedRelease): Promise<number | undefined> {
    const { cluster, allowedUrls } = this.#around;
    const before = takeSnapshot(
      cluster,
      { ...parsed, status: this.#archive.withoutStored(parsed.status) },
      allowedUrls,
    );
    const proofs = await this.#notary.proofs(
      before,
      (podHash) => this.#senses.probe(podHash, before),
      Date.now(),
    );
    const obstacle = findObstacle(before, cluster);
    const probes = [...before.revisions.keys()].flatMap(
      (podHash) => this.#senses.probe(podHash, before) ?? [],
    );
    const lagsUntil = cluster.outages.gatewayLagsUntil;
    const decision = decide(
      observe(before, this.#senses, { obstacle, proofs, revertedAt: this.#reverts.times, lagsUntil }),
      Date.now(),
    );

    // Status comes first, and everything else follows it.
    const isRouteWoven = before.route?.weaving !== undefined;
    const { release, status } = await this.#writer.write(parsed, decision, { isRouteWoven });
    const after = { ...before, release, status };
    try {
      await act(cluster, after, decision.desired, this.#reverts);
    } finally {
      this.#publish(after, decision, parsed.status);
      this.#archive.file(status, (digest) => {
        const probe = probes.find(({ evidenceDigest }) => evidenceDigest === digest);
        return probe && unpack(probe);
      });
      this.#senses.direct(takeSnapshot(cluster, after, allowedUrls), decision.desired.probes);
    }
    const cleared = await clearAnswered(cluster.releases, release, status);
    if (decision.desired.finished && !this.#archive.isWriting)
      await this.#letGo({ ...after, release: cleared }, decision);
    return earliest(decision.wakeAt, this.#archive.retryAt, this.#writer.dueAt);
  }

  #publish({ release, status }: Snapshot, { events, status: { decision } }: Decision, before: Status): void {
    for (const event of events) this.#around.events.record(release, event);
    this.#around.notifier.observe(release, before, status);
    if (decision && decision.evidenceDigest !== before.decision?.evidenceDigest) {
      this.#around.metrics.decisions.inc({ action: decision.action, reason: decision.reasons[0] });
    }
  }

  async #letGo({ release, deployment, status }: Snapshot, { desired }: Decision): Promise<void> {
    const finalizers = release.metadata.finalizers?.filter((name) => name !== finalizer);
    await this.#around.cluster.releases.patch(release, { metadata: { finalizers } });
    if (deployment && status.stable && desired.deployment === 'left') {
      const { namespace, name } = deployment.metadata;
      const message = `${status.stable.version} keeps serving, and the Deployment stays paused because its template never passed. Put a good one back, then run: kubectl -n ${namespace} rollout resume deployment/${name}`;
      this.#around.events.record(deployment, { reason: 'LeftPaused', message }, kinds.deployment);
    }
  }

  /** A conflict only means that a cache was behind; any other refusal is the user's to know, once. */
  #reportRefusal(release: ReleaseObject, error: unknown): void {
    if (!(error instanceof ApiError) || hasStatus(error, 404, 409) || error.message === this.#lastRefusal)
      return;
    this.#lastRefusal = error.message;
    this.#around.events.record(release, { reason: 'ApiRequestFailed', message: error.message });
  }
}
