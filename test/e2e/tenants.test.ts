// The promises of docs/security.md that it marks e2e.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeAll, describe, test } from 'vitest';
import { attestationPrefix } from '../../src/api/attestation.ts';
import { statementAbout } from '../../src/attestation/claims.ts';
import { generateKey } from '../../src/attestation/keys.ts';
import { lookUp } from '../../src/attestation/registry.ts';
import { signAttestation } from '../../src/attestation/sign.ts';
import { runGate } from '../../src/conformance/index.ts';
import type { KubeObject } from '../../src/kube/resource.ts';
import { until } from '../lab/index.ts';
import { ReleasedSample } from '../sample/index.ts';
import { canaryRelease, deployment, httpRoute, service } from '../sample/manifests.ts';
import { brisk, useLab } from './suite.ts';

const { lab, adopted, served } = useLab();
const controller = 'system:serviceaccount:canarygate-system:canarygate';
let neighbour: ReleasedSample;

beforeAll(async () => {
  neighbour = await adopted('neighbour');
});

async function may(user: string, verb: string, what: string, namespace?: string): Promise<boolean> {
  const [, resource, group = '', subresource] = /^(\w+)(?:\.([\w.]+))?(?:\/(\w+))?$/.exec(what)!;
  const { status } = await lab().api.create<{ status: { allowed: boolean } }>(
    '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    { spec: { user, resourceAttributes: { verb, resource, group, subresource, namespace } } },
  );
  return status.allowed;
}

/** A server of the test's own that counts who reaches it. */
async function outsider(answer: RequestListener = (_, response) => response.end()) {
  const server = createServer(answer).unref();
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { seen, port, url: `http://127.0.0.1:${port}` };
}

interface Schema {
  type?: string;
  pattern?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
}

/** The fields that the API server lets hold this text. */
function fieldsTaking(text: string, schema: Schema, path: string): string[] {
  const entry = schema.items ?? schema.additionalProperties;
  if (entry) return fieldsTaking(text, entry, path);
  if (schema.type === 'string')
    return !schema.enum && new RegExp(schema.pattern ?? '').test(text) ? [path] : [];
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) =>
    fieldsTaking(text, field, `${path}.${name}`),
  );
}

async function grantSecret(app: ReleasedSample, name: string, stringData: object): Promise<void> {
  await lab().api.create(app.path('v1', 'secrets'), { metadata: { name }, stringData });
  await app.kubectl('create', 'role', name, '--verb=get', '--resource=secrets', `--resource-name=${name}`);
  await app.kubectl('create', 'rolebinding', name, `--role=${name}`, `--user=${controller}`);
}

async function refusesSecret(app: ReleasedSample, credentialsSecret: string, words: string): Promise<void> {
  await lab().apply(canaryRelease(app.sample, { conformance: { credentialsSecret } }));
  await app.until(words, ({ phase, message }) => phase === 'Adopting' && message.includes(words));
}

describe.concurrent('a tenant', () => {
  test("gets a Secret read only in its namespace, by its grant, and never the controller's key", async ({
    expect,
  }) => {
    const [app, { url, seen }] = await Promise.all([served('secrets'), outsider()]);
    await grantSecret(neighbour, 'probe', { token: 'for-the-neighbour' });
    await refusesSecret(app, 'probe', 'Grant the controller get');
    await grantSecret(app, 'canarygate-signing-key', { token: 'any' });
    await refusesSecret(app, 'canarygate-signing-key', "kept for the controller's signing key");
    await grantSecret(app, 'oauth', { 'token-url': url, 'client-id': 'id', 'client-secret': 'secret' });
    await refusesSecret(app, 'oauth', 'token-url is not under an --allow-url');

    expect(seen.connections).toBe(0);
    await expect(refusesSecret(app, 'neighbour/probe', '')).rejects.toThrow('credentialsSecret');
    for (const verb of ['get', 'list', 'watch']) {
      for (const namespace of [undefined, 'neighbour', 'canarygate-system'])
        expect(await may(controller, verb, 'secrets', namespace)).toBe(false);
    }
  });

  test("cannot name another namespace's route, Deployment or Service", async ({ expect }) => {
    const app = new ReleasedSample(lab(), { namespace: 'reaching' });
    const versions = async () => [(await neighbour.route()).spec, (await neighbour.deployment()).spec];
    const before = await versions();
    await lab().api.create('/api/v1/namespaces', { metadata: { name: 'reaching' } });
    const theirs = { name: 'inventory', namespace: 'neighbour' };
    const release = canaryRelease(app.sample, { targetRef: theirs, routeRef: theirs });
    await lab().api.create(app.path('canarygate.dev/v1alpha1', 'canaryreleases'), release);
    await app.reaches('Adopting', 'DeploymentNotFound');
    await lab().apply([deployment({ ...app.sample, replicas: 0 }), service(app.sample)]);
    await app.reaches('Adopting', 'RouteNotFound');
    const route = httpRoute(app.sample);
    await lab().apply({
      ...route,
      spec: { ...route.spec, rules: [{ backendRefs: [{ ...theirs, port: 80 }] }] },
    });
    await app.reaches('Adopting', 'RouteUnusable');

    expect(await versions()).toEqual(before);
  });

  test('cannot send probes to a hop, a gateway URL or a Gateway of its choosing', async ({ expect }) => {
    const [app, { url, port, seen }] = await Promise.all([adopted('addresses'), outsider()]);
    const gateways = app.path('gateway.networking.k8s.io/v1', 'gateways').replace('addresses', 'neighbour');
    await lab().api.create(gateways, {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'Gateway',
      metadata: { name: 'private' },
      spec: { gatewayClassName: 'other', listeners: [{ name: 'web', protocol: 'HTTP', port }] },
    });
    await lab().api.patch(`${gateways}/private/status`, { status: { addresses: [{ value: '127.0.0.1' }] } });
    const isBlockedBy = (wanted: string) => app.until(wanted, ({ reason }) => reason === wanted);

    await lab().api.patch(app.releasePath, { spec: { conformance: { hops: [`${url}/mcp`] } } });
    await app.push('1.1.0');
    await isBlockedBy('UrlNotAllowed');
    await lab().api.patch(app.routePath, {
      spec: { parentRefs: [{ name: 'private', namespace: 'neighbour' }] },
    });
    await lab().api.patch(app.releasePath, { spec: { conformance: { hops: [] } } });
    await isBlockedBy('GatewayUnavailable');
    await lab().api.patch(app.releasePath, { spec: { routeRef: { gatewayURL: url } } });
    await isBlockedBy('UrlNotAllowed');

    expect(seen.connections).toBe(0);
  });

  test('cannot name a Prometheus, a Registry or a receiver', async ({ expect }) => {
    const [{ url, seen }, registry] = await Promise.all([
      outsider(),
      outsider((_, response) => response.writeHead(404).end('{}')),
    ]);
    const { spec } = await lab().api.get<{ spec: { versions: { schema: { openAPIV3Schema: Schema } }[] } }>(
      '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/canaryreleases.canarygate.dev',
    );
    // A field that joins these must be plain data to the controller, or need an --allow-url.
    expect(
      fieldsTaking(url, spec.versions[0]!.schema.openAPIV3Schema.properties!.spec!, 'spec').sort(),
    ).toEqual([
      'spec.attestation.revoked',
      'spec.conformance.acceptChangesTo',
      'spec.conformance.calls.expect.textContains',
      'spec.conformance.calls.tool',
      'spec.conformance.hops',
      'spec.conformance.redactKeys',
      'spec.health.checks.name',
      'spec.health.checks.query',
      'spec.routeRef.gatewayURL',
    ]);
    // A tenant also chooses the name and the version that the Registry is asked about.
    for (const text of [url, url.replace('http:', '')])
      expect(await lookUp(registry, { server: text, version: text })).toEqual({ status: 'unlisted' });
    expect(seen.connections).toBe(0);
  });

  test.for([302, 307])('cannot redirect a probe with a %i', async (status, { expect }) => {
    const { url: location, seen } = await outsider();
    const pod = await outsider((_, response) => response.writeHead(status, { location }).end());
    const { conformance } = await runGate({ origin: { name: 'pod', url: `${pod.url}/mcp` } });
    expect(conformance.outcome).toBe('unknown');
    expect(pod.seen.connections).toBeGreaterThan(0);
    expect(seen.connections).toBe(0);
  });

  test("cannot pass off its own token, or a neighbour's, as an attestation", async ({ expect }) => {
    const app = await adopted('forging', brisk);
    const { stable } = (await app.status())!;
    const signer = { key: await generateKey(), issuer: 'canarygate', lifetime: 3_600_000 };
    const forged = await signAttestation(statementAbout(stable!, 'forging/inventory'), signer, Date.now());
    const borrowed = (await neighbour.status())!.stable!.attestation;

    for (const [count, token] of [forged, borrowed].entries()) {
      const annotations = { [attestationPrefix + stable!.hash]: token };
      await lab().api.patch(app.releasePath, { metadata: { annotations } });
      const refusals = async () => (await app.events()).filter(({ reason }) => reason === 'SignerUntrusted');
      await until('the refusal', async () => (await refusals()).length > count);
      expect((await app.status())!.stable!.attestation).toBe(stable!.attestation);
    }
  });

  test('cannot write status or evidence with the viewer or operator role', async ({ expect }) => {
    const app = new ReleasedSample(lab(), { namespace: 'roles' });
    await lab().api.create('/api/v1/namespaces', { metadata: { name: 'roles' } });
    for (const role of ['viewer', 'operator'])
      await app.kubectl('create', 'rolebinding', role, `--clusterrole=canarygate-${role}`, `--user=${role}`);
    const releases = 'canaryreleases.canarygate.dev';
    await until('the binding', () => may('operator', 'patch', releases, 'roles'));
    expect(await may('viewer', 'watch', releases, 'roles')).toBe(true);
    expect(await may('viewer', 'patch', releases, 'roles')).toBe(false);
    expect(await may('operator', 'get', releases, 'neighbour')).toBe(false);
    for (const verb of ['create', 'update', 'patch']) {
      expect(await may('operator', verb, `${releases}/status`, 'roles')).toBe(false);
      expect(await may('operator', verb, 'canaryevidences.canarygate.dev', 'roles')).toBe(false);
    }

    const created = await lab().api.create<KubeObject>(
      app.path('canarygate.dev/v1alpha1', 'canaryreleases'),
      {
        ...canaryRelease(app.sample),
        status: await neighbour.status(),
      },
    );
    expect(created).not.toHaveProperty('status');
  });
});
