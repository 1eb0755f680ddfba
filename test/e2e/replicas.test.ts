import { beforeAll, expect, test } from 'vitest';
import type { LeaseObject } from '../../src/kube/lease.ts';
import { leads, metricsOf, writesOf } from '../install/replicas.ts';
import type { Replica } from '../lab/index.ts';
import { lingering, underLoad, useLab } from './suite.ts';

const { lab, adopted } = useLab();
const leasesPath = '/apis/coordination.k8s.io/v1/namespaces/canarygate-system/leases';
const leasePath = `${leasesPath}/canarygate`;
let first: Replica, second: Replica;

beforeAll(async () => {
  first = Object.assign(lab().controller, { url: lab().env.controller });
  second = await lab().addController('second');
  await leads(first);
  await second.start();
});

const holder = async () => (await lab().api.get<LeaseObject>(leasePath)).spec.holderIdentity;

/** Who held the lease next: nobody if it was released, and its taker if it ran out. */
async function holderAfter({ metadata, spec }: LeaseObject): Promise<string | undefined> {
  for await (const { object } of lab().api.watch<LeaseObject>(leasesPath, metadata.resourceVersion))
    if (object.spec.holderIdentity !== spec.holderIdentity) return object.spec.holderIdentity;
  throw new Error('The lease never changed hands.');
}

test('a standby is ready and idle, and takes the lease that the leader releases on SIGTERM', async () => {
  const app = await adopted('handed-over', lingering);
  const tally = await underLoad(app, async () => {
    await app.push('1.1.0');
    const { attempt } = await app.until('traffic on the candidate', ({ weight }) => weight === 50);
    expect(await metricsOf(first)).toMatch(/^canarygate_release_weight_percent.* 50$/m);
    expect(await metricsOf(second)).not.toMatch(/^canarygate_release_/m);
    expect(await metricsOf(second)).toContain('canarygate_queue_wait_seconds_count 0');
    expect(await writesOf(second)).toEqual([]);

    const lease = await lab().api.get<LeaseObject>(leasePath);
    const [code] = await Promise.all([first.stop('SIGTERM'), leads(second)]);
    expect(code).toBe(0);
    expect(await holderAfter(lease)).toBeUndefined();
    await app.command({ action: 'rollback', for: attempt!.id });
    await app.restsAt('1.0.0', 'RolledBack');
  });
  expect(tally.failures).toBe(0);
});

test('a killed leader that starts again in its place does not wait for its own lease', async () => {
  const before = await holder();
  await second.stop('SIGKILL');
  await lab().api.patch(leasePath, { spec: { leaseDurationSeconds: 3600 } });
  await second.start();
  await leads(second);
  expect(await holder()).not.toBe(before);
});
