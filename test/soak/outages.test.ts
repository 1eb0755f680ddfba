import { expect, test } from 'vitest';
import { until } from '../lab/index.ts';
import { brisk, underLoad, useLab } from '../e2e/suite.ts';

// These stop parts of the lab, so they run one after another.
const { lab, adopted } = useLab();
const stepwise = { ...brisk, rollout: { ...brisk.rollout, stepDuration: '3s' } };

async function metrics(): Promise<string> {
  return (await fetch(`${lab().env.controller}/metrics`)).text();
}

test('with Prometheus down the weight holds, and the release goes on when it is back', async () => {
  const app = await adopted('blind', {
    ...brisk,
    rollout: { ...brisk.rollout, approval: { beforeWeights: [50] } },
  });

  const tally = await underLoad(app, async (load) => {
    await app.push('1.1.0');
    const { attempt } = await app.reaches('Progressing', 'AwaitingApproval');
    await lab().prometheus.stop('SIGKILL');
    await app.reaches('Held', 'PrometheusUnavailable');
    // With the approval given, only the missing evidence is in the way.
    expect(await app.command({ action: 'approve', for: attempt!.id })).toMatchObject({ accepted: true });
    const { requests } = load.tally();
    await until('requests enough for a step', () => load.tally().requests > requests + 90);
    expect(await app.status()).toMatchObject({
      phase: 'Held',
      weight: 25,
      boundaries: { health: { outcome: 'unknown' } },
    });

    await lab().prometheus.start();
    await app.restsAt('1.1.0');
  });

  expect(tally.failures).toBe(0);
});

test('a controller that is killed mid-step resumes the same attempt', async () => {
  const app = await adopted('killed', stepwise);

  const tally = await underLoad(app, async (load) => {
    await app.push('1.1.0');
    await until('traffic on the candidate', () => load.tally().versions['1.1.0']);
    await lab().controller.stop('SIGKILL');
    const [interrupted, pods] = [await app.status(), await app.podNames('1.1.0')];
    expect(interrupted?.phase).toBe('Progressing');

    await lab().controller.start();
    const { stable } = await app.restsAt('1.1.0');
    expect(stable?.podHash).toBe(interrupted?.attempt?.candidate.podHash);
    expect(await app.podNames()).toEqual(pods);
  });

  expect(tally.failures).toBe(0);
});

test('stops cleanly on SIGTERM, starts nothing while it is down, and writes nothing when it is back at rest', async () => {
  const app = await adopted('resting');
  await app.restsAt('1.0.0');
  expect(await lab().controller.stop('SIGTERM')).toBe(0);

  await lab().controller.start();
  // The first reconcile of each release asks for a probe, and its result causes the second.
  const reconciles = async () =>
    Number(/canarygate_reconcile_duration_seconds_count\{result="done"\} (\d+)/.exec(await metrics())?.[1]);
  const releases = await lab().api.list('/apis/canarygate.dev/v1alpha1/canaryreleases');
  await until('every release to be probed', async () => (await reconciles()) >= 2 * releases.length);
  // PUT is for the lease alone.
  expect(await metrics()).not.toMatch(/canarygate_api_requests_total\{method="(POST|PATCH|DELETE)"/);
  expect(await metrics()).toContain(
    'canarygate_release_rollback_ready{namespace="resting",release="inventory"} 1',
  );

  await lab().controller.stop('SIGTERM');
  await app.push('1.1.0');
  await until('Kubernetes to see the new template', async () => {
    const { metadata, status } = await app.deployment();
    return status?.observedGeneration === metadata.generation;
  });
  expect(await app.replicaSets()).toHaveLength(1);
  await lab().controller.start();
  await app.until('the attempt', ({ attempt }) => attempt);
});

test('sees changes again after the API server has restarted', async () => {
  const app = await adopted('restarted');
  await lab().apiServer.stop('SIGKILL');
  expect((await fetch(`${lab().env.controller}/healthz`)).status).toBe(200);
  await lab().apiServer.start();

  await app.push('1.1.0', { FAULT_BAD_SCHEMA: 'true' });

  await app.restsAt('1.0.0', 'RolledBack');
});
