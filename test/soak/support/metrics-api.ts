import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { until, type Lab } from '../../lab/index.ts';

const [group, version] = ['metrics.k8s.io', 'v1beta1'];
const apiVersion = `${group}/${version}`;
const discovery = {
  kind: 'APIResourceList',
  groupVersion: apiVersion,
  resources: [{ name: 'pods', namespaced: true, kind: 'PodMetrics', verbs: ['get', 'list'] }],
};

export interface Usage {
  pod: string;
  millicores: number;
}

/** Stands in for metrics-server until the test ends, so that Kubernetes' own autoscaler has something to read. */
export async function serveMetricsApi(lab: Lab, measure: () => Promise<Usage[]>): Promise<void> {
  const podMetrics = async () => ({
    apiVersion,
    kind: 'PodMetricsList',
    items: (await measure()).map(({ pod, millicores }) => ({
      metadata: { name: pod },
      timestamp: new Date().toISOString(),
      window: '1s',
      containers: [{ name: 'server', usage: { cpu: `${Math.round(millicores)}m` } }],
    })),
  });
  // The certificate that the lab's API server made for itself will do, as nobody checks it.
  const pem = (name: string) => readFile(join(lab.dir, 'data', name));
  const tls = { cert: await pem('apiserver.crt'), key: await pem('apiserver.key') };
  const server = createServer(tls, ({ url = '' }, response) => {
    const [path = ''] = url.split('?');
    const send = (body: object) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (path === `/apis/${apiVersion}`) send(discovery);
    else if (path.endsWith('/pods')) podMetrics().then(send, () => response.writeHead(500).end());
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const metadata = { namespace: 'default', name: 'metrics' };
  const service = { ...metadata, port: (server.address() as AddressInfo).port };
  await lab.apply([
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { type: 'ExternalName', externalName: '127.0.0.1' },
    },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `${version}.${group}` },
      spec: {
        group,
        version,
        service,
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    },
  ]);
  await until('the metrics API', () => lab.api.get(`/apis/${apiVersion}`));
}
