import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { healthSchema, healthStateSchema, type HealthState } from '../../src/api/health.ts';
import { analyse, HealthReader, type Ledger, type Scope } from '../../src/health/index.ts';
import type { Labels } from '../../src/health/promql.ts';
import type { Side } from '../../src/health/reading.ts';
import { reachBeyond } from '../../src/health/selectors.ts';
import { scrape, startPrometheus, type RealPrometheus, type Written } from './real-prometheus.ts';

vi.mock('../../src/health/selectors.ts', { spy: true });

const { signal } = new AbortController();
const _ = undefined;
let prometheus: RealPrometheus;
let reader: HealthReader;
let namespaces = 0;

beforeAll(async () => {
  prometheus = await startPrometheus();
  reader = new HealthReader({ url: prometheus.url });
}, 300_000);
afterAll(async () => {
  await reader.close();
  await prometheus.stop();
});

type Values = Written['values'];

/** A release in a namespace of its own, whose attempt began just over `scrapes` scrapes ago. */
function release(scrapes: number, health: object = {}, ledger?: (now: number) => Ledger) {
  const [namespace, now, policy] = [`team-${++namespaces}`, Date.now(), healthSchema.parse(health)];
  const subject = (side: Side) => ({
    service: side,
    port: 80,
    replicaSet: side,
    pods: [`${side}-0`, `${side}-1`],
  });
  const scope: Scope = {
    namespace,
    stable: subject('stable'),
    candidate: subject('candidate'),
    since: now - scrapes * scrape + 1,
    policy,
    declared: ledger && { tools: ['stock'], ledger: ledger(now) },
  };
  const series = (name: string, labels: Labels, values: Values): Written => ({
    labels: { __name__: name, ...labels },
    values,
  });
  return {
    namespace,
    now,
    scope,
    series,
    traefik: (side: Side, code: number, values: Values, labels: Labels = {}) =>
      series(
        'traefik_service_requests_total',
        {
          service: `${namespace}-${side}-http-80@kubernetesgateway`,
          code: String(code),
          method: 'POST',
          ...labels,
        },
        values,
      ),
    calls: (side: Side, values: Values, labels: Labels = {}) =>
      series(
        'mcp_server_operation_duration_count',
        { namespace, pod: `${side}-0`, mcp_method_name: 'tools/call', gen_ai_tool_name: 'stock', ...labels },
        values,
      ),
    async judge(written: Written[], { state, at = now }: { state?: HealthState; at?: number } = {}) {
      await prometheus.write(written, at);
      const reading = await reader.read(scope, state, signal);
      const pods = { stable: [], candidate: [] };
      const analysis = analyse({ state, reading, policy, mode: 'comparing', since: scope.since, now, pods });
      return { ...analysis, state: healthStateSchema.parse(JSON.parse(JSON.stringify(analysis.state))) };
    },
  };
}

const growing = (step: number, scrapes: number, from = 0): number[] =>
  Array.from({ length: scrapes }, (_, index) => from + step * (index + 1));

describe.concurrent('counters', () => {
  test('requests with no error series are zero errors', async () => {
    const { judge, traefik } = release(3);
    const { state, verdict } = await judge([
      traefik('stable', 200, growing(300, 3)),
      traefik('candidate', 200, growing(300, 3)),
    ]);
    expect(state.gateway?.errors.candidate).toEqual({ requests: 900, errors: 0 });
    expect(verdict.outcome).toBe('pass');
  });

  test('the next read is due with the next scrape, whatever series have gone, and at once with none', async () => {
    const [{ scope, traefik }, absent] = [release(5), release(5)];
    const scrapedAt = Date.now() - 1000;
    await prometheus.write(
      [traefik('stable', 200, growing(100, 5)), traefik('candidate', 200, [7, _, _, _, _])],
      scrapedAt,
    );
    const { gateway, dueAt } = await reader.read(scope, undefined, signal);
    expect(gateway?.scrapedAt).toBe(scrapedAt);
    expect(dueAt).toBeGreaterThan(scrapedAt + 1000);
    expect(dueAt).toBeLessThanOrEqual(Date.now() + 5000);
    expect((await reader.read(absent.scope, undefined, signal)).dueAt).toBeUndefined();
  });

  test('no series at all is no data, and so are counters that stand still', async () => {
    const [absent, idle] = [release(6), release(6)];
    expect((await absent.judge([])).verdict).toMatchObject({ outcome: 'unknown', reason: 'NoTraffic' });
    const { verdict, sampledAt } = await idle.judge([idle.traefik('stable', 200, growing(0, 9, 5000))]);
    expect({ ...verdict, sampledAt }).toMatchObject({
      outcome: 'unknown',
      reason: 'NoTraffic',
      sampledAt: 0,
    });
  });

  test('an error series that first appears at 20 and then restarts counts those 20, and never falls', async () => {
    const { judge, calls } = release(4, { maxErrorRate: 0.5 });
    const { state } = await judge([
      calls('stable', growing(100, 5, 7000)),
      calls('candidate', [100, 200, 30, 130]),
      calls('candidate', [_, 20, 1, 1], { error_type: 'tool_error' }),
    ]);
    expect(state.server?.errors).toMatchObject({
      stable: { requests: 400, errors: 0 },
      candidate: { requests: 351, errors: 21 },
    });
  });

  test('a series that returns after a long gap counts from its last value', async () => {
    const { judge, traefik } = release(2);
    const { state } = await judge([
      traefik('stable', 200, [9000, ...Array<undefined>(30).fill(_), 9100, 9200]),
      traefik('candidate', 200, [10, 20]),
    ]);
    expect(state.gateway?.errors.stable.requests).toBe(200);
  });

  test('a series that vanishes does not stall the others', async () => {
    const { judge, traefik } = release(5);
    const { state } = await judge([
      traefik('stable', 200, growing(100, 5)),
      traefik('candidate', 200, growing(100, 5)),
      traefik('candidate', 200, [7, _, _, _, _], { instance: 'gone' }),
    ]);
    expect(state.gateway?.errors.candidate.requests).toBe(507);
  });

  test('each sample counts once over several reads, with pods scraped at different moments', async () => {
    const { judge, calls, now } = release(4);
    const scraped = (stable: Values, other: Values, candidate: Values) => [
      { ...calls('stable', stable), lead: 4000 },
      { ...calls('stable', other, { pod: 'stable-1' }), lead: 9000 },
      calls('candidate', candidate),
    ];
    const first = await judge(scraped([50, 100], [50, 100], [10, 20]), { at: now - 2 * scrape });
    const second = await judge(scraped([150, 200], [150, 200], [30, 40]), first);
    expect(second.state.server?.errors).toMatchObject({
      stable: { requests: 400 },
      candidate: { requests: 40 },
    });
    expect(await judge([], second)).toEqual(second);
  });

  test("a retry is judged on new samples only, while the last attempt's errors are still there", async () => {
    const { judge, traefik } = release(4);
    const { state, verdict } = await judge([
      traefik('stable', 200, growing(300, 7)),
      traefik('candidate', 200, [0, 0, 0, ...growing(300, 4)]),
      traefik('candidate', 500, [100, 200, 300, 350, 350, 350, 350]),
    ]);
    expect(state.gateway?.errors.candidate).toEqual({ requests: 900, errors: 0 });
    expect(verdict.outcome).toBe('pass');
  });

  test.each([NaN, Infinity])('a counter at %s blames nobody and passes nobody', async (value) => {
    const { judge, traefik } = release(3);
    const { verdict } = await judge([
      traefik('stable', 200, growing(900, 3)),
      traefik('candidate', 200, growing(900, 3)),
      traefik('candidate', 500, [0, 0, value]),
    ]);
    expect(verdict).toMatchObject({ outcome: 'unknown', reason: 'InvalidSamples' });
  });

  test('old samples are stale, however good', async () => {
    const { judge, traefik, now } = release(12);
    const series = [traefik('stable', 200, growing(900, 3)), traefik('candidate', 200, growing(900, 3))];
    expect((await judge(series, { at: now - 8 * scrape })).verdict.reason).toBe('StaleSamples');
  });

  test('the 404s of ended sessions do not count, but other 4xx that stable does not give do', async () => {
    const judged = async (code: number) => {
      const { judge, traefik } = release(5);
      return judge([
        traefik('stable', 200, growing(3000, 5)),
        traefik('candidate', 200, growing(150, 5)),
        traefik('candidate', code, growing(100, 5)),
      ]);
    };
    expect((await judged(404)).verdict.outcome).toBe('pass');
    expect((await judged(401)).verdict).toMatchObject({
      outcome: 'fail',
      message: expect.stringContaining('HTTP 4xx'),
    });
  });

  test.each([
    { outcome: 'fail', method: 'POST', stable: 0, answered: 150 },
    { outcome: 'fail', method: 'POST', stable: 0, answered: 0 },
    { outcome: 'pass', method: 'POST', stable: 2000, answered: 150 },
    { outcome: 'pass', method: 'GET', stable: 0, answered: 150 },
  ])('clients that give up waiting are no samples, but can blame: %o', async (given) => {
    const { judge, traefik } = release(5);
    const { verdict, state } = await judge([
      traefik('stable', 200, growing(3000, 5)),
      traefik('stable', 499, growing(given.stable, 5)),
      traefik('candidate', 200, growing(given.answered, 5)),
      traefik('candidate', 499, growing(100, 5), { method: given.method }),
    ]);
    expect(verdict.outcome).toBe(given.outcome);
    expect(state.gateway?.errors.candidate.requests).toBeLessThanOrEqual(5 * given.answered);
  });
});

describe.concurrent('presets', () => {
  test("Istio: only the sender's report counts, and durations are milliseconds", async () => {
    const { judge, series, namespace } = release(2);
    const labels = (side: Side, reporter: string, code: string) => ({
      reporter,
      destination_service: `${side}.${namespace}.svc.cluster.local`,
      destination_service_name: side,
      destination_service_namespace: namespace,
      response_code: code,
    });
    const timed = labels('candidate', 'source', '200');
    const { state } = await judge([
      ...['source', 'destination'].flatMap((reporter) => [
        series('istio_requests_total', labels('stable', reporter, '200'), [100, 200]),
        series('istio_requests_total', labels('candidate', reporter, '200'), [10, 20]),
        series('istio_requests_total', labels('candidate', reporter, '503'), [_, 1]),
      ]),
      series('istio_request_duration_milliseconds_bucket', { ...timed, le: '250' }, [9, 18]),
      series('istio_request_duration_milliseconds_bucket', { ...timed, le: '+Inf' }, [10, 20]),
    ]);
    expect(state.gateway).toMatchObject({
      source: 'istio',
      errors: { stable: { requests: 200 }, candidate: { requests: 21, errors: 1 } },
      latency: { candidate: { requests: 20, buckets: [{ le: 0.25, count: 18 }] } },
    });
  });

  test('Linkerd: a 5xx and a transport error both fail', async () => {
    const { judge, series, namespace } = release(2);
    const responses = (side: Side, labels: Labels, values: Values) =>
      series(
        'outbound_http_route_backend_response_statuses_total',
        {
          backend_kind: 'Service',
          backend_namespace: namespace,
          backend_name: side,
          backend_port: '80',
          ...labels,
        },
        values,
      );
    const { state } = await judge([
      responses('stable', { http_status: '200' }, [100, 200]),
      responses('candidate', { http_status: '200' }, [50, 100]),
      responses('candidate', { http_status: '500' }, [0, 1]),
      responses('candidate', { error: 'REQUEST_TIMEOUT' }, [0, 1]),
    ]);
    expect(state.gateway).toMatchObject({
      source: 'linkerd',
      errors: { candidate: { requests: 102, errors: 2 } },
    });
  });

  test('a request that a gateway, a mesh and the server all count is one sample', async () => {
    const { judge, series, traefik, calls, namespace, scope } = release(5, { minSamples: 1001 });
    const mesh = { reporter: 'source', destination_service_namespace: namespace, response_code: '200' };
    const { verdict } = await judge(
      (['stable', 'candidate'] as const).flatMap((side) => [
        traefik(side, 200, growing(200, 5)),
        series('istio_requests_total', { ...mesh, destination_service_name: side }, growing(200, 5)),
        calls(side, growing(200, 5)),
      ]),
    );
    expect(verdict.message).toContain('1001 requests are needed');
    const { survey } = await reader.survey({ namespace, ...scope.stable }, signal);
    expect(survey).toMatchObject({ sources: ['traefik', 'opentelemetry'], scrapeSeconds: 15 });
    expect(survey?.requestsPerSecond).toBeCloseTo(200 / 15, 1);
  });

  test('a JSON-RPC error counts with or without error_type, and other methods do not count', async () => {
    const { judge, calls } = release(1);
    const { state } = await judge([
      calls('stable', [0, 100]),
      calls('candidate', [100]),
      calls('candidate', [1], { rpc_response_status_code: '-32602' }),
      calls('candidate', [1], { rpc_response_status_code: '-32603', error_type: '-32603' }),
      calls('candidate', [500], { mcp_method_name: 'tools/list' }),
    ]);
    expect(state.server?.errors.candidate).toEqual({ requests: 102, errors: 2 });
  });

  test('a candidate whose pods are not scraped is not promoted on HTTP statuses alone', async () => {
    const { judge, traefik, calls } = release(14);
    const { verdict } = await judge([
      traefik('stable', 200, growing(300, 14)),
      traefik('candidate', 200, growing(300, 14)),
      calls('stable', growing(300, 14)),
    ]);
    expect(verdict).toMatchObject({ outcome: 'unknown', reason: 'NoSampleSource' });
  });

  test('the first revision to report its calls is not held to an absolute limit on them', async () => {
    const { judge, traefik, calls } = release(3);
    const { verdict } = await judge([
      traefik('stable', 200, growing(300, 3)),
      traefik('candidate', 200, growing(300, 3)),
      calls('candidate', growing(285, 3)),
      calls('candidate', growing(15, 3), { error_type: 'tool_error' }),
    ]);
    expect(verdict.reason).toBe('Healthy');
  });

  test('adoption needs a sign of some source, but no traffic', async () => {
    const { namespace, scope, series, now } = release(0);
    const survey = () => reader.survey({ namespace, ...scope.stable }, signal);
    expect((await survey()).verdict.reason).toBe('NoSampleSource');
    await prometheus.write([series('proxy_build_info', {}, [1, 1])], now);
    expect((await survey()).survey).toEqual({
      sources: ['linkerd'],
      requestsPerSecond: 0,
      scrapeSeconds: 15,
    });
  });
});

describe.concurrent('declared calls', () => {
  /** 100 calls in each of the last five scrape intervals, `offset` after its start. */
  const rounds = (offset: number) => (now: number) => ({
    since: 0,
    calls: [1, 2, 3, 4, 5].flatMap((ago) => {
      const start = now - ago * scrape + offset;
      return Array(100).fill({ tool: 'stock', start, end: start + 500, succeeded: true });
    }),
  });
  const judged = (ledger: (now: number) => Ledger) => {
    const { judge, calls } = release(5, {}, ledger);
    return judge([
      calls('stable', growing(100, 6)),
      calls('candidate', growing(100, 5)),
      calls('candidate', growing(1, 5), { error_type: 'tool_error' }),
    ]);
  };

  test('hundreds that succeed do not hide that the few real calls all fail', async () => {
    const { state, verdict } = await judged(rounds(5000));
    expect(state.server?.errors.candidate.errors).toBeGreaterThan(0);
    expect(state.server?.errors.candidate.requests).toBe(state.server?.errors.candidate.errors);
    expect(verdict.reason).toBe('ToolErrorRateHigh');
  });

  test.each([
    ['run during a scrape', rounds(-250)],
    ['ran before the controller started', (now: number) => ({ since: now, calls: [] })],
  ])('their tool is left out where they %s', async (_, ledger) => {
    const { state, verdict } = await judged(ledger);
    expect(state.server?.errors.candidate.requests ?? 0).toBe(0);
    expect(verdict.outcome).toBe('unknown');
  });
});

describe.concurrent('limits on queries', () => {
  const depth = 'queue_depth{namespace="{{namespace}}",pod=~"{{pods}}"}';

  async function reasonOf(check: object, stable: number[], candidate: number[]) {
    const { judge, traefik, series, namespace } = release(5, {
      checks: [{ name: 'queue', query: depth, ...check }],
      breachDuration: '0s',
    });
    const gauges = (side: Side, values: number[]) =>
      values.map((value, pod) => series('queue_depth', { namespace, pod: `${side}-${pod}` }, [value, value]));
    const { verdict } = await judge([
      traefik('stable', 200, growing(300, 5)),
      traefik('candidate', 200, growing(300, 5)),
      ...gauges('stable', stable),
      ...gauges('candidate', candidate),
    ]);
    return verdict.reason;
  }

  test.each([
    ['Healthy', { max: 10 }, [5], [10]],
    ['CheckFailed', { max: 10 }, [5], [11]],
    ['BeyondLimit', { max: 10 }, [12], [11]],
    ['CheckFailed', { min: 3 }, [5], [2]],
    ['Healthy', { maxRatio: 2 }, [5], [10]],
    ['CheckFailed', { maxRatio: 2 }, [5], [11]],
    ['CheckFailed', { minRatio: 0.5 }, [5], [2]],
    ['QueryEmpty', { max: 10 }, [5], []],
    ['QueryEmpty', { maxRatio: 2 }, [], [5]],
    ['QueryAmbiguous', { max: 10 }, [5], [50, 50]],
    ['InvalidSamples', { max: 10 }, [5], [NaN]],
    ['InvalidSamples', { max: 10 }, [5], [Infinity]],
    ['Healthy', { max: 10, query: `scalar(${depth})` }, [5], [5]],
    ['QueryRejected', { max: 10, query: 'sum(' }, [], []],
    ['QueryRejected', { max: 10, query: 'up{pod="{{pod}}"}' }, [], []],
  ])('%s for %o, with stable at %o and the candidate at %o', async (reason, check, stable, candidate) => {
    expect(await reasonOf(check, stable, candidate)).toBe(reason);
  });

  test('a name is data, whatever it holds', async () => {
    const { scope, series, namespace, now } = release(0, {
      checks: [{ name: 'queue', query: depth, max: 1 }],
    });
    const pod = 'a.b"} or vector(9) #\\';
    const named = (name: string, value: number) =>
      series('queue_depth', { namespace, pod: name }, [value, value]);
    await prometheus.write([named(pod, 3), named(pod.replace('.', 'x'), 4), named('', 5)], now);
    const subjects = {
      stable: { ...scope.stable, pods: [] },
      candidate: { ...scope.candidate, pods: [pod] },
    };
    const { gauges } = await reader.read({ ...scope, ...subjects }, undefined, signal);
    expect(gauges).toMatchObject([{ candidate: 3, stable: { reason: 'QueryEmpty' } }]);
  });

  test("CPU and memory are those of the busiest pod's containers", async () => {
    const { scope, series, namespace, now } = release(0, { maxCpuCores: 1, maxMemoryMiB: 100 });
    const used = (pod: string, container: string, cores: number, mebibytes: number) => [
      series('container_cpu_usage_seconds_total', { namespace, pod, container }, growing(15 * cores, 4)),
      series(
        'container_memory_working_set_bytes',
        { namespace, pod, container },
        growing(0, 4, mebibytes * 2 ** 20),
      ),
    ];
    const all = [used('candidate-0', 'server', 1, 60), used('candidate-0', 'proxy', 0.5, 20)];
    await prometheus.write(
      [...all, used('candidate-0', '', 1.5, 80), used('candidate-1', 'server', 1, 70)].flat(),
      now,
    );
    const { gauges } = await reader.read(scope, undefined, signal);
    expect(gauges.map(({ candidate }) => candidate)).toEqual([1.5, 80]);
  });
});

describe("a tenant's check", () => {
  const own = 'orders{namespace="{{namespace}}"}';
  const theirs = 'orders{namespace="bank"}';
  let unconfined: HealthReader;

  beforeAll(async () => {
    unconfined = new HealthReader({ url: prometheus.url, unconfinedChecks: true });
    const { series, now } = release(0);
    const accounts = ['private-a', 'private-b'].map((account) => ({ namespace: 'bank', account }));
    await prometheus.write(
      accounts.map((labels) => series('orders', labels, [4242, 4242])),
      now,
    );
    return () => unconfined.close();
  });

  /** A release with 7 orders, whose namespace is in this label. */
  async function tenant(query: string, label = 'namespace') {
    const { scope, series, namespace, now } = release(0, { checks: [{ name: 'orders', query, max: 1 }] });
    await prometheus.write([series('orders', { [label]: namespace }, [7, 7])], now);
    return { scope, read: (from = reader) => from.read(scope, undefined, signal) };
  }

  test.concurrent.for([
    'max(orders)',
    `max(${theirs})`,
    'max({__name__="orders"})',
    'max(orders{namespace!="{{namespace}}"})',
    'max(orders{namespace=~"{{namespace}}|bank"})',
    'max(orders{account!="",note!=\'namespace="{{namespace}}"\'})',
    'max(orders{ # namespace="{{namespace}}"\n})',
    `max(${own} or ${theirs})`,
    `${own} * 0 + scalar(max(max_over_time(orders[1m:5s] offset 1s)))`,
    `max(${own} # hidden\r or ${theirs}\n)`,
    `${own} * on () ${theirs}`,
  ])('cannot read another namespace with %j, unless the operator allows it', async (query, { expect }) => {
    const { read } = await tenant(query);
    const [refused, allowed] = await Promise.all([read(), read(unconfined)]);
    expect(refused).toMatchObject({ gauges: [], problem: { outcome: 'unknown', reason: 'QueryRejected' } });
    expect(refused.problem?.message).toContain('--unconfined-checks');
    const leak = /"candidate":4242|private-/;
    expect(JSON.stringify(refused)).not.toMatch(leak);
    expect(JSON.stringify(allowed)).toMatch(leak);
  });

  test.concurrent.for([
    [`sum by (pod) (max_over_time(${own}[1m:5s])) # of this tenant\r\n or vector(0)`, 'namespace'],
    [
      `{__name__=~\`order\\w\`, namespace = '{{namespace}}',} > on () group_left () (${own} - 1)`,
      'namespace',
    ],
    ['orders{destination_service_namespace="{{namespace}}"}', 'destination_service_namespace'],
    ['orders{backend_namespace="{{namespace}}"}', 'backend_namespace'],
  ] as const)('reads its own namespace with %j', async ([query, label], { expect }) => {
    const { read } = await tenant(query, label);
    expect((await read()).gauges).toMatchObject([{ stable: 7, candidate: 7 }]);
  });

  test.for([
    ['up{namespace="a"} / up{job="b"}', 'Add namespace="{{namespace}}" to up{job="b"}'],
    ['up{namespace="a-b"}', 'Add namespace='],
    ['up{job="a"}', 'Add namespace='],
    ['up{namespace=~"a"}', 'Add namespace='],
    ['up{namespace="a"} + sum', 'to sum,'],
    ['traefik_service_requests_total{service="a-b-c-http-80@kubernetesgateway"}', 'Add namespace='],
    ['info(up{namespace="a"})', 'calls info()'],
    ['up{namespace="a" or namespace="b"}', 'does not parse as PromQL after "up{namespace="a" "'],
    ['up{namespace="a",job="b\n}', 'no clear end'],
    ['up{namespace="a",job=`b\\`}', 'no clear end'],
    [`${'-'.repeat(2600)}up`, 'too many terms'],
    [`up{namespace="a",pod=~"${'b|'.repeat(70_000)}"}`, 'longer than 128 KiB'],
  ] as const)('is told what to change (%#)', ([query, words]) => {
    expect(reachBeyond('a', query)).toContain(words);
  });

  test('may quote its label as Prometheus 3 does, and is parsed once for each namespace', async () => {
    expect(reachBeyond('a', '{"k8s.orders","namespace"="a"}')).toBeUndefined();
    const query = 'sum(orders{namespace="bank"})';
    const { scope, read } = await tenant(query);
    const asOwner = await reader.read({ ...scope, namespace: 'bank' }, undefined, signal);
    expect(asOwner.gauges).toMatchObject([{ candidate: 8484 }]);
    for (const { problem } of await Promise.all([read(), read()]))
      expect(problem?.reason).toBe('QueryRejected');
    expect(vi.mocked(reachBeyond).mock.calls.filter(([, parsed]) => parsed === query)).toHaveLength(2);
  });

  test.concurrent.for([
    ['10m', 'gave several values'],
    ['2h', 'The query of orders gave more than 64 KiB'],
  ] as const)('is cut off at 64 KiB: %s of points', async ([span, words], { expect }) => {
    const { problem, gauges } = await (await tenant(`vector(1)[${span}:1s]`)).read();
    expect(problem ?? gauges[0]?.candidate).toMatchObject({
      outcome: 'unknown',
      reason: 'QueryAmbiguous',
      message: expect.stringContaining(words),
    });
  });
});

test('fifty releases share their queries, and each gets its own samples', async () => {
  const all = Array.from({ length: 50 }, () => release(1));
  const now = Date.now();
  await prometheus.write(
    all.map(({ traefik }, index) => traefik('stable', 200, [0, index])),
    now,
  );
  let queries = 0;
  const counting = new HealthReader({ url: prometheus.url, onQuery: () => queries++ });
  const readings = await Promise.all(
    all.map(({ scope }) => counting.read({ ...scope, since: now - 1000 }, undefined, signal)),
  );
  await counting.close();
  expect(readings.map(({ gateway }) => gateway?.intervals[0]?.stable.requests)).toEqual([...all.keys()]);
  expect(queries).toBeLessThan(10);
});
