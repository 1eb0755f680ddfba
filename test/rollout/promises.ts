// What must hold for each single decision, given what the controller saw.
import assert from 'node:assert/strict';
import { recordSchema, type DecisionRecord } from '../../src/api/evidence.ts';
import { statusSchema, type Status } from '../../src/api/release-status.ts';
import type { Revision } from '../../src/api/revision.ts';
import type { Decision } from '../../src/rollout/decide.ts';
import type { Observation } from '../../src/rollout/observation.ts';
import { isRetiring } from '../../src/rollout/traffic.ts';

const minute = 60_000;

export function checkDecision(seen: Observation, { status, events }: Decision, now: number): void {
  const records = (status.unstored ?? []).map(({ record }) => recordSchema.parse(record));
  if (events.length > 0) statusSchema.parse(JSON.parse(JSON.stringify(status)));
  for (const record of records) checkRecord(seen, record);
  checkCommands(seen, status);
  checkVerdicts(seen, status, now);
  checkStart(seen, status);
  checkShare(seen, status);
  checkGateway(seen, status, now);
  const [before, after] = [seen.status.attempt, status.attempt];
  if (before && after?.step && after.step.number > (before.step?.number ?? 0)) checkStep(seen, status);
}

const readyPods = ({ revisions }: Observation, { podHash }: Revision) =>
  revisions[podHash]?.pods.filter((pod) => pod.ready).length ?? 0;

function checkRecord(seen: Observation, record: DecisionRecord): void {
  const { action, boundaries, overrides = [], commands = [], weight, candidate } = record;
  const unmet = Object.entries(boundaries).flatMap(([name, { outcome }]) => (outcome === 'pass' ? [] : name));
  const isForced = commands.some(({ force }) => force);
  if (action === 'promote') {
    assert.equal(candidate.hash, seen.workload?.template.hash, 'only what the Deployment names is promoted');
    assert.deepEqual(overrides.toSorted(), unmet.toSorted(), 'what did not pass is recorded as an override');
    const isApproved = unmet.join() === 'health' && commands.some(({ action }) => action === 'approve');
    assert(unmet.length === 0 || isForced || isApproved, 'only force or an approval gets past a boundary');
  }
  if (action === 'rollback' && weight > 0 && unmet.includes('rollback')) {
    const mustGo = seen.release.deleting || seen.workload?.replicas === 0;
    assert(isForced || mustGo, 'traffic returns only to a verified target');
  }
}

function checkCommands({ status: before, commands }: Observation, { commands: receipts = [] }: Status): void {
  assert.equal(new Set(receipts.map(({ id }) => id)).size, receipts.length, 'a command acts once');
  const receipt = receipts.at(-1);
  if (!receipt?.accepted || receipt === before.commands?.at(-1)) return;
  const { attempt, stable } = before;
  const open = attempt && !isRetiring(attempt) ? attempt : undefined;
  assert(
    receipt.action === 'retry' || receipt.for === (open?.id ?? stable?.hash),
    'a command belongs to one attempt',
  );
  const { firedAt } = commands.find(({ id }) => id === receipt.id)?.command ?? {};
  if (firedAt === undefined) return;
  const since = open?.step?.trafficSince;
  assert(since !== undefined && firedAt >= since, 'an alert acts only on a revision that had traffic');
}

function checkVerdicts(seen: Observation, status: Status, now: number): void {
  const { attempt, boundaries, stable } = status;
  if (!attempt || !stable || isRetiring(attempt) || attempt.stage !== seen.status.attempt?.stage) return;
  const { probe, proof } = seen.revisions[(attempt.returning ?? attempt.previous ?? stable).podHash] ?? {};
  if (boundaries.rollback.outcome === 'pass') {
    assert(
      proof?.verdict.outcome === 'pass' && probe?.conformance.outcome !== 'fail',
      'a verified target is attested and passes its probes',
    );
    const isBlamed = [boundaries.conformance, ...(attempt.order ? [] : [boundaries.health])].some(
      ({ outcome }) => outcome === 'fail',
    );
    assert(!isBlamed, 'a failure rolls back at once');
  }
  const canServe =
    readyPods(seen, attempt.candidate) > 0 || readyPods(seen, attempt.previous ?? stable) === 0;
  assert(canServe || status.weight === 0, 'stable serves the share of a candidate without pods');
  const probedAt = seen.revisions[attempt.candidate.podHash]?.probe?.at ?? -Infinity;
  assert(
    boundaries.conformance.outcome !== 'pass' || now - probedAt < 2 * minute,
    'old probes are no evidence',
  );
}

function checkStart({ status: before, workload, commands }: Observation, { attempt }: Status): void {
  if (!attempt || before.attempt || attempt.returning) return;
  const wasRejected = before.rejected?.some(({ hash }) => hash === attempt.candidate.hash);
  assert(
    !wasRejected || commands.some(({ command }) => command?.action === 'retry'),
    'a rejected revision stays out',
  );
  assert(workload!.replicas > 0, 'no attempt starts without pods of stable');
}

function checkShare(seen: Observation, { attempt, stable, weight, boundaries }: Status): void {
  if (attempt?.stage !== 'Shifting' || attempt.contestedAt !== undefined) return;
  if (boundaries.rollback.outcome === 'fail' && readyPods(seen, attempt.candidate) > 0) {
    assert(weight >= seen.status.weight, 'a way back that has failed gets no more traffic');
    return;
  }
  const whole = Math.min(readyPods(seen, stable!), seen.workload!.replicas);
  const bearable = whole === 0 ? 100 : (100 * readyPods(seen, attempt.candidate)) / whole;
  assert(weight <= bearable, "the candidate's pods can carry its share");
  if (weight >= seen.status.weight || whole === 0) return;
  assert(weight > bearable - 0.1, 'stable takes no more than the candidate cannot carry');
}

function checkGateway(seen: Observation, after: Status, now: number): void {
  const { status: before, traffic } = seen;
  const [from, to] = [before.attempt, after.attempt];
  if (from?.stage === 'Probing' && to?.stage === 'Shifting' && !to.order && !to.returning) {
    const isPinned = traffic.applied?.pin === after.stable!.podHash && traffic.acknowledgedAt !== undefined;
    assert(isPinned, "the gate opens only behind the Service's pin");
  }
  if (now >= traffic.lagsUntil || !from) return;
  const tookStep = (to?.step?.number ?? 0) > (from.step?.number ?? 0);
  assert(
    !tookStep && (after.weight <= before.weight || readyPods(seen, from.previous ?? before.stable!) === 0),
    'no traffic moves to pods that the gateway may not know',
  );
  const mayBeRouted = from.stage === 'Withdrawing' && traffic.applied !== undefined;
  assert(!mayBeRouted || to?.stage === 'Withdrawing', 'no drain begins while the gateway may lag');
}

function checkStep(seen: Observation, status: Status): void {
  const { step, candidate, thresholds, paused } = status.attempt!;
  const { order, returning, approval, step: last } = seen.status.attempt!;
  const commanded = seen.commands.map(({ command }) => command?.action);
  assert(
    readyPods(seen, candidate) >= Math.ceil((seen.workload!.replicas * step!.weight) / 100),
    'capacity comes before weight',
  );
  if (order || returning || commanded.includes('promote')) return;
  assert(!paused, 'a paused attempt takes no step');
  assert(seen.traffic.acknowledgedAt !== undefined, 'a step waits for the gateway to serve the last one');
  for (const boundary of ['conformance', 'sdk', 'proxy', 'rollback'] as const)
    assert.equal(
      status.boundaries[boundary].outcome,
      'pass',
      `no traffic moves without a pass at ${boundary}`,
    );
  const { beforeWeights = [], beforePromotion } = thresholds.rollout.approval ?? {};
  const needsApproval =
    beforeWeights.some((weight) => (last?.weight ?? 0) < weight && weight <= step!.weight) ||
    (beforePromotion && status.phase === 'Watching');
  assert(!needsApproval || approval?.granted || commanded.includes('approve'), 'an approval is awaited');
}
