import type { Revision } from '../../api/revision.ts';
import type { HealthReader, Ledger, Reading, Scope, Subject } from '../../health/index.ts';
import type { Observation } from '../../rollout/observation.ts';
import { isTrial } from '../../rollout/outcome.ts';
import { isRetiring } from '../../rollout/traffic.ts';
import { serviceName } from '../routes/weave.ts';
import type { Snapshot } from '../snapshot.ts';
import type { ProbeResult } from './probes.ts';
import { backOff, type Job } from './sensor.ts';

/** Between two reads that wait for a late scrape. */
const retryAfter = 400;

export type SurveyResult = NonNullable<Observation['survey']>;

/** What health needs to know of the probes. */
export interface Probes {
  ledger: Ledger;
  latest: (podHash: string) => ProbeResult | undefined;
}

/** Reads both revisions' samples while the attempt has traffic. */
export function readingJob(
  reader: HealthReader,
  snapshot: Snapshot,
  probes: Probes,
): Job<Reading> | undefined {
  const { status, release, spec } = snapshot;
  if (!isTrial(status) || !status.attempt.step || !status.routing || isRetiring(status.attempt))
    return undefined;
  const { attempt, routing } = status;
  const subjectOf = ({ podHash, home }: Revision): Subject => ({
    service: spec.backends ? home : serviceName(release.metadata.name, podHash, 'users'),
    port: routing.port,
    replicaSet: home,
    pods: podNames(snapshot, podHash),
  });
  const stable = attempt.previous ?? status.stable;
  const [control, probe] = [probes.latest(stable.podHash), probes.latest(attempt.candidate.podHash)];
  const scope: Scope = {
    namespace: release.metadata.namespace,
    stable: subjectOf(stable),
    candidate: subjectOf(attempt.candidate),
    since: Date.parse(status.attempt.step.firstStartedAt),
    policy: attempt.thresholds.health,
    declared: { tools: spec.conformance.calls.map(({ tool }) => tool), ledger: probes.ledger },
    streams: { at: probe?.at ?? 0, stable: control?.streams ?? [], candidate: probe?.streams ?? [] },
  };
  return {
    subject: attempt.id,
    run: (_, signal) => reader.read(scope, attempt.health, signal),
    pause: ({ dueAt = 0 }, _, endedAt) => (dueAt > endedAt ? dueAt - endedAt : retryAfter),
  };
}

/** Finds the sources of samples, and the traffic: for adoption, and again before an attempt's first step. */
export function surveyJob(reader: HealthReader, snapshot: Snapshot): Job<SurveyResult> | undefined {
  const { status, release, route, workload } = snapshot;
  const [backend, running] = [route?.passage?.backend, status.stable ?? workload?.running];
  const isDue = status.phase === 'Adopting' || (status.attempt && !status.attempt.step);
  if (!backend || !running || !isDue) return undefined;
  const pods = podNames(snapshot, running.podHash);
  const target = { namespace: release.metadata.namespace, service: backend.name, port: backend.port, pods };
  return {
    subject: surveySubject(snapshot),
    run: (_, signal) => reader.survey(target, signal),
    pause: ({ verdict }, runs) => (verdict.outcome === 'pass' ? undefined : backOff(500, 5000, runs)),
  };
}

export function surveySubject({ status, route }: Snapshot): string {
  return `${status.attempt?.id ?? 'adoption'} ${route?.passage?.backend.name ?? ''}`;
}

function podNames({ revisions }: Snapshot, podHash: string): string[] {
  return revisions.get(podHash)?.pods.map(({ name }) => name) ?? [];
}
