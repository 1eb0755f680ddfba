import { expect, test } from 'vitest';
import { apply } from './histories.ts';
import { Inspector } from './inspector.ts';
import { tick } from './world.ts';

/** An attempt that stays at 50%. */
function halfway(replicas: number) {
  const inspector = new Inspector({ steps: [50], stepDuration: '1h' });
  const { world } = inspector;
  world.deployment.replicas = replicas;
  inspector.wait(3);
  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  inspector.wait(15);
  expect(world.status.weight).toBe(50);
  const { candidate, id } = world.status.attempt!;
  const serve = (count: number, set = candidate.podHash) => {
    const started = (index: number) => ({ name: `${set}-${index}`, started: true, gate: 'none' as const });
    world.sets.get(set)!.pods = Array.from({ length: count }, (_, index) => started(index));
  };
  /** The weight after this many milliseconds, in which no pod changes. */
  const weightAfter = (wait: number) => {
    world.now += wait;
    return world.reconcile().decision.status.weight;
  };
  return { inspector, world, id, serve, weightAfter };
}

test('the weight falls at once to what the pods can carry, and follows each new pod after the settle time', () => {
  const { world, serve, weightAfter } = halfway(10);
  serve(1);
  expect([weightAfter(0), weightAfter(5000)]).toEqual([10, 10]);
  expect(world.status).toMatchObject({ reason: 'AwaitingPods', message: expect.stringContaining('1 of 5') });

  serve(3);
  expect([weightAfter(0), weightAfter(499), weightAfter(1)]).toEqual([10, 10, 30]);
  serve(5);
  expect([weightAfter(0), weightAfter(499), weightAfter(1)]).toEqual([30, 30, 50]);
});

test('a Deployment that has grown shifts load onto stable only as its pods begin to serve', () => {
  const { world, serve, weightAfter } = halfway(2);
  world.deployment.replicas = 10;
  expect(weightAfter(0)).toBe(50);
  serve(4, 'first');
  expect(weightAfter(0)).toBe(25);
});

test('a way back that fails its probes is lent no traffic while the candidate has a pod', () => {
  const { inspector, world, serve, weightAfter } = halfway(10);
  apply(inspector, { kind: 'trouble', trouble: 'stableSick' });
  inspector.wait(10);
  expect(world.status.boundaries.rollback.outcome).toBe('fail');
  serve(1);
  expect(weightAfter(0)).toBe(50);
});

/** A promoted revision that lost its pod, and got it back while the gateway may lag. */
function recovering() {
  const attempt = halfway(1);
  const { inspector, world, id, serve, weightAfter } = attempt;
  world.send({ action: 'promote', for: id });
  inspector.wait(6);
  serve(0);
  expect(weightAfter(0)).toBe(0);
  world.lagsUntil = world.now + 60 * tick;
  serve(1);
  expect([weightAfter(0), weightAfter(1000)]).toEqual([0, 0]);
  return attempt;
}

test('lent traffic returns in spite of the lag once nothing else can serve it', () => {
  const { serve, weightAfter } = recovering();
  serve(0, 'first');
  expect(weightAfter(0)).toBe(100);
});

test('a push during the lag does not roll back a promoted revision that has its pod again', () => {
  const { inspector, world, weightAfter } = recovering();
  apply(inspector, { kind: 'push', quality: 'good', number: 2 });
  weightAfter(0);
  expect(world.status).toMatchObject({ phase: 'Watching', stable: { hash: 'good-1' } });
});

test('a promoted revision keeps all traffic while it has a pod', () => {
  const { inspector, world, id, serve, weightAfter } = halfway(10);
  world.send({ action: 'promote', for: id });
  inspector.wait(6);
  serve(1);
  expect(weightAfter(0)).toBe(100);
});

test('while the gateway may lag, lent traffic does not return and force waits', () => {
  const { inspector, world, id, serve, weightAfter } = halfway(1);
  serve(0);
  expect(weightAfter(0)).toBe(0);
  world.lagsUntil = world.now + 60 * tick;
  serve(1);
  expect([weightAfter(0), weightAfter(5000)]).toEqual([0, 0]);
  world.send({ action: 'promote', for: id, force: true, reason: 'test' });
  expect(weightAfter(0)).toBe(0);
  expect(world.status.reason).toBe('AwaitingGateway');

  weightAfter(56 * tick);
  inspector.disturb();
  inspector.wait(1);
  expect(world.status.stable?.hash).toBe('good-1');
});

test('while the gateway may lag, a rollback is written at once, and its pods outlast any patience', () => {
  const { inspector, world, id, weightAfter } = halfway(1);
  world.lagsUntil = world.now + 300 * tick;
  world.send({ action: 'rollback', for: id });
  expect(weightAfter(0)).toBe(0);
  expect(world.written.split).toEqual([{ podHash: 'first', percent: 100 }]);

  inspector.wait(299);
  expect(world.reconcile().decision).toMatchObject({
    status: { attempt: { stage: 'Withdrawing' } },
    wakeAt: world.lagsUntil + 500,
  });
  inspector.wait(3);
  expect(world.status.attempt?.stage).toBe('Draining');
  expect(inspector.reasons).not.toContain('GatewaySilent');
});
