import { generate } from 'selfsigned';
import { describe, test } from 'vitest';
import { until } from '../lab/index.ts';
import { canaryRelease, hostname, httpRoute, service, workload, type Sample } from '../sample/index.ts';
import { appliers } from '../sample/appliers.ts';
import { brisk, lingering, underLoad, useLab } from '../e2e/suite.ts';

const { lab, named, adopted } = useLab();

/** It passes nothing, and stays in `Probing` until it is let go. */
const unready = { FAULT_BROKEN_PROTOCOL: 'true', FAULT_UNREADY: 'true' };

describe.concurrent('manifests that are applied again', () => {
  test.for(['kubectl', 'server-side', 'helm'] as const)(
    'by %s do no harm in any phase',
    async (tool, { expect }) => {
      const app = named(tool);
      const rollout = { ...lingering.rollout, watchAfterPromotion: '1h' };
      const apply = async (sample: Sample) => {
        // Between our write and the one that disowns it, an apply would still conflict.
        await until('the apply to succeed', () =>
          appliers[tool](app, [
            ...workload({ ...app.sample, ...sample }),
            canaryRelease(app.sample, { ...brisk, rollout }),
          ]).then(() => true),
        );
      };
      const routeIsSplit = (backends: number) => async () => {
        const [rule, ...probes] = (await app.route()).spec.rules;
        return rule?.backendRefs?.length === backends && probes.length === 2;
      };
      await app.create([]);
      await apply({});
      await app.serve([]);
      await app.reaches('Stable');

      const tally = await underLoad(
        app,
        async () => {
          await apply({});
          const broken = { version: '1.1.0', env: unready };
          await apply(broken);
          await until('the probe rules', routeIsSplit(1));
          await apply(broken);
          await until('the pod to listen', () =>
            app.setFaults('1.1.0', { FAULT_BROKEN_PROTOCOL: 'true' }).then(() => true),
          );
          await app.restsAt('1.0.0', 'RolledBack');
          await apply(broken);

          await apply({ version: '1.2.0' });
          await until('a split', routeIsSplit(2));
          await apply({ version: '1.2.0' });
          await until('the split again', routeIsSplit(2));
          const { attempt } = await app.until(
            'health',
            ({ boundaries }) => boundaries.health.outcome === 'pass',
          );
          // A round of probes that met the reverted route is no evidence, and the next one must come first.
          const promote = async () => (await app.command({ action: 'promote', for: attempt!.id })).accepted;
          await until('the promotion to be accepted', promote, { timeout: 120_000, interval: 1000 });
          await app.reaches('Watching');
          await apply({ version: '1.2.0' });
          await until('the route again', routeIsSplit(1));

          await apply({ version: '1.3.0' });
          const third = await app.until(
            'the third',
            (status) => status.attempt?.candidate.version === '1.3.0',
          );
          expect(third.stable?.version).toBe('1.2.0');
          expect(await app.podNames('1.0.0')).toEqual([]);
        },
        15,
      );

      expect(tally.failures).toBe(0);
      expect(tally.versions['1.1.0']).toBeUndefined();
    },
  );

  test('again and again hold the attempt with its gate closed, until it is resumed', async ({ expect }) => {
    const app = await adopted('contested', lingering);
    const isReady = async () =>
      (await app.pods('1.1.0')).some(({ status }) =>
        status.conditions?.some((one) => one.type === 'Ready' && one.status === 'True'),
      );
    const [route, users] = [await app.route(), service(app.sample)];

    const tally = await underLoad(
      app,
      async () => {
        await app.push('1.1.0');
        await app.until('a split', ({ weight }) => weight === 50);
        const held = await until(
          'a hold',
          async () => {
            await lab().api.patch(app.routePath, httpRoute(app.sample), 'apply');
            await lab().api.patch(app.path('v1', 'services/inventory'), users, 'apply');
            const status = await app.status();
            return status?.reason === 'RouteReverted' && status;
          },
          { interval: 400, timeout: 60_000 },
        );
        expect(held).toMatchObject({
          phase: 'Held',
          weight: 0,
          message: expect.stringContaining('ignoreDifferences'),
        });
        await until("the user's route", async () => (await app.route()).spec.rules.length === 1);
        const { generation } = (await app.route()).metadata;
        await until('the gate to close', async () => !(await isReady()));
        expect(await app.route()).toMatchObject({ spec: route.spec, metadata: { generation } });

        await app.command({ action: 'resume', for: held.attempt!.id });
        await app.until('the split again', ({ weight, phase }) => weight === 50 && phase === 'Progressing');
      },
      10,
    );

    expect(tally.failures).toBe(0);
  });
});

test.concurrent(
  'a route with two parents and hostnames is probed at its HTTPS listener',
  async ({ expect }) => {
    const app = named('secure');
    const { namespace } = app.sample;
    const host = hostname(app.sample);
    const { cert, private: key } = await generate([{ name: 'commonName', value: host }], {
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: host }] }],
    });
    const object = (apiVersion: string, kind: string, name: string, rest: object) => ({
      apiVersion,
      kind,
      metadata: { namespace, name },
      ...rest,
    });
    const listener = {
      name: 'https',
      protocol: 'HTTPS',
      port: lab().ports.secureGateway,
      hostname: host,
      tls: { certificateRefs: [{ kind: 'Secret', group: '', name: 'tls' }] },
    };
    const route = httpRoute(app.sample);
    route.spec.hostnames.unshift('elsewhere.lab');
    route.spec.parentRefs = [
      { name: 'missing', namespace },
      { name: 'secure', namespace },
    ];
    const rbac = 'rbac.authorization.k8s.io';
    await app.create([
      object('v1', 'Secret', 'tls', { stringData: { 'tls.crt': cert, 'tls.key': key } }),
      object('v1', 'Secret', 'probes', { stringData: { 'ca.crt': cert } }),
      object(`${rbac}/v1`, 'Role', 'probes', {
        rules: [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['probes'], verbs: ['get'] }],
      }),
      object(`${rbac}/v1`, 'RoleBinding', 'probes', {
        roleRef: { apiGroup: rbac, kind: 'Role', name: 'probes' },
        subjects: [{ kind: 'ServiceAccount', name: 'canarygate', namespace: 'canarygate-system' }],
      }),
      object('gateway.networking.k8s.io/v1', 'Gateway', 'secure', {
        spec: { gatewayClassName: 'traefik', listeners: [listener] },
      }),
      ...workload(app.sample).slice(0, 2),
      route,
    ]);
    await app.adopt({ ...lingering, conformance: { credentialsSecret: 'probes' } });

    await app.push('1.1.0');
    const { boundaries } = await app.until('a split', ({ weight }) => weight === 50);

    expect(boundaries.proxy.outcome).toBe('pass');
    expect((await app.route()).spec).toMatchObject({
      hostnames: route.spec.hostnames,
      parentRefs: route.spec.parentRefs,
    });
  },
);
