import { toMillis } from '../../api/duration.ts';
import { label } from '../../api/revision.ts';
import type { Analysis } from '../../health/index.ts';
import { scaleFor, shortfall } from '../capacity.ts';
import { stepsOf } from '../cutover.ts';
import { firstUnproven } from '../gate.ts';
import { servingPods, type Observation } from '../observation.ts';
import { announce, stepTo, type Note, type Outcome, type Trial } from '../outcome.ts';
import { nextMove, type Move } from '../steps.ts';
import { acknowledgedAt, awaitingGateway } from '../traffic.ts';
import { askForApproval, moveOnApproval, needsApproval } from './approval.ts';
import { proceed, promote } from './decisions.ts';

/** Takes the next step, or promotes, once the evidence, the approval and the pods for it are there. */
export function shift(seen: Observation, trial: Trial, analysis: Analysis | undefined, now: number): Outcome {
  const short = shortfall(seen, trial, now);
  if (short) return proceed(trial, short);
  const onApproval = moveOnApproval(trial, now);
  const move = onApproval ?? moveOnEvidence(trial, analysis, now);
  if (move.kind === 'stay') {
    const message = `Waiting for ${move.awaiting}. ${trial.boundaries.health.message}`;
    return proceed(trial, { reason: 'AwaitingStep', message }, move.until);
  }
  const needsHealth = move.kind === 'promote' && !onApproval;
  const unproven = firstUnproven(trial.boundaries, needsHealth ? {} : { except: 'health' });
  if (unproven) return proceed(trial, unproven);

  const weight = move.kind === 'raise' ? Math.round(move.weight * 10) / 10 : 100;
  const { scaled, awaited = awaitedTraffic(seen, trial, now) } = scaleFor(weight, seen, trial, now);
  if (needsApproval(trial, move, onApproval !== undefined)) return askForApproval(seen, scaled, move);
  if (awaited) return proceed(scaled, awaited);
  return move.kind === 'raise' ? raise(scaled, weight, now) : promote(seen, scaled, now);
}

function moveOnEvidence({ attempt, survey }: Trial, analysis: Analysis | undefined, now: number): Move {
  if (attempt.order === 'Promotion') return { kind: 'promote' };
  const { step, thresholds } = attempt;
  const { stepDuration } = thresholds.rollout;
  return nextMove({
    steps: stepsOf(attempt),
    stepDuration: stepDuration === undefined ? undefined : toMillis(stepDuration),
    weight: step?.weight ?? 0,
    step: step?.number ?? 0,
    stepStartedAt: Date.parse(step?.startedAt ?? attempt.stageSince),
    analysis,
    survey,
    policy: thresholds.health,
    now,
  });
}

function awaitedTraffic(seen: Observation, trial: Trial, now: number): Note | undefined {
  if (servingPods(seen, trial.stable) === 0) {
    return {
      reason: 'AwaitingPods',
      message: `Waiting for the Service of ${label(trial.stable)} to list its pods.`,
    };
  }
  return acknowledgedAt(seen, trial, now) === undefined ? awaitingGateway : undefined;
}

function raise(trial: Trial, weight: number, now: number): Outcome {
  const raised = stepTo(trial, weight, now);
  const { splitVersions = [], candidate } = trial.attempt;
  const traffic = splitVersions.length > 0 ? `the requests in ${splitVersions.join(' and ')}` : 'traffic';
  return announce({ ...raised, decision: undefined }, 'Progressing', {
    reason: 'WeightRaised',
    message: `Step ${raised.attempt.step?.number ?? 1}: ${weight}% of ${traffic} goes to ${label(candidate)}.`,
  });
}
