import { randomBytes } from 'node:crypto';
import type { Verdict } from '../api/verdict.ts';
import type { Observation, Proof } from '../rollout/observation.ts';
import { commandsOn } from './commands.ts';
import { standingWeaving } from './routes/route.ts';
import type { Senses } from './sensors/senses.ts';
import type { Snapshot } from './snapshot.ts';
import { pinOf } from './workloads/services.ts';

interface Findings {
  obstacle: Verdict | undefined;
  /** By pod hash. */
  proofs: Map<string, Proof>;
  revertedAt: readonly number[];
  lagsUntil: number;
}

/** Puts the cached objects and the background results into the policy's terms. */
export function observe(
  snapshot: Snapshot,
  senses: Senses,
  { obstacle, proofs, revertedAt, lagsUntil }: Findings,
): Observation {
  const { release, spec, status, workload, route } = snapshot;
  const { namespace, name, generation = 0, deletionTimestamp } = release.metadata;
  const passage = route?.passage;
  const revisions = [...snapshot.revisions].map(
    ([podHash, view]) =>
      [podHash, { ...view, probe: senses.probe(podHash, snapshot), proof: proofs.get(podHash) }] as const,
  );
  return {
    release: { namespace, name, generation, deleting: deletionTimestamp !== undefined },
    spec,
    status,
    workload,
    obstacle: obstacle ?? senses.obstacle(snapshot),
    routing: passage && {
      rule: passage.index,
      service: passage.backend.name,
      port: passage.backend.port,
      candidate: spec.backends?.candidate,
    },
    traffic: { ...observeTraffic(snapshot, senses), revertedAt, lagsUntil },
    interchange: senses.interchange(snapshot),
    revisions: Object.fromEntries(revisions),
    survey: senses.survey(snapshot),
    reading: senses.reading(snapshot),
    commands: commandsOn(release),
    random: { id: randomBytes(5).toString('hex'), probeKey: randomBytes(16).toString('hex') },
  };
}

function observeTraffic(
  { route, service, status, backends }: Snapshot,
  senses: Senses,
): Pick<Observation['traffic'], 'applied' | 'acknowledgedAt'> {
  if (!route?.passage) return { applied: undefined, acknowledgedAt: undefined };
  const weaving = standingWeaving(route, status.attempt);
  const { split = [], versions, probes = [] } = weaving ?? {};
  return {
    applied: { pin: backends ? undefined : pinOf(service), split, ...(versions && { versions }), probes },
    acknowledgedAt: weaving && senses.acknowledgedAt(weaving.stamp),
  };
}
