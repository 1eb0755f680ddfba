import type { Status } from '../api/release-status.ts';
import { adopt } from './adoption.ts';
import { advance } from './attempt/advance.ts';
import { retire } from './attempt/retiring.ts';
import { obey } from './commands/obey.ts';
import { withConditions } from './conditions.ts';
import { noteContest } from './contest.ts';
import { layOut, type Desired } from './desired.ts';
import type { Observation } from './observation.ts';
import { earliest, isTrial, type Note, type Outcome } from './outcome.ts';
import { rest } from './rest.ts';
import { reviewTarget } from './target.ts';
import { caughtUpAt, isRetiring } from './traffic.ts';

export interface Decision {
  status: Status;
  /** Follows from `status`, which must be stored first. */
  desired: Desired;
  events: Note[];
  /** When time alone may change the decision. */
  wakeAt: number | undefined;
}

/** The whole release policy. It takes at most one transition, and is called again once that is stored. */
export function decide(seen: Observation, now: number): Decision {
  const review = reviewTarget(seen, now);
  const command = obey({ ...seen, status: { ...review.status, requested: seen.workload?.template } }, now);
  const outcome = transition({ ...seen, status: command.status }, now);
  const status = withConditions(outcome.status, seen, now);
  const caughtUp = status.attempt && now < caughtUpAt(seen) ? caughtUpAt(seen) : undefined;
  return {
    status,
    desired: layOut(status, seen, now),
    events: [review.event, command.event, outcome.event].filter((event) => event !== undefined),
    wakeAt: earliest(review.wakeAt, outcome.wakeAt, caughtUp),
  };
}

function transition(seen: Observation, now: number): Outcome {
  const { status, workload } = seen;
  if (!status.stable || !workload?.held || workload.uid !== status.workloadUid) return adopt(seen, now);
  if (!isTrial(status)) return rest(seen, { stable: status.stable, workload }, now);
  const trial = noteContest(seen, status, now);
  return isRetiring(trial.attempt) ? retire(seen, trial, now) : advance(seen, trial, now);
}
