import type { Attempt } from '../api/attempt.ts';
import { toTime } from '../api/primitives.ts';
import type { Status } from '../api/release-status.ts';
import { label, type Admitted, type Revision } from '../api/revision.ts';
import { digest } from '../evidence/digest.ts';
import { noEvidence } from './gate.ts';
import { standingRejection } from './history.ts';
import { isScaledToZero, type Observation, type Workload } from './observation.ts';
import { withNewPods } from './naming.ts';
import { announce, announceOnce, blocks, report, type Note, type Outcome } from './outcome.ts';
import { leansOnExtraPod, restart } from './restart.ts';

export interface Adopted {
  stable: Admitted;
  workload: Workload;
}

/** A release with no attempt: starts one for a rollback, or when the Deployment names a revision that is new. */
export function rest(seen: Observation, adopted: Adopted, now: number): Outcome {
  const { stable, workload } = adopted;
  const status = { ...seen.status, routing: seen.routing ?? seen.status.routing };
  const { rollback } = status.boundaries;

  if (leansOnExtraPod(seen, status)) return restart(seen, status, now);
  if (seen.release.deleting) {
    const note = { reason: 'ReleaseDeleted', message: `${label(stable)} stays.` } as const;
    return report({ ...status, restart: undefined }, status.phase, note);
  }
  if (status.phase === 'Adopting' && status.restart) return restart(seen, status, now);
  if (status.phase === 'Adopting' && rollback.outcome !== 'pass' && !blocks(rollback)) {
    return report(status, 'Adopting', rollback);
  }
  const earlier = status.history?.find(({ hash }) => hash === status.returnTo?.hash);
  if (earlier) return startReturn(seen, status, { ...adopted, earlier }, now);

  const rejection = standingRejection(status, seen.spec);
  const isNew = !rejection && workload.template.hash !== stable.hash;
  const outcome = isNew ? startAttempt(seen, status, adopted, now) : serve(seen, status, stable, rejection);
  // An attempt that begins ends a restart. One that is held must not leave its extra pod running.
  return outcome.status.restart ? restart(seen, { ...status, phase: outcome.status.phase }, now) : outcome;
}

function serve({ obstacle }: Observation, status: Status, stable: Admitted, rejection?: Note): Outcome {
  if (rejection) return report(status, 'RolledBack', rejection);
  if (obstacle) return announceOnce(status, 'Stable', obstacle);
  return report(status, 'Stable', { reason: 'Serving', message: `Serving ${label(stable)}.` });
}

function startAttempt(
  seen: Observation,
  status: Status,
  { stable, workload }: Adopted,
  now: number,
): Outcome {
  const { obstacle } = seen;
  if (isScaledToZero(seen)) {
    const message = `${label(workload.template)} starts once stable has pods again.`;
    return report(status, 'Held', { reason: 'ScaledToZero', message });
  }
  if (obstacle && !blocks(obstacle)) return report(status, 'Probing', obstacle);
  if (obstacle) return announceOnce(status, 'Held', obstacle);
  const attempt = newAttempt(seen, withNewPods(seen, workload, workload.template), now);
  return begin({ ...status, rejected: undefined }, attempt, {
    reason: 'AttemptStarted',
    message: `Starting ${label(attempt.candidate)} beside ${label(stable)}, with no user traffic.`,
  });
}

function startReturn(
  seen: Observation,
  status: Status,
  { stable, workload, earlier }: Adopted & { earlier: Admitted },
  now: number,
): Outcome {
  const { artifact, admittedAt, admissionEvidenceDigest, descriptorDigest, attestation } = earlier;
  const candidate = { ...withNewPods(seen, workload, earlier), artifact };
  const attempt: Attempt = {
    ...newAttempt(seen, candidate, now),
    returning: { ...candidate, admittedAt, admissionEvidenceDigest, descriptorDigest, attestation },
    order: status.returnTo?.force ? 'ForceRollback' : undefined,
  };
  return begin({ ...status, boundaries: noEvidence }, attempt, {
    reason: 'ReturnStarted',
    message: `Starting ${label(earlier)} again. It replaces ${label(stable)} once it is probed and verified.`,
  });
}

function begin(status: Status, attempt: Attempt, note: Note): Outcome {
  const boundaries = { ...noEvidence, rollback: status.boundaries.rollback };
  return announce(
    { ...status, attempt, boundaries, decision: undefined, returnTo: undefined, restart: undefined },
    'Probing',
    note,
  );
}

function newAttempt({ spec, random }: Observation, candidate: Revision, now: number): Attempt {
  const thresholds = { rollout: spec.rollout, health: spec.health };
  return {
    id: random.id,
    candidate,
    startedAt: toTime(now),
    thresholds,
    thresholdsDigest: digest(thresholds),
    probeKey: random.probeKey,
    stage: 'Probing',
    stageSince: toTime(now),
    replicas: 1,
  };
}
