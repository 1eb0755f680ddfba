import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { GateRunner, type SdkAdapter } from '../conformance/index.ts';
import { messageOf } from '../evidence/text.ts';
import { HealthReader, type PrometheusOptions } from '../health/index.ts';
import { hasStatus, KubeClient, mayPass } from '../kube/client.ts';
import { Lease } from '../kube/lease.ts';
import { firstAbort, pause } from '../kube/pause.ts';
import { keyOf } from '../kube/resource.ts';
import { openAuthority, type AttestationOptions, type Authority } from './attestation/authority.ts';
import { automate, type AutomationOptions } from './automation.ts';
import { Cluster, type Scope } from './cluster.ts';
import { EventRecorder } from './events.ts';
import { Pruner } from './evidence/pruner.ts';
import type { Retention } from './evidence/retention.ts';
import { Metrics } from './metrics.ts';
import type { Surroundings } from './reconciler.ts';
import { serve, type ListenAddress } from './server.ts';
import { leaseNameOf, Shard } from './shard.ts';
import { SumTurns } from './status-writer.ts';
import { Term } from './term.ts';

export interface Configuration extends AutomationOptions {
  kubeconfig: string | undefined;
  context: string | undefined;
  /** Where the controller keeps its own key and its lease. */
  namespace: string | undefined;
  scope: Scope;
  /** By default it follows from the scope. */
  lease: string | undefined;
  /** Names this replica's network namespace, as a pod's name does. */
  identity: string | undefined;
  listen: ListenAddress;
  prometheus: PrometheusOptions;
  /** URLs that a release may name beyond its own pods and Gateway. */
  allowedUrls: readonly string[];
  sdkAdapters: readonly SdkAdapter[];
  attestation: AttestationOptions;
  retention: Retention;
}

/** How long a stopping leader lets its writes finish before it hands over. */
const lastWrites = 1000;
const retryKeyAfter = 1000;

/** One replica. Each reads the cluster and receives alerts; the one that holds the lease does the rest. */
export class Controller {
  readonly #configuration: Configuration;
  readonly #log: Logger;
  readonly #metrics: Metrics;
  /** For what any replica may write: the lease, the signing key and an alert's command. */
  readonly #unfenced: KubeClient;
  readonly #lease: Lease;
  readonly #cluster: Cluster;
  readonly #shard: Shard;
  /** What must be read before this replica is ready. */
  readonly #unread: Set<Cluster['caches'][number]>;
  #hasKey = false;
  #term: Term | undefined;

  constructor(configuration: Configuration, log: Logger) {
    const { scope, identity, listen, lease = leaseNameOf(scope) } = configuration;
    this.#configuration = configuration;
    this.#log = log;
    this.#metrics = new Metrics({
      releases: () => this.#shard,
      queueDepth: () => this.#term?.queueDepth ?? 0,
      isLeader: () => this.#lease.isHeld,
    });
    const onResponse = (method: string, code: number): void => {
      this.#metrics.apiRequests.inc({ method, code });
    };
    this.#unfenced = new KubeClient({ ...configuration, onResponse });
    this.#lease = new Lease(this.#unfenced, {
      namespace: configuration.namespace ?? this.#unfenced.namespace,
      name: lease,
      // We campaign only while we listen there, which no earlier process can then still do, even frozen.
      seat: identity && listen.port !== 0 ? `${identity}@${listen.host ?? ''}:${listen.port}` : undefined,
      onFailure: (error) => {
        log.warn({ lease }, `Cannot update the lease: ${messageOf(error)}`);
      },
    });
    const client = new KubeClient({ ...configuration, onResponse, fence: this.#lease });
    this.#cluster = new Cluster(client, this.#wake, { ...scope, labelSelector: undefined });
    this.#shard = new Shard(this.#cluster, this.#wake, scope);
    this.#unread = new Set([...this.#cluster.caches, ...this.#shard.caches]);
  }

  /** Runs until `stop` aborts, and then finishes the writes that are under way and hands over. */
  async run(stop: AbortSignal): Promise<void> {
    const { listen, prometheus, allowedUrls, sdkAdapters, retention } = this.#configuration;
    const [cluster, metrics, log] = [this.#cluster, this.#metrics, this.#log];
    const { client, releases } = cluster;
    const { receiveAlerts, notifier } = automate(
      this.#configuration,
      { releases, client: this.#unfenced, metrics, log },
      stop,
    );
    const health = new HealthReader({ ...prometheus, onQuery: metrics.onQuery });
    const { registry } = metrics;
    const server = await serve(listen, { registry, receiveAlerts, awaited: () => this.#awaited(stop) });
    const runner = new GateRunner({ threads: 1 });
    try {
      const authority = await this.#openAuthority(stop);
      if (!authority) return;
      const events = new EventRecorder(client, log);
      const pruner = new Pruner({ client, releases, shard: this.#shard }, retention, log);
      const instruments = { client, health, runner, allowedUrls, sdkAdapters, inAttempt: new Set<object>() };
      const offices = { cluster, authority, pruner, events, notifier, metrics, log, wake: this.#wake };
      const around = { ...instruments, ...offices, sumTurns: new SumTurns() };
      await this.#readCluster(stop);
      while (await this.#lease.acquire(stop)) await this.#lead(around, stop);
    } finally {
      log.info('Stopping');
      await Promise.all([notifier.close(), health.close(), runner.close()]);
      client.close();
      this.#unfenced.close();
      server.closeAllConnections();
      await once(server.close(), 'close');
    }
  }

  readonly #wake = (key: string): void => {
    this.#term?.wake(key);
  };

  async #lead(around: Surroundings, stop: AbortSignal): Promise<void> {
    const { lost } = this.#lease;
    this.#log.info('Leading');
    const term = (this.#term = new Term(this.#shard, around));
    void around.pruner.run(this.#configuration.scope.namespace, lost);
    await firstAbort(lost, stop);

    this.#term = undefined;
    const ended = term.end().then(() => around.events.flush());
    if (stop.aborted) {
      await Promise.race([ended, sleep(lastWrites, undefined, { ref: false })]);
      await this.#lease.release();
    } else {
      this.#log.warn('Lost the lease, and standing by');
    }
    await ended;
  }

  /** Waits out an outage of the API server, where exiting would add Kubernetes' restart back-off to it. */
  async #openAuthority(stop: AbortSignal): Promise<Authority | undefined> {
    const onChange = (): void => {
      for (const { metadata } of this.#shard.all()) this.#wake(keyOf(metadata));
    };
    const follower = { client: this.#unfenced, signal: stop, log: this.#log, onChange };
    do {
      try {
        const authority = await openAuthority(this.#configuration, follower);
        this.#hasKey = true;
        return authority;
      } catch (error) {
        if (!(error instanceof Error && mayPass(error.cause))) throw error;
        this.#log.warn(`Will try again: ${error.message}`);
      }
    } while (await pause(retryKeyAfter, stop));
    return undefined;
  }

  /** Resolves once every cache is filled; they stay current until `stop`. */
  async #readCluster(stop: AbortSignal): Promise<void> {
    const reading = [...this.#unread].map(async (cache) => {
      const { kind } = cache.resource;
      cache.events.on('failure', (error) => {
        const cause = hasStatus(error, 404) ? 'its CRD is not installed' : messageOf(error);
        this.#log.warn({ kind }, `Cannot watch ${kind}, and will try again: ${cause}`);
      });
      await Promise.race([once(cache.events, 'synced'), cache.run(stop)]);
      this.#unread.delete(cache);
    });
    await Promise.all(reading);
    void this.#cluster.recallOutages();
    if (!stop.aborted) this.#log.info({ releases: this.#shard.all().length }, 'Ready');
  }

  #awaited(stop: AbortSignal): string | undefined {
    if (stop.aborted) return 'stopping';
    if (!this.#hasKey) return 'reading the signing key';
    const kinds = [...this.#unread].map(({ resource }) => resource.kind);
    return kinds.length > 0 ? `reading ${kinds.join(', ')}` : undefined;
  }
}
