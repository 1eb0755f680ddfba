import { describe, test } from 'vitest';
import type { DecisionRecord } from '../../src/api/evidence.ts';
import type { Status } from '../../src/api/release-status.ts';
import { canaryRelease, startLoad, type ReleasedSample } from '../sample/index.ts';
import { brisk, underLoad, useLab } from './suite.ts';

// Traefik's series, which one check reads, have no label for the namespace.
const { lab, adopted } = useLab({ controller: { args: ['--unconfined-checks'] } });

const reporting = { env: { METRICS: 'true' } };
const calls = [{ tool: 'stock_level', arguments: { sku: 'demo' } }];
const { watchAfterPromotion, drain } = brisk.rollout;
const automatic = { rollout: { watchAfterPromotion, drain } };

const isDecided = ({ phase }: Status): boolean => phase === 'RolledBack' || phase === 'Watching';

/** The first decision on a new revision, which serves `rate` calls a second meanwhile. */
async function decisionOn(app: ReleasedSample, env: object, rate = 40) {
  let status!: Status;
  const tally = await underLoad(
    app,
    async () => {
      await app.push('2.0.0', env);
      status = await app.until('a decision', isDecided);
    },
    rate,
  );
  return { status, tally };
}

describe.concurrent('health', () => {
  test('with no steps set, a good revision climbs from a small share and is promoted', async ({ expect }) => {
    const app = await adopted('automatic', { ...automatic, conformance: { calls } }, reporting);
    const { status, tally } = await decisionOn(app, {});
    const events = await app.events();
    const weights = events
      .flatMap(({ message }) => /^Step \d+: ([\d.]+)%/.exec(message)?.[1] ?? [])
      .map(Number);

    expect(status.decision).toMatchObject({
      action: 'promote',
      message: expect.stringContaining('tools/call errors 0%'),
    });
    expect(tally.failures).toBe(0);
    expect(Math.min(...weights)).toBeLessThan(5);
    expect(Math.max(...weights)).toBe(50);
    expect(events.find(({ reason }) => reason === 'Adopted')?.message).toContain('Samples come from traefik');
  });

  test('isError on 30% of calls rolls back, though the declared calls succeed', async ({ expect }) => {
    const app = await adopted('tool-errors', { ...automatic, conformance: { calls } }, reporting);
    const callers = startLoad({ ...app.target, tool: 'unit_price', rate: 40 });
    await app.push('2.0.0', { FAULT_TOOL_ERROR_RATE: '0.3', FAULT_TOOL_ERROR_ONLY: 'unit_price' });
    const status = await app.until('a decision', isDecided).finally(() => callers.stop());
    expect(status).toMatchObject({
      phase: 'RolledBack',
      reason: 'ToolErrorRateHigh',
      message: expect.stringContaining('unit_price'),
    });
  });

  test('isError on 5% of the calls to both revisions is promoted', async ({ expect }) => {
    const spec = { ...brisk, health: { maxErrorRate: 0.04 } };
    const app = await adopted('caller-errors', spec, {
      env: { ...reporting.env, FAULT_TOOL_ERROR_RATE: '0.05' },
    });
    const { status, tally } = await decisionOn(app, {}, 80);
    expect(status.decision?.action).toBe('promote');
    expect(tally.failures).toBeGreaterThan(0);
  });

  test('a slow revision rolls back', async ({ expect }) => {
    const app = await adopted('slow', { rollout: { ...brisk.rollout, stepDuration: '1h' } });
    const { status } = await decisionOn(app, { FAULT_LATENCY_MS: '900' });
    expect(status).toMatchObject({ phase: 'RolledBack', reason: 'LatencyHigh' });
  });

  test('while a dependency of both fails, the candidate is neither blamed nor promoted', async ({
    expect,
  }) => {
    const app = await adopted('outage', {
      rollout: { ...brisk.rollout, steps: [50] },
      health: { minSamples: 400 },
    });
    const failBoth = (share: string) =>
      Promise.all(
        ['1.0.0', '2.0.0'].map((version) => app.setFaults(version, { FAULT_HTTP_ERROR_RATE: share })),
      );
    await underLoad(
      app,
      async () => {
        await app.push('2.0.0');
        await app.until('samples', ({ attempt }) => attempt?.health?.gateway?.sampledAt);
        await failBoth('1');
        const held = await app.until(
          'many failed requests',
          (status) =>
            isDecided(status) || (status.attempt?.health?.gateway?.outage?.candidate.errors ?? 0) > 100,
        );
        expect(held).toMatchObject({ phase: 'Held', reason: 'SharedOutage', weight: 50 });
        await failBoth('0');
        expect((await app.until('a decision', isDecided)).decision?.action).toBe('promote');
      },
      60,
    );
  });

  test('a quiet server is promoted on declared calls, which never count as users', async ({ expect }) => {
    const health = { whenQuiet: 'declaredCalls', minDeclaredCalls: 4 };
    const app = await adopted(
      'quiet',
      { rollout: { ...brisk.rollout, steps: [50] }, conformance: { calls }, health },
      reporting,
    );
    await app.push('2.0.0');
    await app.until('a decision', isDecided);
    await app.restsAt('2.0.0');
    const promotion = (await app.evidence()).find(({ spec }) => spec.action === 'promote');
    const { boundaries, samples } = promotion!.spec.record as DecisionRecord;
    expect(boundaries.health.reason).toBe('DeclaredCallsPassed');
    expect(samples?.server?.errors.candidate.requests ?? 0).toBe(0);
  });

  test("a limit on the user's own query blames the candidate alone", async ({ expect }) => {
    const total = (part: string) =>
      `sum(traefik_service_request_duration_seconds_${part}{service=~"{{namespace}}-{{service}}-http-.*"})`;
    const check = { name: 'mean seconds', query: `${total('sum')} / ${total('count')}`, max: 0.8 };
    const health = { checks: [check], breachDuration: '5s', maxSlowdown: 1000 };
    const app = await adopted('query', { rollout: { ...brisk.rollout, stepDuration: '1h' }, health });
    const { status } = await decisionOn(app, { FAULT_LATENCY_MS: '900' }, 5);
    expect(status).toMatchObject({
      reason: 'CheckFailed',
      message: expect.stringContaining('mean seconds is'),
    });
  });

  test.for([
    [{ checks: [{ name: 'depth', query: 'up' }] }, 'set at least one of max'],
    [{ whenQuiet: 'declaredCalls' }, 'needs conformance.calls'],
  ] as const)('the API server refuses %o', async ([health, message], { expect }) => {
    await expect(lab().apply(canaryRelease({}, { health }))).rejects.toThrow(message);
  });
});
