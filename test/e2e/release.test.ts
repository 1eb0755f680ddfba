import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import type { ReleaseObject } from '../../src/controller/objects.ts';
import { digest } from '../../src/evidence/digest.ts';
import { until } from '../lab/index.ts';
import { callTool, deployment, httpRoute, service, type ReleasedSample } from '../sample/index.ts';
import { brisk, lingering, underLoad, useLab } from './suite.ts';

const { lab, served, adopted } = useLab();

/** Events are written after status, and nothing waits for them. */
async function announces(app: ReleasedSample, ...reasons: string[]): Promise<void> {
  for (const expected of reasons)
    await until(`the event ${expected}`, async () =>
      (await app.events()).some(({ reason }) => reason === expected),
    );
}

describe.concurrent('a release', () => {
  test('adopts a running Deployment without restarting a pod or touching its route', async ({ expect }) => {
    const app = await served('adoption', { replicas: 2 });
    const [pods, route] = [await app.podNames(), await app.route()];

    const tally = await underLoad(app, async (load) => {
      const status = await app.adopt();
      expect(status.stable?.version).toBe('1.0.0');
      const conditions = Object.fromEntries(status.conditions.map(({ type, status }) => [type, status]));
      expect(conditions).toEqual({
        Ready: 'True',
        Reconciling: 'False',
        Stalled: 'False',
        RollbackReady: 'True',
      });
      await until('some requests', () => load.tally().requests > 20);
    });

    expect(tally.failures).toBe(0);
    expect(await app.podNames()).toEqual(pods);
    expect((await app.route()).metadata.generation).toBe(route.metadata.generation);
    await expect(app.kubectl('rollout', 'resume', 'deployment/inventory')).rejects.toThrow(
      'keeps this Deployment paused',
    );
    expect(await app.kubectl('get', 'canaryreleases')).toMatch(
      /NAME +PHASE +WEIGHT +STABLE +CANDIDATE +REASON +AGE\ninventory +Stable +0 +1\.0\.0 +Serving/,
    );
  });

  test('promotes a good revision, and the pods that were tested are the pods that serve', async ({
    expect,
  }) => {
    const app = await adopted('good', brisk, { replicas: 2 });
    const [route, [userService]] = [await app.route(), await app.services()];
    let tested: string[] = [];

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0');
      await app.until('traffic on the candidate', ({ weight }) => weight > 0);
      tested = await app.podNames('1.1.0');
      await app.restsAt('1.1.0');
    });

    expect(tally.failures).toBe(0);
    expect(Object.keys(tally.versions)).toEqual(['1.0.0', '1.1.0']);
    expect(await app.podNames()).toEqual(expect.arrayContaining(tested));
    expect(await app.podNames()).toHaveLength(2);
    expect((await app.route()).spec).toEqual(route.spec);
    expect((await app.route()).metadata.annotations).toEqual(route.metadata.annotations);
    expect((await app.services())[0]?.spec).toEqual(userService?.spec);
    const [replicaSet, ...others] = await app.replicaSets();
    expect(others).toEqual([]);
    expect(replicaSet?.metadata.ownerReferences).toMatchObject([{ kind: 'Deployment', controller: true }]);
    expect(replicaSet?.spec.template.spec.containers[0]?.image).toMatch(/:1\.1\.0@sha256:/);
    expect(replicaSet?.spec.template.spec.readinessGates).toBeUndefined();
    await announces(app, 'Adopted', 'AttemptStarted', 'ProbesPassed', 'WeightRaised', 'Promoted', 'Restored');

    const { decision, stable } = (await app.status())!;
    const { spec: evidence } = (await app.evidence()).find(({ spec }) => spec.action === 'promote')!;
    expect(digest(evidence.record)).toBe(decision?.evidenceDigest);
    expect(stable?.admissionEvidenceDigest).toBe(decision?.evidenceDigest);
    expect(evidence.record.probes).toEqual({
      candidate: digest(evidence.reports.candidate),
      target: digest(evidence.reports.target),
    });
    expect(Object.values(evidence.record.boundaries!).map(({ outcome }) => outcome)).toEqual(
      Array(5).fill('pass'),
    );

    await app.kubectl('scale', 'deployment/inventory', '--replicas=3');
    await until(
      'Kubernetes to scale the promoted revision',
      async () => (await app.deployment()).status?.availableReplicas === 3,
    );
    expect(await app.podNames('1.1.0')).toHaveLength(3);
  });

  test('rejects a revision that answers 200 but breaks the protocol, before any user reaches it', async ({
    expect,
  }) => {
    const app = await adopted('broken');

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0', { FAULT_BROKEN_PROTOCOL: 'true' });
      await app.restsAt('1.0.0', 'RolledBack');
    });

    expect(tally.failures).toBe(0);
    expect(Object.keys(tally.versions)).toEqual(['1.0.0']);
    expect((await app.status())?.decision).toMatchObject({
      action: 'rollback',
      reasons: ['ResultTypeMissing'],
      firstFailingBoundary: 'conformance',
    });
    expect(await app.podNames('1.1.0')).toEqual([]);
  });

  test('rolls a revision that fails under traffic back to the verified target', async ({ expect }) => {
    const app = await adopted('failing');

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0', { FAULT_HTTP_ERROR_RATE: '0.8' });
      await app.restsAt('1.0.0', 'RolledBack');
    });

    expect(tally.versions['1.1.0']?.failures).toBeGreaterThan(0);
    expect(tally.failures).toBe(tally.versions['1.1.0']?.failures);
    const { spec: evidence } = (await app.evidence()).find(({ spec }) => spec.action === 'rollback')!;
    expect(evidence.record).toMatchObject({
      firstFailingBoundary: 'health',
      target: { version: '1.0.0' },
      boundaries: { rollback: { outcome: 'pass' } },
    });
  });

  test('takes a slow start for missing evidence, not for a fault', async ({ expect }) => {
    const app = await adopted('slow', lingering);
    const slow = deployment({ ...app.sample, version: '1.1.0' });
    const [container, go] = [slow.spec.template.spec.containers[0]!, join(lab().dir, 'slow.go')];
    container.command.unshift('sh', '-c', 'until [ -e "$0" ]; do sleep 0.2; done; exec "$@"', go);
    // Without a readiness probe, the pod counts as started before it listens.
    Reflect.deleteProperty(container, 'readinessProbe');

    await lab().apply(slow);

    const waiting = await app.reaches('Probing', 'NotListening');
    expect(waiting.boundaries.conformance.outcome).toBe('unknown');
    await writeFile(go, '');
    await app.until('the first step', ({ weight }) => weight === 50);
  });

  test('promotes nothing without traffic, and says at the deadline that evidence was missing', async ({
    expect,
  }) => {
    const app = await adopted('idle', { ...brisk, rollout: { ...brisk.rollout, deadline: '1h' } });

    await app.push('1.1.0');

    const held = await app.reaches('Held', 'NoTraffic');
    expect(held).toMatchObject({
      weight: 25,
      decision: { action: 'hold' },
      boundaries: { health: { outcome: 'unknown' } },
    });
    // A short deadline could pass before the hold, so the attempt is made older instead.
    const startedAt = new Date(Date.now() - 3_598_000).toISOString();
    await lab().api.patch(`${app.releasePath}/status`, { status: { attempt: { startedAt } } });
    const { decision } = await app.restsAt('1.0.0', 'RolledBack');
    expect(decision).toMatchObject({ reasons: ['DeadlineExceeded'], firstFailingBoundary: 'health' });
  });

  test('moves no traffic while the rollback target is unverified, and goes on once it verifies', async ({
    expect,
  }) => {
    const app = await adopted('unverified', lingering);
    await app.setFaults('1.0.0', { FAULT_IGNORE_HEADER_MISMATCH: 'true' });

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0');
      const held = await app.until(
        'a hold with a good candidate',
        ({ phase, boundaries }) => phase === 'Held' && boundaries.proxy.outcome === 'pass',
      );
      expect(held).toMatchObject({
        weight: 0,
        reason: 'TargetFailsProbes',
        decision: { firstFailingBoundary: 'rollback' },
      });
      expect(held.conditions).toContainEqual(
        expect.objectContaining({ type: 'RollbackReady', status: 'False' }),
      );
    });
    expect(Object.keys(tally.versions)).toEqual(['1.0.0']);

    await app.setFaults('1.0.0', {});
    await app.until('the first step', ({ weight }) => weight === 50);
  });

  test('holds a failing candidate while the target is unverified, and rolls back the moment it verifies', async ({
    expect,
  }) => {
    const app = await adopted('stranded', lingering);
    await app.push('1.1.0');
    await app.until('the first step', ({ weight }) => weight === 50);

    await app.setFaults('1.0.0', { FAULT_IGNORE_HEADER_MISMATCH: 'true' });
    await app.reaches('Held', 'TargetFailsProbes');
    await app.setFaults('1.1.0', { FAULT_BAD_SCHEMA: 'true' });
    expect((await app.reaches('Held', 'TargetUnverified')).weight).toBe(50);

    await app.setFaults('1.0.0', {});
    expect((await app.restsAt('1.0.0', 'RolledBack')).reason).toBe('InvalidToolSchema');
  });

  test("loses none of a user's edits that race its status writes", async ({ expect }) => {
    const app = await adopted('edits', lingering);
    await app.push('1.1.0');
    const labels: Record<string, string> = {};
    await until(
      'an attempt with many edits',
      async () => {
        const key = `edit-${Object.keys(labels).length}`;
        const edit = {
          metadata: { labels: { [key]: (labels[key] = 'kept') } },
          spec: { health: { minSamples: Object.keys(labels).length } },
        };
        const { status } = await lab().api.patch<ReleaseObject>(app.releasePath, edit);
        return status?.weight;
      },
      { timeout: 120_000, interval: 100 },
    );

    expect(await lab().api.get(app.releasePath)).toMatchObject({
      metadata: { labels },
      spec: { health: { minSamples: Object.keys(labels).length } },
    });
  });

  test('lets a newer revision supersede the attempt, starting from zero', async ({ expect }) => {
    const app = await adopted('superseded', lingering);

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0');
      const first = await app.until('the first step', ({ weight }) => weight === 50);
      await app.push('1.2.0');
      const second = await app.until(
        'the next attempt',
        ({ attempt }) => attempt?.candidate.version === '1.2.0',
      );
      expect(second.attempt?.id).not.toBe(first.attempt?.id);
      expect(await app.podNames('1.1.0')).toEqual([]);
      const { attempt } = await app.until('its first step', ({ weight }) => weight === 50);
      expect(attempt?.step?.number).toBe(1);
    });

    expect(tally.failures).toBe(0);
    await announces(app, 'Superseded');
  });

  test('keeps an unprobed revision out when the manifests are applied again', async ({ expect }) => {
    const app = await adopted('reapplied', lingering);
    await app.setFaults('1.0.0', { FAULT_IGNORE_HEADER_MISMATCH: 'true' });
    await app.push('1.1.0');
    await app.until('a started candidate', ({ boundaries }) => boundaries.proxy.outcome === 'pass');

    const tally = await underLoad(app, async (load) => {
      const input = JSON.stringify({
        apiVersion: 'v1',
        kind: 'List',
        items: [service(app.sample), httpRoute(app.sample)],
      });
      await lab().kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], { input });
      await until('the drift to be repaired', async () => (await app.route()).spec.rules.length === 3);
      await until('more requests', () => load.tally().requests > 40);
    });

    expect(tally).toMatchObject({ failures: 0, versions: { '1.0.0': { requests: tally.requests } } });
  });

  test.for(['Background', 'Foreground'])(
    'deleted mid-step (%s) leaves the last good version serving',
    async (policy, { expect }) => {
      const app = await adopted(`deleted-${policy.toLowerCase()}`, lingering);
      const [route, stablePods] = [await app.route(), await app.podNames()];

      const tally = await underLoad(app, async (load) => {
        await app.push('1.1.0');
        await until('traffic on the candidate', () => load.tally().versions['1.1.0'], { timeout: 120_000 });
        await app.delete(policy);
      });

      expect(tally.failures).toBe(0);
      expect(await app.podNames()).toEqual(stablePods);
      expect(await callTool(app.target)).toEqual({ version: '1.0.0' });
      expect((await app.route()).spec).toEqual(route.spec);
      expect((await app.services()).map(({ spec }) => spec.selector)).toEqual([{ app: 'inventory' }]);
      expect((await app.deployment()).spec.paused).toBe(true);
      await until('the event that says why', async () =>
        (await app.events('Deployment')).some(({ reason }) => reason === 'LeftPaused'),
      );
    },
  );

  test('deleted after a promotion gives the Deployment back without restarting a pod', async ({ expect }) => {
    const app = await adopted('given-back');
    let pods: string[] = [];

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0');
      await app.restsAt('1.1.0');
      pods = await app.podNames();
      await app.delete();
      await app.kubectl('rollout', 'status', 'deployment/inventory');
    });

    expect(tally.failures).toBe(0);
    expect(await app.podNames()).toEqual(pods);
    expect((await app.deployment()).spec.paused).toBeUndefined();
  });
});
