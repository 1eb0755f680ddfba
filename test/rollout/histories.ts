import assert from 'node:assert/strict';
import fc from 'fast-check';
import { actions, type Action } from '../../src/api/command.ts';
import { toTime } from '../../src/api/primitives.ts';
import { isRetiring } from '../../src/rollout/traffic.ts';
import { Inspector } from './inspector.ts';
import { tick, troubles, type World } from './world.ts';

const rollouts = [
  {},
  { steps: [10, 50] },
  { steps: [0], approval: { beforePromotion: true } },
  { steps: [5, 100], approval: { beforeWeights: [100] } },
];

const of = <Kind extends string, Fields extends object>(
  weight: number,
  kind: Kind,
  fields: { [K in keyof Fields]: fc.Arbitrary<Fields[K]> },
) => ({
  weight,
  arbitrary: fc.record<Fields>(fields).map((values) => ({ kind, ...values })),
});
const rarely = fc.nat(4).map((number) => number === 4);

const happening = fc.oneof(
  of(10, 'wait', { seconds: fc.integer({ min: 1, max: 20 }) }),
  of(5, 'push', {
    quality: fc.constantFrom('good', 'good', 'good', 'broken', 'failing', 'stuck'),
    number: fc.nat(2),
  }),
  of(6, 'command', { action: fc.constantFrom(...actions), force: fc.boolean(), isLate: rarely }),
  of(2, 'alert', { age: fc.nat(20) }),
  of(2, 'crash', { writes: fc.nat(7), seconds: fc.nat(5) }),
  of(2, 'scale', { replicas: fc.nat(6) }),
  of(2, 'stall', { cache: fc.constantFrom('deployment', 'sets', 'written'), seconds: fc.nat(8) }),
  of(1, 'jump', { seconds: fc.constantFrom(-60, -5, 5, 130, 1000) }),
  of(2, 'kill', { spares: fc.nat(1) }),
  of(1, 'outage', { seconds: fc.constantFrom(5, 15, 150) }),
  of(2, 'reapply', {}),
  of(3, 'trouble', { trouble: fc.constantFrom(...troubles) }),
  of(3, 'calm', {}),
);
export type Happening = typeof happening extends fc.Arbitrary<infer T> ? T : never;

function subjectOf({ status: { attempt, stable, requested } }: World, action: Action): string {
  if (action === 'retry') return requested!.hash;
  return attempt && !isRetiring(attempt) && action !== 'restart' ? attempt.id : stable!.hash;
}

export function apply(inspector: Inspector, event: Happening): void {
  const { world } = inspector;
  switch (event.kind) {
    case 'wait':
      inspector.wait(event.seconds);
      break;
    case 'push':
      world.deployment.template = `${event.quality}-${event.number}`;
      break;
    case 'command': {
      const { action, force, isLate } = event;
      world.send({
        action,
        for: isLate ? 'an earlier attempt' : subjectOf(world, action),
        force,
        reason: 'test',
      });
      break;
    }
    case 'alert':
      world.send({
        action: 'rollback',
        for: subjectOf(world, 'rollback'),
        firedAt: toTime(world.now - event.age * tick),
      });
      break;
    case 'crash':
      inspector.reconcile(event.writes);
      world.crash();
      inspector.wait(event.seconds, { isDown: true });
      break;
    case 'scale':
      world.deployment.replicas = event.replicas;
      inspector.disturb();
      break;
    case 'stall':
      world.stall(event.cache, event.seconds);
      break;
    case 'jump':
      world.now += event.seconds * tick;
      // Waits are in wall-clock time, so this cuts a drain or the wait for the gateway short.
      if (event.seconds > 0) inspector.disturb();
      break;
    case 'kill':
      world.sets.get(world.status.attempt?.candidate.podHash ?? '')?.pods.splice(event.spares);
      inspector.disturb();
      break;
    case 'outage':
      world.lagsUntil = world.now + event.seconds * tick;
      break;
    case 'reapply':
      world.reapply();
      break;
    case 'trouble':
      world.troubles.add(event.trouble);
      break;
    case 'calm':
      world.troubles.clear();
  }
  inspector.wait(1);
}

/** Throws at the first history that breaks an invariant. Gives the reasons of all events that they reached. */
export function checkHistories(numRuns: number, { shrinks = true } = {}): Set<string> {
  const reasons = new Set<string>();
  const setting = fc.record({
    gatewayLag: fc.nat(4),
    hasSessions: rarely,
    replicas: fc.integer({ min: 1, max: 3 }),
  });
  const history = fc.array(happening, { minLength: 5, maxLength: 30, size: 'max' });
  const property = fc.property(
    fc.constantFrom(...rollouts),
    setting,
    history,
    fc.boolean(),
    (rollout, { replicas, ...conditions }, events, deletes) => {
      const inspector = new Inspector(rollout, conditions);
      const { world } = inspector;
      world.deployment.replicas = replicas;
      inspector.wait(3);
      assert.equal(world.status.phase, 'Stable');

      for (const event of events) apply(inspector, event);
      world.deleting = deletes;
      // The hold for an unverified target is the one wait without a deadline.
      if (!deletes)
        for (const trouble of ['untrusted', 'stableSick', 'probesHang'] as const)
          world.troubles.delete(trouble);
      inspector.settle();
      for (const reason of inspector.reasons) reasons.add(reason);
    },
  );
  fc.assert(property, { seed: 20260728, numRuns, endOnFailure: !shrinks });
  return reasons;
}
