import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Cluster } from '../../src/controller/cluster.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { kubeconfigFor } from '../kube/api-server.ts';

/** A cluster with one running watch, whose requests the test answers. Time passes only as the test says. */
async function watching() {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  const waiting: ServerResponse[] = [];
  const server = createServer((_, response) => waiting.push(response));
  const cluster = new Cluster(new KubeClient({ kubeconfig: await kubeconfigFor(server) }), () => undefined);
  const stop = new AbortController();
  onTestFinished(() => {
    stop.abort();
    clock.mockRestore();
  });
  void cluster.services.run(stop.signal);
  const next = () => vi.waitUntil(() => waiting.shift(), { timeout: 30_000, interval: 5 });
  (await next()).end(JSON.stringify({ items: [], metadata: { resourceVersion: '1' } }));

  /** Lets the next request fail, and says whether an outage is assumed then. */
  const failsBy = async (fault: (response: ServerResponse) => unknown, after = 0) => {
    const response = await next();
    clock.mockReturnValue(performance.now() + after);
    fault(response);
    await once(cluster.services.events, 'failure');
    return cluster.outages.gatewayLagsUntil > Date.now();
  };
  return { next, failsBy };
}

const reset = (response: ServerResponse) => response.destroy();

test.for([
  ['reset', reset],
  ['closed at once', (response: ServerResponse) => response.end()],
] as const)('watches that are %s again and again are an outage', async ([, fault]) => {
  const { failsBy } = await watching();
  expect([await failsBy(fault), await failsBy(fault), await failsBy(fault)]).toEqual([false, false, true]);
});

test('a proxy that cuts each quiet watch is no outage', async () => {
  const { failsBy } = await watching();
  for (let cuts = 0; cuts < 4; cuts++) expect(await failsBy(reset, 50_000)).toBe(false);
});

test("a watch's 504 asks for a new list, and the list's is an outage", async () => {
  const { next, failsBy } = await watching();
  (await next()).writeHead(504).end();
  expect(await failsBy((response) => response.writeHead(504).end())).toBe(true);
});
