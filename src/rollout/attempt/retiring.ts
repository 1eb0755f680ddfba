import { toMillis } from '../../api/duration.ts';
import type { Phase } from '../../api/release-status.ts';
import { label } from '../../api/revision.ts';
import { yieldedAt } from '../contest.ts';
import { standingRejection } from '../history.ts';
import { viewOf, type Observation } from '../observation.ts';
import { earliest, enter, report, type Note, type Outcome, type Trial } from '../outcome.ts';
import { timing } from '../timing.ts';
import { acknowledgedAt, caughtUpAt, loserOf } from '../traffic.ts';

/** Pods outlive their traffic: route write, acknowledgement, drain, scale down, and only then the user's own route. */
export function retire(seen: Observation, trial: Trial, now: number): Outcome {
  const { stage, stageSince } = trial.attempt;
  const since = Date.parse(stageSince);
  if (stage === 'Draining') {
    const drainedAt = since + drainTime(trial);
    return now < drainedAt
      ? retiring(seen, trial, drainedAt)
      : retiring(seen, enter(trial, 'Restoring', now));
  }

  const settledAt = routeSettledAt(seen, trial, now);
  const hasPods =
    stage === 'Restoring' && !seen.spec.backends && viewOf(seen, loserOf(trial)).pods.length > 0;
  const doneAt = hasPods ? Infinity : settledAt;
  const giveUpAt = Math.max(since + timing.patience, caughtUpAt(seen));
  if (now < Math.min(doneAt, giveUpAt)) return retiring(seen, trial, earliest(doneAt, giveUpAt));

  const silent: Note = {
    reason: 'GatewaySilent',
    message: `No acknowledgement within ${timing.patience / 1000}s; going on without it.`,
  };
  const warning = now < settledAt ? silent : undefined;
  if (stage === 'Withdrawing') return { ...retiring(seen, enter(trial, 'Draining', now)), event: warning };
  const restored: Note = {
    reason: 'Restored',
    message: `Only ${label(trial.stable)} runs, and the route is as you wrote it.`,
  };
  const { status } = retiring(seen, trial);
  return { status: { ...status, attempt: undefined, weight: 0 }, event: warning ?? restored };
}

function routeSettledAt(seen: Observation, trial: Trial, now: number): number {
  // A route that is gone, or never carried a split, has nothing to acknowledge.
  if (!seen.traffic.applied || !trial.attempt.step) return now;
  const servedAt = yieldedAt(trial.attempt) ?? (acknowledgedAt(seen, trial, now) ?? Infinity) + timing.settle;
  return Math.max(servedAt, caughtUpAt(seen));
}

export function drainTime({ attempt }: Trial): number {
  return toMillis(attempt.thresholds.rollout.drain);
}

export function retiring(seen: Observation, trial: Trial, wakeAt?: number): Outcome {
  const rejection = standingRejection(trial, seen.spec);
  if (rejection) return report(trial, 'RolledBack', rejection, wakeAt);
  const message = `Waiting for ${label(loserOf(trial))} to finish its requests and stop.`;
  return report(trial, phaseWhileRetiring(trial), { reason: 'Draining', message }, wakeAt);
}

function phaseWhileRetiring({ requested, stable, decision }: Trial): Phase {
  if (requested?.hash !== stable.hash) return 'Probing';
  return decision?.action === 'rollback' ? 'RolledBack' : 'Watching';
}
