import { expect, test } from 'vitest';
import { fail } from '../../src/api/verdict.ts';
import { decide } from '../../src/rollout/decide.ts';
import { apply, checkHistories } from './histories.ts';
import { Inspector } from './inspector.ts';
import { isReady } from './world.ts';

test('the invariants hold through random histories, and each one comes to rest', () => {
  // The histories are worth only as much as they reach.
  expect([...checkHistories(300)]).toEqual(
    expect.arrayContaining([
      'Promoted',
      'ErrorRateHigh',
      'ResultTypeMissing',
      'DeadlineExceeded',
      'Superseded',
      'TargetUnverified',
      'ReturnStarted',
      'Restarted',
      'AwaitingApproval',
      'AlertFired',
      'RouteReverted',
      'ScaledToZero',
      'ReleaseDeleted',
    ]),
  );
});

test('a new revision waits while the extra pod of a restart is the only one that serves', () => {
  const inspector = new Inspector({}, { gatewayLag: 0 });
  const { world } = inspector;
  world.deployment.replicas = 1;
  inspector.wait(3);
  apply(inspector, { kind: 'command', action: 'restart', force: false, isLate: false });
  inspector.wait(2);
  expect(world.sets.get('first')?.pods.some(isReady)).toBe(false);

  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  inspector.wait(60);

  expect(world.status).toMatchObject({ phase: 'Stable', stable: { hash: 'good-1' } });
});

test('resume ends the hold on reverts also for a rollback to an earlier revision', () => {
  const inspector = new Inspector({ steps: [50] });
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  inspector.settle();
  world.troubles.add('selfHealing').add('probesHang');
  apply(inspector, { kind: 'command', action: 'rollback', force: false, isLate: false });
  inspector.wait(15);
  expect(world.status).toMatchObject({ phase: 'Held', reason: 'RouteReverted' });

  world.troubles.clear();
  apply(inspector, { kind: 'command', action: 'resume', force: false, isLate: false });
  inspector.wait(30);

  expect(world.status.stable?.hash).toBe('good-0');
});

test("with spec.backends, traffic is not sent back while the owner replaces all of stable's pods", () => {
  const inspector = new Inspector({ steps: [50], approval: { beforePromotion: true } });
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  inspector.wait(20);
  const { seen } = world.reconcile();

  const { status } = decide(
    {
      ...seen,
      spec: { ...seen.spec, backends: { stable: 'blue', candidate: 'green' } },
      workload: { ...seen.workload!, replicas: 0 },
      revisions: { ...seen.revisions, first: { pods: [] } },
    },
    world.now,
  );

  expect(status).toMatchObject({ phase: 'Held', reason: 'TargetNotReady', weight: 50 });
});

test('a forced promotion that a pause calls off splits no session', () => {
  const inspector = new Inspector({ steps: [50] }, { hasSessions: true });
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  const attempt = world.status.attempt!.id;
  world.send({ action: 'promote', for: attempt, force: true, reason: 'test' });
  for (let second = 0; second < 10 && world.status.attempt?.stage === 'Probing'; second++) inspector.wait(1);
  world.send({ action: 'pause', for: attempt });
  inspector.wait(5);
  expect(world.status.reason).toBe('Paused');

  world.send({ action: 'resume', for: attempt });
  inspector.wait(20);

  expect(inspector.reasons).toContain('WeightRaised');
});

test('reverts are counted across a clock that is set back', () => {
  const inspector = new Inspector({});
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'trouble', trouble: 'selfHealing' });
  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  inspector.wait(2);
  expect(world.status.attempt).not.toHaveProperty('contestedAt');

  apply(inspector, { kind: 'jump', seconds: -60 });
  inspector.wait(6);

  expect(world.status.reason).toBe('RouteReverted');
});

test('a restart ends although a new revision is held, and leaves no pod in a Deployment scaled to zero', () => {
  const inspector = new Inspector({});
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'command', action: 'restart', force: false, isLate: false });
  world.deployment.template = 'good-1';
  apply(inspector, { kind: 'scale', replicas: 0 });
  inspector.wait(5);

  expect(world.status).toMatchObject({ reason: 'ScaledToZero', restart: undefined });
  expect([...world.sets.values()].flatMap(({ pods }) => pods)).toEqual([]);
});

test('an obstacle that appears during a restart is announced once, and the restart goes on', () => {
  const inspector = new Inspector({});
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'command', action: 'restart', force: false, isLate: false });
  world.obstacle = fail('RouteUnusable', '');

  const reasons = Array.from({ length: 15 }, () => {
    world.elapse();
    return world.reconcile().decision.events.map(({ reason }) => reason);
  });

  expect(reasons.flat()).toEqual(['RouteUnusable', 'Restarted']);
});

test('a hold names a rollback target that fails before evidence that is missing', () => {
  const inspector = new Inspector({ steps: [50], stepDuration: '1h' });
  const { world } = inspector;
  inspector.wait(3);
  apply(inspector, { kind: 'push', quality: 'good', number: 1 });
  inspector.wait(15);
  apply(inspector, { kind: 'trouble', trouble: 'prometheusDown' });
  expect(world.status).toMatchObject({ phase: 'Held', reason: 'PrometheusUnavailable' });

  apply(inspector, { kind: 'trouble', trouble: 'stableSick' });
  inspector.wait(1);

  expect(world.status).toMatchObject({ phase: 'Held', reason: 'TargetFailsProbes' });
});
