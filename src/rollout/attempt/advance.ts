import type { Cause } from '../../api/attempt.ts';
import { toMillis } from '../../api/duration.ts';
import { label } from '../../api/revision.ts';
import { settledAt, trackPods } from '../capacity.ts';
import { contestOf, yieldedAt } from '../contest.ts';
import { beginCutover } from '../cutover.ts';
import { candidateFault, firstCause, firstUnproven, judge, type Judgement } from '../gate.ts';
import { commandLine, namesNow } from '../hints.ts';
import { isScaledToZero, servingPods, type Observation } from '../observation.ts';
import { amend, blocks, earliest, type Outcome, type Trial } from '../outcome.ts';
import { withTimeline } from '../timeline.ts';
import { awaitsSamplesOnly } from './approval.ts';
import { hold, rollBack } from './decisions.ts';
import { probe } from './probing.ts';
import { shift } from './shifting.ts';
import { hasten } from './shortcuts.ts';
import { watch } from './watching.ts';

/** An attempt whose candidate is still on trial: probing, shifting traffic, or being watched. */
export function advance(seen: Observation, before: Trial, now: number): Outcome {
  const judgement = judge(seen, before, now);
  const judged = {
    ...before,
    boundaries: judgement.boundaries,
    survey: seen.survey?.survey ?? before.survey,
  };
  const trial = withTimeline(trackPods(seen, amend(judged, { health: judgement.analysis?.state }), now), now);
  const { attempt } = trial;

  const fault = attempt.failure ?? candidateFault(trial);
  if (attempt.stage === 'Watching') return watch(seen, trial, fault, now);

  const deadline = Date.parse(attempt.startedAt) + toMillis(attempt.thresholds.rollout.deadline);
  const failure = fault ?? (now >= deadline ? missedDeadline(trial) : undefined);
  const cause = failure ?? withdrawal(seen, trial);
  if (cause) return rollBack(seen, amend(trial, { failure }), cause, now);

  const outcome = goOn(seen, trial, judgement, now);
  const due = [settledAt(seen, trial), yieldedAt(attempt) ?? 0].filter((time) => time > now);
  return { ...outcome, wakeAt: earliest(outcome.wakeAt, deadline, ...due) };
}

function goOn(seen: Observation, trial: Trial, { analysis }: Judgement, now: number): Outcome {
  const { attempt } = trial;
  const contest = contestOf(seen, attempt);
  if (contest) return hold(seen, trial, contest, now);
  if (attempt.returning || attempt.order === 'ForcePromotion') return hasten(seen, trial, now);
  const cutover = beginCutover(seen, trial);
  if (cutover) return cutover;
  const blocker = blockerOf(seen, trial);
  if (blocker) return hold(seen, trial, blocker, now);
  return attempt.stage === 'Probing' ? probe(seen, trial, now) : shift(seen, trial, analysis, now);
}

/** What holds the attempt without blaming the candidate. */
function blockerOf(seen: Observation, trial: Trial): Cause | undefined {
  const { attempt } = trial;
  if (attempt.paused) return { reason: 'Paused', message: `Paused. Run: ${commandLine(seen, 'resume')}` };
  if (seen.obstacle) return seen.obstacle;
  if (attempt.step && servingPods(seen, attempt.candidate) === 0) {
    return { reason: 'CandidateNotReady', message: `${label(attempt.candidate)} has no ready pod.` };
  }
  // A way back that has failed is more urgent than evidence that is missing.
  const cause =
    firstCause(trial.boundaries, ({ outcome }) => outcome === 'fail') ??
    firstCause(
      trial.boundaries,
      (verdict, boundary) => blocks(verdict) && !(boundary === 'health' && awaitsSamplesOnly(trial)),
    );
  if (cause?.boundary !== 'rollback') return cause;
  const force = commandLine(seen, 'promote', { force: true });
  return { ...cause, message: `${cause.message} To go ahead with no way back, run: ${force}` };
}

function missedDeadline({ attempt, boundaries }: Trial): Cause {
  const late = `Not promoted within ${attempt.thresholds.rollout.deadline}.`;
  const reason = 'DeadlineExceeded';
  if (attempt.paused) return { reason, message: `${late} It was still paused.` };
  if (attempt.approval?.granted === false) return { reason, message: `${late} Nobody approved it.` };
  const missing = firstCause(boundaries, blocks) ?? firstUnproven(boundaries);
  if (!missing) return { reason, message: `${late} Its steps were not finished.` };
  const message = `${late} Evidence was missing (${missing.reason}): ${missing.message}`;
  return { reason, message, boundary: missing.boundary };
}

function withdrawal(seen: Observation, { attempt, requested }: Trial): Cause | undefined {
  if (seen.release.deleting) return { reason: 'ReleaseDeleted', message: 'The release is being deleted.' };
  if (isScaledToZero(seen) && !attempt.returning)
    return {
      reason: 'ScaledToZero',
      message: 'Stable was scaled to zero; the attempt starts anew once it has pods.',
    };
  if (!requested || requested.hash === attempt.candidate.hash || attempt.returning) return undefined;
  return { reason: 'Superseded', message: `${namesNow(seen)} ${label(requested)}.` };
}
