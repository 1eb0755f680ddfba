import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resource } from '../../src/controller/objects.ts';
import { Outages } from '../../src/controller/outages.ts';
import { gateways } from '../../src/controller/routes/objects.ts';
import { Cache } from '../../src/kube/cache.ts';
import { KubeClient } from '../../src/kube/client.ts';
import type { KubeObject } from '../../src/kube/resource.ts';
import { until } from '../lab/index.ts';
import { useLab } from './suite.ts';

const { lab } = useLab({ controller: false });
const path = '/api/v1/namespaces/default/configmaps';
const create = (name: string) => lab().api.create(path, { metadata: { name } });

/** A cache whose way to the API server can go silent or be cut. */
async function relayedCache() {
  const kubeconfig = await readFile(lab().env.kubeconfig, 'utf8');
  const server = new URL(/https:\/\/[\d.:]+/.exec(kubeconfig)![0]);
  const link = { sockets: [] as Socket[], isCut: false };
  const relay = createServer((near) => {
    if (link.isCut) return void near.destroy();
    const far = connect(Number(server.port), server.hostname);
    for (const socket of [near, far]) link.sockets.push(socket.on('error', () => undefined));
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const { port } = relay.address() as AddressInfo;
  const relayed = join(lab().dir, `relayed-${port}.kubeconfig`);
  await writeFile(relayed, kubeconfig.replace(server.host, `127.0.0.1:${port}`));

  const [client, stop] = [new KubeClient({ kubeconfig: relayed }), new AbortController()];
  const cache = new Cache(client, resource('v1', 'ConfigMap'), { namespace: 'default', watchSeconds: 2 });
  const running = cache.run(stop.signal);
  onTestFinished(async () => {
    stop.abort();
    await running;
    client.close();
    for (const socket of link.sockets) socket.destroy();
    relay.close();
  });
  await once(cache.events, 'synced');
  return { cache, link };
}

test('a watch that goes silent with its socket open is renewed', async () => {
  const { cache, link } = await relayedCache();
  await create('before');
  await until('the watch to deliver', () => cache.get('default', 'before'));

  for (const socket of link.sockets) socket.unpipe().pause();
  await create('during');

  expect(await until('the missed object', () => cache.get('default', 'during'))).toMatchObject({
    metadata: { name: 'during' },
  });
});

test('a deletion that the server no longer has in its history is still noticed', async () => {
  await create('doomed');
  const { cache, link } = await relayedCache();
  const changed: string[] = [];
  cache.onChange(({ metadata }) => changed.push(metadata.name));
  link.isCut = true;
  for (const socket of link.sockets) socket.destroy();

  await lab().api.delete(`${path}/doomed`);
  // A restarted API server keeps no history from before its start, and answers an older position with 410.
  await lab().apiServer.stop('SIGKILL');
  await lab().apiServer.start();
  expect(cache.get('default', 'doomed')).toBeDefined();
  link.isCut = false;

  await until('the deletion', () => changed.includes('doomed'));
  expect(cache.get('default', 'doomed')).toBeUndefined();
});

test("a write shows at once, and one from a stale copy is refused, so a user's edit survives", async () => {
  const { cache } = await relayedCache();
  const stale = await cache.create({ metadata: { namespace: 'default', name: 'raced' } });
  expect(cache.get('default', 'raced')).toBeDefined();
  await lab().api.patch(`${path}/raced`, { data: { by: 'user' } });

  await expect(cache.set(stale, { '/data': { by: 'controller' } })).rejects.toMatchObject({ status: 409 });
  await expect(cache.patch(stale, { data: { by: 'controller' } })).rejects.toMatchObject({ status: 409 });
  await expect(cache.delete(stale)).rejects.toMatchObject({ status: 409 });
  expect(await lab().api.get(`${path}/raced`)).toMatchObject({ data: { by: 'user' } });
});

test('a process that starts in mid-attempt learns whether the API server has restarted since it began', async () => {
  const client = new KubeClient({ kubeconfig: lab().env.kubeconfig });
  onTestFinished(() => client.close());
  const witness = new Cache(client, gateways);
  const suspectsOutage = async (written: KubeObject[]) => {
    const outages = new Outages();
    const recalling = outages.recall(written, witness);
    expect(outages.gatewayLagsUntil > Date.now(), 'until it knows').toBe(written.length > 0);
    await recalling;
    return outages.gatewayLagsUntil > Date.now();
  };
  const firstWrite = await until('a write that the history holds', async () => {
    const written = await lab().api.create<KubeObject>(path, { metadata: { generateName: 'attempt-' } });
    return (await witness.reachesBackTo(written.metadata.resourceVersion)) && written;
  });
  await create('later');
  expect(await suspectsOutage([firstWrite])).toBe(false);

  await lab().apiServer.stop('SIGKILL');
  await lab().apiServer.start();
  await until('Gateways to be watched again', () => witness.reachesBackTo('0'));

  expect(await suspectsOutage([firstWrite])).toBe(true);
  expect(await suspectsOutage([])).toBe(false);
});
