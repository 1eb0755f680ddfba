import { expect, test } from 'vitest';
import { lingering, useLab } from '../e2e/suite.ts';
import { until } from '../lab/index.ts';
import { LightSample } from './support/light-sample.ts';
import { serveMetricsApi, type Usage } from './support/metrics-api.ts';

const { lab } = useLab();

/** Each request of the last 3 s costs its revision 10 ms of CPU, so one pod is good for 20 a second. */
const [window, cost, target] = [3000, 10, '200m'];

test('an autoscaler follows the load up and down during an attempt, and no request fails', async () => {
  const app = new LightSample(lab(), { namespace: 'autoscaled' });
  await app.serve();
  await app.adopt(lingering);
  const answers: { at: number; version: string | undefined }[] = [];
  const usageOf = async (version: string): Promise<Usage[]> => {
    const pods = await app.podNames(version);
    const { length } = answers.filter((one) => one.version === version && one.at > Date.now() - window);
    return pods.map((pod) => ({ pod, millicores: (1000 * length * cost) / window / pods.length }));
  };
  await serveMetricsApi(lab(), async () => [...(await usageOf('1.0.0')), ...(await usageOf('1.1.0'))]);
  await lab().apply({
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace: 'autoscaled', name: 'inventory' },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'inventory' },
      maxReplicas: 8,
      metrics: [
        {
          type: 'Resource',
          resource: { name: 'cpu', target: { type: 'AverageValue', averageValue: target } },
        },
      ],
      behavior: { scaleDown: { stabilizationWindowSeconds: 5 } },
    },
  });
  const load = (rate: number) =>
    app.load(rate, { onOutcome: ({ version }) => answers.push({ at: Date.now(), version }) });
  const stableHas = (replicas: number) =>
    until(`${replicas} pods of stable at the full weight`, async () => {
      const [{ spec, status }, release] = [await app.deployment(), await app.status()];
      return spec.replicas === replicas && status?.availableReplicas === replicas && release?.weight === 50;
    });

  const loads = [load(10)];
  try {
    await app.push('1.1.0');
    const { attempt } = await app.until('a split', ({ weight }) => weight === 50);
    await stableHas(1);

    const surge = load(40);
    loads.push(surge);
    // Half of the load is on the candidate, and stable is sized for all of it.
    await stableHas(3);
    expect((await app.pods('1.1.0')).length).toBeGreaterThanOrEqual(2);
    await surge.stop();
    await stableHas(1);

    expect(await app.command({ action: 'promote', for: attempt!.id })).toMatchObject({ accepted: true });
    expect((await app.decidesOn('1.1.0')).stable?.version).toBe('1.1.0');
  } finally {
    await Promise.all(loads.map((one) => one.stop()));
  }

  for (const one of loads) expect(one.tally()).toMatchObject({ failures: 0 });
});
