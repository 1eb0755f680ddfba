import { toMillis } from '../api/duration.ts';
import { toTime } from '../api/primitives.ts';
import type { Status } from '../api/release-status.ts';
import type { Admitted } from '../api/revision.ts';
import { withNewPods } from './naming.ts';
import { viewOf, type Observation, type Pod, type Workload } from './observation.ts';
import { announceOnce, blocks, report, type Outcome } from './outcome.ts';

export function planRestart(
  seen: Observation,
  workload: Workload,
  stable: Admitted,
  now: number,
): NonNullable<Status['restart']> {
  return {
    startedAt: toTime(now),
    pods: viewOf(seen, stable).pods.map(({ name }) => name),
    extra: { ...withNewPods(seen, workload, stable), artifact: stable.artifact },
  };
}

/** Replaces stable's pods one by one, while one extra pod keeps the capacity whole. */
export function restart(seen: Observation, status: Status, now: number): Outcome {
  const { old, isWhole } = progressOf(seen, status);
  const { deadline } = seen.spec.rollout;
  const endsAt = Date.parse(status.restart?.startedAt ?? '') + toMillis(deadline);
  const ended = { ...status, restart: undefined };
  if (old.length === 0 && isWhole) {
    return { status: ended, event: { reason: 'Restarted', message: "All of stable's pods were replaced." } };
  }
  if (now >= endsAt) {
    const message = `The restart did not finish within ${deadline}; ${old.length} old pods remain.`;
    return { status: ended, event: { reason: 'DeadlineExceeded', message } };
  }
  const { obstacle } = seen;
  if (obstacle && blocks(obstacle))
    return { ...announceOnce(status, status.phase, obstacle), wakeAt: endsAt };
  const message = `Replacing stable's pods one by one; ${old.length} old pods remain.`;
  return report(status, status.phase, { reason: 'Restarting', message }, endsAt);
}

/** The old pod that may go now. One that is not ready serves nobody, and need not wait. */
export function nextToReplace(seen: Observation, status: Status): string | undefined {
  const { old, isWhole, hasExtra } = progressOf(seen, status);
  return (old.find((pod) => !pod.ready) ?? (isWhole && hasExtra ? old[0] : undefined))?.name;
}

/** While the extra pod stands in for a replaced one, nothing else may end the restart. */
export function leansOnExtraPod(seen: Observation, status: Status): boolean {
  const { isWhole, hasExtra } = progressOf(seen, status);
  return hasExtra && !isWhole;
}

function progressOf(
  seen: Observation,
  { stable, restart: under }: Status,
): { old: Pod[]; isWhole: boolean; hasExtra: boolean } {
  const pods = stable ? viewOf(seen, stable).pods : [];
  return {
    old: pods.filter(({ name }) => under?.pods.includes(name)),
    hasExtra: under !== undefined && viewOf(seen, under.extra).pods.some((pod) => pod.ready),
    isWhole: pods.filter((pod) => pod.ready).length >= (seen.workload?.replicas ?? 0),
  };
}
