// A small model of a cluster, a gateway that lags and users' requests, driven by the real `decide`.
import { isDeepStrictEqual } from 'node:util';
import type { Command } from '../../src/api/command.ts';
import { specSchema, type Spec } from '../../src/api/release-spec.ts';
import type { Revision } from '../../src/api/revision.ts';
import { fail, pass } from '../../src/api/verdict.ts';
import { Reverts } from '../../src/controller/reverts.ts';
import { digest } from '../../src/evidence/digest.ts';
import type { Interval, Tally } from '../../src/health/reading.ts';
import { initialStatus } from '../../src/rollout/adoption.ts';
import { decide, type Decision } from '../../src/rollout/decide.ts';
import type { Desired } from '../../src/rollout/desired.ts';
import type { Delivery, Observation, Probe } from '../../src/rollout/observation.ts';
import { untouched, type TrafficPlan } from '../../src/rollout/traffic.ts';
import { served } from '../health/attempt.ts';

export type Quality = 'good' | 'broken' | 'failing' | 'stuck';

export interface ModelPod {
  name: string;
  started: boolean;
  gate: 'open' | 'closed' | 'none';
}

export interface ModelSet {
  hash: string;
  replicas: number;
  isGated: boolean;
  pods: ModelPod[];
}

/** What goes wrong around a release, for as long as it is switched on. */
export const troubles = ['untrusted', 'prometheusDown', 'probesHang', 'stableSick', 'selfHealing'] as const;
export type Trouble = (typeof troubles)[number];

/** The objects that the controller knows only through a cache. */
interface Objects {
  deployment: { template: string; replicas: number; paused: boolean };
  /** By pod hash. */
  sets: Map<string, ModelSet>;
  written: TrafficPlan;
}
export type Kind = keyof Objects;

export const tick = 1000;
const requestsPerTick = 200;
const healthy = pass('Conformant', '');

export const isReady = (pod: ModelPod) => pod.started && pod.gate !== 'closed';
/** A revision's hash starts with its quality. */
export const qualityOf = (hash: string) => hash.split('-')[0] as Quality;

export class World implements Objects {
  /** The controller's clock, which can jump. */
  now = Date.UTC(2030, 0);
  /** True seconds. */
  second = 0;
  spec: Spec;
  status = initialStatus();
  deployment = { template: 'good-0', replicas: 2, paused: false };
  sets = new Map<string, ModelSet>([['first', { hash: 'good-0', replicas: 2, isGated: false, pods: [] }]]);
  /** The set that the Deployment owns. Status forgets it once a deletion has unpaused the Deployment. */
  owned = 'first';
  written: TrafficPlan = untouched;
  served: TrafficPlan = untouched;
  deleting = false;
  gone = false;
  hasSessions = false;
  gatewayLag = 1;
  /** The controller's word on the last outage of the API server. */
  lagsUntil = -Infinity;
  obstacle: Observation['obstacle'];
  commands: Delivery[] = [];
  readonly troubles = new Set<Trouble>();
  /** The revisions that have ever passed a round of probes. */
  readonly probed = new Set(['good-0']);
  routeWrites = 0;

  /** The writes that the gateway has yet to serve. */
  #pending: { plan: TrafficPlan; at: number }[] = [];
  #acknowledgedAt: number | undefined;
  #stale: { [K in Kind]?: { copy: Objects[K]; until: number } } = {};
  #probes = new Map<string, Probe>();
  #reverts = new Reverts();
  #samples: { end: number; shares: Map<string, number> }[] = [];
  #desired: Desired | undefined;
  #serial = 0;

  constructor(spec: object = {}) {
    this.spec = specSchema.parse({ targetRef: { name: 'app' }, routeRef: { name: 'app' }, ...spec });
    for (let step = 0; step < 2; step++) this.elapse();
  }

  send(command: Command): void {
    this.commands.push({ id: `c${String(this.#serial++).padStart(5, '0')}`, command });
  }

  /** As a GitOps tool would: the route and the Service are the user's again. */
  reapply(): void {
    this.#write(untouched);
    this.written = untouched;
  }

  /** The controller forgets all that it measured. */
  crash(): void {
    this.#probes.clear();
    this.#reverts = new Reverts();
    this.#stale = {};
    this.#acknowledgedAt = this.#desired = undefined;
  }

  /** One cache hears nothing for a while, and then only of the latest state: events come late or are lost. */
  stall(kind: Kind, seconds: number): void {
    Object.assign(this.#stale, {
      [kind]: { copy: structuredClone(this.#cached(kind)), until: this.second + seconds },
    });
  }

  isStale(): boolean {
    return Object.values(this.#stale).some(({ until }) => until > this.second);
  }

  /** The percent of users' requests that each revision gets, by pod hash. */
  shares(): Map<string, number> {
    if (this.served.split.length > 0)
      return new Map(this.served.split.map(({ podHash, percent }) => [podHash, percent]));
    const selected = [...this.sets].filter(
      ([podHash, { pods }]) => (this.written.pin ?? podHash) === podHash && pods.some(isReady),
    );
    return new Map(selected.map(([podHash]) => [podHash, 100 / selected.length]));
  }

  /** One second passes for Kubernetes, the gateway, the users and the background work. */
  elapse(): void {
    this.now += tick;
    this.second++;
    for (const set of this.sets.values()) this.#runPods(set);
    if (this.troubles.has('selfHealing')) this.reapply();
    while (this.#pending[0] && this.second >= this.#pending[0].at + this.gatewayLag) {
      this.served = this.#pending.shift()!.plan;
    }
    if (this.#pending.length === 0 && this.served.probes.length > 0) this.#acknowledgedAt ??= this.now;
    this.#samples = [...this.#samples.slice(-60), { end: this.now, shares: this.shares() }];
    this.#runProbes();
  }

  /** One reconcile, which makes at most `writes` of the writes that follow its status. */
  reconcile(writes = Infinity): { seen: Observation; decision: Decision } {
    const seen = this.#observe();
    const decision = decide(seen, this.now);
    const { desired } = decision;
    const { traffic } = desired;
    this.status = { ...decision.status, unstored: undefined };
    const mustRepair = !isDeepStrictEqual(this.written, traffic);
    const isAnswered = ({ id }: Delivery) => this.status.commands?.some((receipt) => receipt.id === id);
    const steps: [Kind | undefined, () => unknown][] = [
      ['written', () => (this.routeWrites += Number(this.#write({ ...traffic, pin: this.written.pin })))],
      ['written', () => (this.written = { ...this.written, pin: traffic.pin })],
      [undefined, () => this.#reverts.note(desired, mustRepair, this.now)],
      [
        'deployment',
        () => desired.deployment !== 'left' && (this.deployment.paused = desired.deployment === 'held'),
      ],
      ['sets', () => this.#arrange(desired)],
      ['sets', () => this.#prune(desired)],
      [undefined, () => (this.commands = this.commands.filter((command) => !isAnswered(command)))],
      [undefined, () => (this.gone = desired.finished)],
    ];
    for (const [kind, write] of steps.slice(0, writes)) {
      // A write from a stale copy is refused. One that succeeds shows in the cache at once.
      const stale = kind && this.#cached(kind) !== this[kind] ? this.#stale[kind] : undefined;
      if (stale && !isDeepStrictEqual(stale.copy, this[kind!])) break;
      write();
      if (stale) stale.copy = structuredClone(this[kind!]);
    }
    this.#desired = desired;
    return { seen, decision };
  }

  #cached<K extends Kind>(kind: K): Objects[K] {
    const stale = this.#stale[kind];
    return stale && stale.until > this.second ? stale.copy : (this as Objects)[kind];
  }

  #write(plan: TrafficPlan): boolean {
    if (isDeepStrictEqual({ ...plan, pin: undefined }, { ...this.written, pin: undefined })) return false;
    this.#pending.push({ plan, at: this.second });
    [this.written, this.#acknowledgedAt] = [plan, undefined];
    return true;
  }

  #runPods(set: ModelSet): void {
    for (const pod of set.pods) pod.started = qualityOf(set.hash) !== 'stuck';
    set.pods.length = Math.min(set.pods.length, set.replicas);
    while (set.pods.length < set.replicas) {
      set.pods.push({ name: `pod-${this.#serial++}`, started: false, gate: set.isGated ? 'closed' : 'none' });
    }
  }

  #arrange({ stable, spare, evict }: Desired): void {
    const ensure = ({ podHash, hash }: Revision, replicas: number, gate: ModelPod['gate']) => {
      const pods = (this.sets.get(podHash)?.pods ?? []).filter(({ name }) => name !== evict);
      for (const pod of pods) if (pod.gate !== 'none') pod.gate = gate === 'closed' ? 'closed' : 'open';
      this.sets.set(podHash, { hash, replicas, isGated: gate !== 'none', pods });
    };
    this.owned = stable?.podHash ?? this.owned;
    if (stable) ensure(stable, this.deployment.replicas, 'none');
    if (spare) ensure(spare.revision, spare.replicas, spare.gate);
  }

  #prune({ spare }: Desired): void {
    for (const podHash of this.sets.keys()) {
      if (podHash !== this.owned && podHash !== spare?.revision.podHash) this.sets.delete(podHash);
    }
  }

  #runProbes(): void {
    if (this.troubles.has('probesHang')) return;
    for (const { revision, against } of this.#desired?.probes ?? []) {
      const { podHash, hash } = revision;
      if (!this.sets.get(podHash)?.pods.some((pod) => pod.started)) continue;
      const isBroken = against ? qualityOf(hash) === 'broken' : this.troubles.has('stableSick');
      if (!isBroken) this.probed.add(hash);
      this.#probes.set(podHash, {
        at: this.now,
        conformance: isBroken ? fail('ResultTypeMissing', '') : healthy,
        sdk: healthy,
        proxy: against && this.served.probes.includes(podHash) ? healthy : undefined,
        comparedWithStable: against !== undefined && this.#probes.has(against.podHash),
        evidenceDigest: someDigest,
        passed: isBroken ? undefined : { at: this.now, descriptorDigest: someDigest },
      });
    }
  }

  #observe(): Observation {
    const id = `a${this.#serial++}`;
    const [sets, { template, replicas, paused }] = [this.#cached('sets'), this.#cached('deployment')];
    const [podHash, only] = sets.size === 1 ? [...sets][0]! : [];
    const verdict = this.troubles.has('untrusted')
      ? fail('SignerUntrusted', '')
      : pass('AttestationVerified', '');
    const revisions = [...sets].map(([podHash, { pods }]) => {
      const views = pods.map((pod) => ({
        ...pod,
        ready: isReady(pod),
        serving: isReady(pod),
        restarts: 0,
        oomKilled: false,
        artifact,
      }));
      return [podHash, { pods: views, probe: this.#probes.get(podHash), proof: { verdict } }];
    });
    // It comes a little after the first probes.
    const knowsSessions = this.second % 3 === 0;
    return {
      release: { namespace: 'test', name: 'app', generation: 1, deleting: this.deleting },
      spec: this.spec,
      status: this.status,
      workload: {
        name: 'app',
        uid: 'uid',
        replicas,
        template: { hash: template, version: template },
        held: paused,
        mountsLiveConfig: false,
        running: only && { podHash: podHash!, home: podHash!, hash: only.hash, version: only.hash },
      },
      obstacle: this.obstacle,
      routing: { rule: 0, service: 'app', port: 80 },
      traffic: {
        applied: this.#cached('written'),
        acknowledgedAt: this.#acknowledgedAt,
        lagsUntil: this.lagsUntil,
        revertedAt: this.#reverts.times,
      },
      interchange: !this.hasSessions
        ? { kind: 'all' }
        : knowsSessions
          ? { kind: 'some', versions: ['2026-07-28'] }
          : { kind: 'unknown' },
      revisions: Object.fromEntries(revisions),
      survey: {
        verdict: pass('SampleSourceFound', ''),
        survey: { sources: ['traefik'], requestsPerSecond: requestsPerTick, scrapeSeconds: 1 },
      },
      reading: this.#read(),
      commands: this.commands,
      random: { id, probeKey: id },
    };
  }

  #read(): Observation['reading'] {
    const { attempt, stable } = this.status;
    if (!attempt?.step || !stable || !this.#desired) return undefined;
    const reading = { gauges: [], scrapeInterval: tick };
    if (this.troubles.has('prometheusDown'))
      return { ...reading, problem: { outcome: 'unknown', reason: 'PrometheusUnavailable', message: '' } };
    const tally = ({ podHash, hash }: Revision, shares: Map<string, number>): Tally => {
      const requests = Math.round((requestsPerTick * (shares.get(podHash) ?? 0)) / 100);
      return served(requests, qualityOf(hash) === 'failing' ? requests : 0);
    };
    const since = attempt.health?.gateway?.through ?? Date.parse(attempt.step.firstStartedAt);
    const intervals = this.#samples
      .filter(({ end }) => end > since && end <= this.now)
      .map(({ end, shares }): Interval => ({
        start: end - tick,
        end,
        stable: tally(attempt.previous ?? stable, shares),
        candidate: tally(attempt.candidate, shares),
      }));
    return { ...reading, gateway: { source: 'traefik', scrapeInterval: tick, intervals } };
  }
}

const someDigest = digest('anything');
const artifact = { digest: someDigest, images: {} };
