import { isDeepStrictEqual } from 'node:util';
import { specSchema } from '../../../src/api/release-spec.ts';
import type { Revision } from '../../../src/api/revision.ts';
import { pass } from '../../../src/api/verdict.ts';
import type { Reading } from '../../../src/health/index.ts';
import { layerNames } from '../../../src/health/reading.ts';
import { initialStatus } from '../../../src/rollout/adoption.ts';
import { decide, type Decision } from '../../../src/rollout/decide.ts';
import type { Observation, RevisionView } from '../../../src/rollout/observation.ts';
import { untouched } from '../../../src/rollout/traffic.ts';
import type { Rule, Run } from './runs.ts';
import { World, type Cell } from './world.ts';

/** From the new manifest to the end of the first round of probes. */
const podStartSeconds = 10;
/** From a scrape to the decision on it: half the time between two reads, and the query. */
const readSeconds = 0.7;
/** Time 0 of the world, when the candidate's pod has been probed. */
const origin = Date.parse('2030-01-01');

const spec = specSchema.parse({ targetRef: { name: 'server' }, routeRef: { name: 'server' } });
const digest = `sha256:${'0'.repeat(64)}`;
const artifact = { digest, images: {} };
const fine = pass('Healthy', '');
const first: Revision = { hash: 'one', version: '1', home: 'server-one', podHash: 'one' };

function healthyRevision(at: number): RevisionView {
  const pod = { name: 'pod', ready: true, started: true, serving: true, restarts: 0, oomKilled: false };
  const verdicts = { conformance: fine, sdk: fine, proxy: fine, comparedWithStable: true };
  return {
    pods: [{ ...pod, artifact }],
    probe: { at, ...verdicts, evidenceDigest: digest, passed: { at, descriptorDigest: digest } },
    proof: { verdict: fine },
  };
}

/** The controller's own `decide`, in a cluster where all but users' requests goes well. */
export class SimulatedRelease {
  readonly world: World;
  #seen: Observation;
  #wakeAt: number | undefined;

  constructor(cell: Cell, seed: number) {
    const world = (this.world = new World(cell, seed));
    const survey = {
      sources: ['traefik'],
      requestsPerSecond: world.surveyedRate(),
      scrapeSeconds: world.scrapeSeconds,
    };
    const workload = {
      name: 'server',
      uid: 'uid',
      replicas: 1,
      template: first,
      held: true,
      running: first,
      mountsLiveConfig: false,
    };
    this.#seen = {
      release: { namespace: 'default', name: 'server', generation: 1, deleting: false },
      spec,
      status: initialStatus(),
      workload,
      obstacle: undefined,
      routing: { rule: 0, service: 'server', port: 80 },
      traffic: { applied: untouched, acknowledgedAt: origin, lagsUntil: -Infinity, revertedAt: [] },
      interchange: { kind: 'all' },
      revisions: {},
      survey: { verdict: fine, survey },
      reading: undefined,
      commands: [],
      random: { id: 'two', probeKey: 'key' },
    };
    this.#settle(origin - 1000 * podStartSeconds);
    this.#seen.workload = { ...workload, template: { hash: 'two', version: '2' } };
    this.#settle(origin - 1000 * podStartSeconds);
    this.#settle(origin);
  }

  get status(): Observation['status'] {
    return this.#seen.status;
  }

  /** Runs to the next reading or timer, and decides. */
  advance(): void {
    const { world } = this;
    const wakeAt = ((this.#wakeAt ?? Infinity) - origin) / 1000;
    world.runUntil(Math.min(world.nextScrape + readSeconds, Math.max(wakeAt, world.time + 0.001)));
    this.#seen.reading = this.#read();
    this.#settle(origin + Math.round(world.time * 1000));
    world.weight = this.status.weight;
  }

  #read(): Reading | undefined {
    const { step, health } = this.status.attempt ?? {};
    if (!step) return undefined;
    const scrapeInterval = this.world.scrapeSeconds * 1000;
    const layers = layerNames.map((name) => {
      const intervals = this.world.intervals(
        name,
        origin,
        health?.[name]?.through ?? Date.parse(step.firstStartedAt),
      );
      return [name, intervals && { source: name, scrapeInterval, intervals }];
    });
    return { ...Object.fromEntries(layers), scrapeInterval, gauges: [] };
  }

  /** Decides, and does as decided, until there is no more to announce. */
  #settle(now: number): void {
    const view = healthyRevision(now);
    this.#seen.revisions = now < origin ? { one: view } : { one: view, two: view };
    let decision: Decision;
    do {
      decision = decide(this.#seen, now);
      const { status, desired } = decision;
      const isApplied = isDeepStrictEqual(desired.traffic, this.#seen.traffic.applied);
      if (!isApplied)
        this.#seen.traffic = { ...this.#seen.traffic, applied: desired.traffic, acknowledgedAt: now };
      this.#seen.status = { ...status, unstored: undefined };
    } while (decision.events.length > 0);
    this.#wakeAt = decision.wakeAt;
  }
}

export const canarygate: Rule = (cell, seed): Run => {
  const release = new SimulatedRelease(cell, seed);
  const runWhile = (...stages: string[]): void => {
    while (stages.includes(release.status.attempt?.stage ?? '')) release.advance();
  };
  runWhile('Probing', 'Shifting');
  const { extraFailures, time } = release.world;
  const promoted = release.status.phase === 'Watching';
  runWhile('Watching');
  const cause = release.status.rejected?.[0]?.cause.reason;
  const blamed = cause !== undefined && cause !== 'DeadlineExceeded';
  return { promoted, blamed, extraFailures, trafficSeconds: time, totalSeconds: time + podStartSeconds };
};
