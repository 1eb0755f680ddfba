import { describe, test } from 'vitest';
import { until } from '../lab/index.ts';
import { canaryRelease, httpRoute, openSession, workload } from '../sample/index.ts';
import { brisk, lingering, underLoad, useLab } from './suite.ts';

const { lab, adopted, named } = useLab();

const env = { SESSIONS: 'true' };

describe.concurrent('a server with sessions', () => {
  test('loses none of 200 during a split or its rollback, though it lists no legacy version', async ({
    expect,
  }) => {
    const app = await adopted('split', lingering, { env });
    const lasting = await openSession(app.target);

    const tally = await underLoad(
      app,
      async (load) => {
        await app.push('1.1.0');
        const { attempt } = await app.until('a split', ({ weight }) => weight === 50);
        expect(attempt?.splitVersions).toEqual(['2026-07-28']);
        await until('modern requests on the candidate', () => load.tally().versions['1.1.0']);

        const converse = async () => {
          for (let sessions = 0; sessions < 50; sessions++) {
            const session = await openSession(app.target);
            for (let calls = 0; calls < 5; calls++) await session.call();
            expect(session.version).toBe('1.0.0');
            await session.close();
          }
        };
        await Promise.all([converse(), converse(), converse(), converse()]);
        await app.command({ action: 'rollback', for: attempt!.id });
        await app.restsAt('1.0.0', 'RolledBack');
      },
      10,
    );

    expect(tally.failures).toBe(0);
    await expect(lasting.call()).resolves.toHaveProperty('content');
    await lasting.close();
    expect((await app.route()).spec.rules).toMatchObject(httpRoute(app.sample).spec.rules);
  });

  test('finishes a long streaming call across its promotion, and an idle stream does not block the end', async ({
    expect,
  }) => {
    const rollout = { ...brisk.rollout, approval: { beforePromotion: true } };
    const app = await adopted('streams', { ...brisk, rollout }, { env });
    const session = await openSession(app.target);

    const tally = await underLoad(app, async () => {
      await app.push('1.1.0');
      const { attempt } = await app.reaches('Progressing', 'AwaitingApproval');
      // One call begins each second until the promotion, so some span it however long it takes to come.
      const failures: Promise<unknown>[] = [];
      const stableDuringCalls: Set<string | undefined>[] = [];
      const stream = () => {
        const versions = new Set<string | undefined>();
        let hasBegun = false;
        const call = session.call(8, () => {
          hasBegun = true;
          void app.status().then((status) => versions.add(status?.stable?.version));
        });
        stableDuringCalls.push(versions);
        // One that comes too late finds its session gone.
        failures.push(
          call.then(
            () => undefined,
            (error: { code?: number }) => (hasBegun || error.code !== 404 ? error : undefined),
          ),
        );
      };
      stream();
      await until('the stream to start', () => stableDuringCalls[0]?.size);
      const promotion = async () => {
        if ((await app.status())?.stable?.version === '1.1.0') return true;
        return stream();
      };
      await Promise.all([
        app.command({ action: 'approve', for: attempt!.id }),
        until('the promotion', promotion, { interval: 1000 }),
      ]);
      expect((await Promise.all(failures)).filter(Boolean)).toEqual([]);
      expect(stableDuringCalls).toContainEqual(new Set(['1.0.0', '1.1.0']));
      await app.restsAt('1.1.0');
    });

    expect(tally.failures).toBe(0);
    await expect(session.call()).rejects.toMatchObject({ code: 404 });
    await session.close();
    const anew = await openSession(app.target);
    expect(anew.version).toBe('1.1.0');
    await anew.close();
  });

  test.for([
    { kind: 'legacy-only', gate: 'approval' },
    { kind: 'legacy-only', gate: 'declaredCalls' },
    { kind: 'dual-era', gate: 'approval' },
  ])('is a cutover on $gate if it is $kind and has no modern traffic', async ({ kind, gate }, { expect }) => {
    const app = named(`${kind}-${gate.toLowerCase()}`, {
      env: { ...env, LEGACY_ONLY: String(kind === 'legacy-only') },
    });
    await app.create(workload(app.sample));
    const session = await until('a session', () => openSession(app.target));
    const calls = gate === 'approval' ? [] : [{ tool: 'stock_level', arguments: { sku: 'demo' } }];
    const protocol = { policy: 'fallback', legacyVersions: ['2025-11-25'] };
    await lab().apply(
      canaryRelease(app.sample, {
        ...brisk,
        protocol,
        conformance: { calls },
        health: { minDeclaredCalls: 2 },
      }),
    );
    await app.reaches('Stable');

    await app.push('1.1.0');
    const cutover = await app.until(
      'a cutover',
      ({ attempt, message }) => attempt?.step && /cutover/.test(message),
    );
    expect(cutover.attempt?.cutover).toBe(gate);
    await expect(session.call()).resolves.toHaveProperty('content');
    await session.close();
    if (gate === 'approval') {
      await app.reaches('Progressing', 'AwaitingApproval');
      await app.command({ action: 'approve', for: cutover.attempt!.id });
    }

    await app.restsAt('1.1.0');
    const promotion = (await app.evidence()).find(({ spec }) => spec.action === 'promote');
    expect(promotion?.spec.record).toMatchObject(
      gate === 'approval'
        ? { overrides: ['health'] }
        : { boundaries: { health: { reason: 'DeclaredCallsPassed' } } },
    );
  });
});
