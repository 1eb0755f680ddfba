import { label } from '../../api/revision.ts';
import { limitSplit } from '../cutover.ts';
import { firstUnproven } from '../gate.ts';
import type { Observation } from '../observation.ts';
import { announce, enter, type Outcome, type Trial } from '../outcome.ts';
import { acknowledgedAt, awaitingGateway } from '../traffic.ts';
import { proceed } from './decisions.ts';

/** Opens the readiness gate once every boundary that needs no traffic has passed. */
export function probe(seen: Observation, trial: Trial, now: number): Outcome {
  const awaited = firstUnproven(trial.boundaries, { except: 'health' });
  if (awaited) return proceed(trial, awaited);
  const { candidate } = trial.attempt;
  if (!candidate.artifact) {
    return proceed(trial, { reason: 'AwaitingPods', message: "Waiting for the pod's image digest." });
  }
  const { interchange } = seen;
  if (!interchange || interchange.kind === 'unknown') {
    const message = "Finding out whether the revisions honour each other's sessions.";
    return proceed(trial, { reason: 'NotEvaluated', message });
  }
  // Without the Service's pin, an open gate would let users' requests in.
  if (acknowledgedAt(seen, trial, now) === undefined) return proceed(trial, awaitingGateway);
  return announce(
    { ...enter(limitSplit(trial, interchange), 'Shifting', now), decision: undefined },
    'Probing',
    {
      reason: 'ProbesPassed',
      message: `${label(candidate)} passed its probes, and the way back to ${label(trial.stable)} is verified.`,
    },
  );
}
