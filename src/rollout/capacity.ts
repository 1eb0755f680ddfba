import { toTime } from '../api/primitives.ts';
import { label } from '../api/revision.ts';
import { servingPods, viewOf, type Observation } from './observation.ts';
import { amend, type Note, type Trial } from './outcome.ts';
import { timing } from './timing.ts';
import { awaitingGateway, caughtUpAt } from './traffic.ts';

/** How many pods carry `percent` of the traffic with no more load on each than the Deployment's have. */
export function podsFor(percent: number, { workload }: Observation): number {
  return Math.max(1, Math.ceil(((workload?.replicas ?? 0) * percent) / 100));
}

/** Notes what the candidate runs, grows it with the Deployment, and lends stable the share that its pods cannot carry. */
export function trackPods(seen: Observation, trial: Trial, now: number): Trial {
  const { candidate, step, previous, servingSince, replicas, contestedAt } = trial.attempt;
  const { weight: planned = 0 } = step ?? {};
  const artifact = candidate.artifact ?? viewOf(seen, candidate).pods.find((pod) => pod.started)?.artifact;
  const tracked = amend(trial, {
    candidate: { ...candidate, artifact },
    servingSince: servingPods(seen, candidate) > 0 ? (servingSince ?? toTime(now)) : undefined,
    replicas: Math.max(replicas, podsFor(planned, seen)),
  });
  if (contestedAt !== undefined && !previous) return { ...tracked, weight: 0 };
  const weight = Math.min(planned, bearableWeight(seen, trial));
  const isOnlyWay = servingPods(seen, previous ?? trial.stable) === 0 && servingPods(seen, candidate) > 0;
  if (weight > trial.weight && now < settledAt(seen, tracked) && !isOnlyWay) return tracked;
  // The pods that are missing will need a settle time of their own.
  return { ...(weight < planned ? amend(tracked, { servingSince: undefined }) : tracked), weight };
}

/** The percent that loads a candidate's pod as all traffic would load one of stable's. Once promoted, any pod will do. */
function bearableWeight(seen: Observation, { attempt, stable, boundaries, weight }: Trial): number {
  const serving = servingPods(seen, attempt.candidate);
  const others = servingPods(seen, attempt.previous ?? stable);
  if (others === 0 || (attempt.previous && serving > 0)) return 100;
  const whole = Math.min(others, podsFor(100, seen));
  const bearable = Math.floor((1000 * serving) / whole) / 10;
  // A way back that has failed gets more traffic only if nothing else can serve it.
  return serving > 0 && boundaries.rollback.outcome === 'fail' ? Math.max(bearable, weight) : bearable;
}

/** When the candidate may get more traffic: the gateway learns of new endpoints a moment after we do. */
export function settledAt(seen: Observation, { attempt: { servingSince } }: Trial): number {
  if (servingSince === undefined) return Infinity;
  return Math.max(Date.parse(servingSince) + timing.settle, caughtUpAt(seen));
}

/** Says why the candidate has less than its step's share, if it has. */
export function shortfall(seen: Observation, trial: Trial, now: number): Note | undefined {
  const { weight: planned = 0 } = trial.attempt.step ?? {};
  return trial.weight < planned ? scaleFor(planned, seen, trial, now).awaited : undefined;
}

/** Capacity comes before weight: asks for the pods that `weight` needs, and says if some are still missing. */
export function scaleFor(
  weight: number,
  seen: Observation,
  trial: Trial,
  now: number,
): { scaled: Trial; awaited?: Note } {
  const { candidate, replicas } = trial.attempt;
  const [serving, needed] = [servingPods(seen, candidate), podsFor(weight, seen)];
  // The probe Service lists unready pods until the first one is ready, so the others start only then.
  const scaled = serving > 0 ? amend(trial, { replicas: Math.max(replicas, needed) }) : trial;
  if (serving >= needed && now >= settledAt(seen, trial)) return { scaled };
  if (serving >= needed && now < caughtUpAt(seen)) return { scaled, awaited: awaitingGateway };
  const message = `Waiting for pods before ${weight}%: ${serving} of ${needed} of ${label(candidate)} are ready.`;
  return { scaled, awaited: { reason: 'AwaitingPods', message } };
}
