import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { kinds } from '../../src/controller/objects.ts';
import { Cache, type CacheOptions } from '../../src/kube/cache.ts';
import { KubeClient } from '../../src/kube/client.ts';
import type { KubeObject } from '../../src/kube/resource.ts';
import { kubeconfigFor } from './api-server.ts';

const at = (resourceVersion: string, name = 'one') => ({
  metadata: { namespace: 'shop', name, resourceVersion },
});
const page = (items: object[], next?: string) =>
  JSON.stringify({ items, metadata: { resourceVersion: '10', continue: next } });

/** A running cache, whose requests the test answers one by one. */
async function scripted(options?: CacheOptions<KubeObject>) {
  const waiting: { response: ServerResponse; query: URLSearchParams; at: number }[] = [];
  const server = createServer(({ url = '' }, response) => {
    waiting.push({ response, query: new URLSearchParams(url.split('?')[1]), at: performance.now() });
  });
  const client = new KubeClient({ kubeconfig: await kubeconfigFor(server) });
  const cache = new Cache<KubeObject>(client, kinds.service, options);
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  void cache.run(stop.signal);
  return { cache, next: () => vi.waitUntil(() => waiting.shift(), { timeout: 30_000, interval: 5 }) };
}

test('a write during a new list shows at once, and the list does not take it back', async () => {
  const { cache, next } = await scripted();
  (await next()).response.end(page([at('5'), at('6', 'deleted')]));
  (await next()).response.writeHead(410).end();
  const list = await next();

  const write = cache.patch(cache.get('shop', 'one')!, {});
  (await next()).response.end(JSON.stringify(at('11')));
  await write;
  expect(cache.get('shop', 'one')).toEqual(at('11'));

  list.response.end(page([at('5')]));
  await once(cache.events, 'synced');
  expect(cache.all()).toEqual([at('11')]);
});

test('an expired continue token starts the list anew', async () => {
  const { cache, next } = await scripted();
  (await next()).response.end(page([at('5', 'deleted')], 'token'));
  (await next()).response.writeHead(410).end();
  const { query, response } = await next();
  expect(query.has('continue')).toBe(false);

  response.end(page([at('7')]));
  await once(cache.events, 'synced');
  expect(cache.all()).toEqual([at('7')]);
});

test('a watch that is closed at once counts as a failure', async () => {
  const { cache, next } = await scripted();
  // A busy machine must not make the watch look long.
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  (await next()).response.end(page([]));
  (await next()).response.end();
  expect(await once(cache.events, 'failure')).toEqual([new Error('the watch was closed at once'), 1]);
});

test('waits as long as a 429 asks', async () => {
  const { next } = await scripted();
  const first = await next();
  first.response.writeHead(429, { 'retry-after': '1' }).end();
  expect((await next()).at - first.at).toBeGreaterThan(900);
});

test('a change that leaves the essence alone is stored, and wakes nobody', async () => {
  const { cache, next } = await scripted({ essence: ({ metadata }) => metadata.generation });
  const announced = new Set<string>();
  (await next()).response.end(page([at('5')]));
  const { response } = await next();
  cache.onChange(({ metadata }) => announced.add(metadata.resourceVersion));
  const send = (object: object) => response.write(`${JSON.stringify({ type: 'MODIFIED', object })}\n`);

  send(at('11'));
  await vi.waitUntil(() => cache.get('shop', 'one')?.metadata.resourceVersion === '11', 30_000);
  expect([...announced]).toEqual([]);

  send({ metadata: { ...at('12').metadata, generation: 2 } });
  await vi.waitUntil(() => announced.has('12'), 30_000);
});
