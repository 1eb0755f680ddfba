import { isDeepStrictEqual } from 'node:util';
import type { Attempt } from '../api/attempt.ts';
import type { Status } from '../api/release-status.ts';
import type { Revision } from '../api/revision.ts';
import type { Observation } from './observation.ts';
import { isTrial, type Note, type Trial } from './outcome.ts';
import { timing } from './timing.ts';

/** What the route and the user's Service say. Revisions go by their pod hash. */
export interface TrafficPlan {
  /** The one revision that the user's Service selects; undefined leaves it as the user wrote it. */
  pin: string | undefined;
  /** The backends that stand in for the user's Service; none leaves the rule as the user wrote it. */
  split: Share[];
  /** If set, the split holds only for requests in these protocol versions. */
  versions?: string[] | undefined;
  /** The revisions that have a probe rule. */
  probes: string[];
}

export interface Share {
  podHash: string;
  percent: number;
  /** The user's own Service for it, with `spec.backends`. */
  service?: string | undefined;
}

export const untouched: TrafficPlan = { pin: undefined, split: [], probes: [] };

export function planTraffic(status: Status): TrafficPlan {
  if (!isTrial(status) || status.attempt.contestedAt !== undefined) return untouched;
  const { stable, attempt, routing } = status;
  const { splitVersions: versions } = attempt;
  const hasBackends = routing?.candidate !== undefined;
  const shares = sharesOf(status);
  const isSplit = attempt.step && attempt.stage !== 'Restoring' && versions?.length !== 0;
  const split = (isSplit ? shares : [])
    .filter(([, percent]) => percent > 0)
    .map(([{ podHash, home }, percent]) => ({ podHash, percent, ...(hasBackends && { service: home }) }));
  return {
    pin: hasBackends ? undefined : stable.podHash,
    split,
    ...(isSplit && versions && { versions }),
    probes: shares.map(([{ podHash }]) => podHash),
  };
}

function sharesOf({ stable, attempt, weight }: Trial): [Revision, percent: number][] {
  if (isRetiring(attempt)) return [[stable, 100]];
  return [
    [attempt.previous ?? stable, Math.round((100 - weight) * 10) / 10],
    [attempt.candidate, weight],
  ];
}

export const awaitingGateway: Note = {
  reason: 'AwaitingGateway',
  message: 'Waiting for the gateway to serve the route as written.',
};

/** When the gateway was seen to serve what `status` asks for; undefined until it does, and while that proves nothing. */
export function acknowledgedAt({ traffic }: Observation, status: Status, now: number): number | undefined {
  if (now < traffic.lagsUntil) return undefined;
  return isDeepStrictEqual(traffic.applied, planTraffic(status)) ? traffic.acknowledgedAt : undefined;
}

/** When the last outage of the API server no longer keeps anything from the gateway. */
export function caughtUpAt({ traffic }: Observation): number {
  return traffic.lagsUntil + timing.settle;
}

export function isRetiring({ stage }: Attempt): boolean {
  return stage === 'Withdrawing' || stage === 'Draining' || stage === 'Restoring';
}

/** The attempt's revision that is not stable. */
export function loserOf({ attempt }: Trial): Revision {
  return attempt.previous ?? attempt.candidate;
}
