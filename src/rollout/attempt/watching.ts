import type { Cause } from '../../api/attempt.ts';
import { toMillis } from '../../api/duration.ts';
import { toTime } from '../../api/primitives.ts';
import { label } from '../../api/revision.ts';
import { settledAt } from '../capacity.ts';
import { contestOf } from '../contest.ts';
import { remember } from '../history.ts';
import { isScaledToZero, type Observation } from '../observation.ts';
import { amend, enter, report, type Outcome, type Trial } from '../outcome.ts';
import { timing } from '../timing.ts';
import { acknowledgedAt, awaitingGateway, loserOf } from '../traffic.ts';
import { rollBack } from './decisions.ts';
import { drainTime, retiring } from './retiring.ts';

/** After promotion: the old revision stays warm, and takes the traffic back if the new one fails. */
export function watch(seen: Observation, trial: Trial, failure: Cause | undefined, now: number): Outcome {
  const { attempt, requested, stable } = trial;
  const previous = loserOf(trial);
  const isWanted = requested?.hash === stable.hash && !seen.release.deleting;
  const canReturn = trial.boundaries.rollback.outcome === 'pass' || attempt.order === 'ForceRollback';

  // A newer revision must not wait behind a rollback that cannot happen.
  if (failure && (canReturn || isWanted)) return rollBack(seen, amend(trial, { failure }), failure, now);
  if (requested?.hash === previous.hash && canReturn) {
    const message = `The Deployment names ${label(previous)} again.`;
    return rollBack(seen, trial, { reason: 'Superseded', message }, now);
  }
  const contest = contestOf(seen, attempt);
  // The user's own route leads to the old revision there.
  if (contest && seen.spec.backends) return rollBack(seen, amend(trial, { failure: contest }), contest, now);
  return isWanted && !contest && !isScaledToZero(seen)
    ? keepWarm(seen, trial, now)
    : endWatch(seen, trial, now);
}

function keepWarm(seen: Observation, trial: Trial, now: number): Outcome {
  const { attempt, stable } = trial;
  const previous = label(loserOf(trial));
  const until = Date.parse(attempt.stageSince) + toMillis(attempt.thresholds.rollout.watchAfterPromotion);
  if (trial.weight === 100 && seen.spec.backends) {
    const message = `Serving ${label(stable)} through Service ${stable.home}, until Service ${seen.spec.backends.stable} runs it too.`;
    return report(trial, 'Watching', { reason: 'AwaitingOwner', message });
  }
  if (trial.weight === 100) {
    const message = `Serving ${label(stable)}; ${previous} stays warm until ${toTime(until)}.`;
    return now < until
      ? report(trial, 'Watching', { reason: 'Promoted', message }, until)
      : endWatch(seen, trial, now);
  }
  // The old revision is standing in, so it must not be the one that goes.
  const cause = {
    reason: 'CandidateNotReady',
    message: `${label(stable)} has no ready pod; ${previous} serves.`,
  } as const;
  return now < until + timing.patience
    ? report(trial, 'Watching', cause, now + timing.settle)
    : rollBack(seen, amend(trial, { failure: cause }), cause, now);
}

/** The old revision has usually had no traffic for longer than its drain, and then goes at once. */
function endWatch(seen: Observation, trial: Trial, now: number): Outcome {
  if (trial.weight === 0 && !isScaledToZero(seen)) {
    if (trial.attempt.servingSince) return report(trial, 'Watching', awaitingGateway, settledAt(seen, trial));
    const cause = { reason: 'CandidateNotReady', message: 'It has no ready pod.' } as const;
    return rollBack(seen, trial, cause, now);
  }
  const drainedAt = (acknowledgedAt(seen, trial, now) ?? Infinity) + drainTime(trial);
  const { previous } = trial.attempt;
  const remembered = previous ? remember(trial, previous, { rolledBack: false }) : trial;
  const ended = amend(remembered, { targetProbedAt: undefined });
  return retiring(seen, enter(ended, now >= drainedAt ? 'Restoring' : 'Withdrawing', now));
}
