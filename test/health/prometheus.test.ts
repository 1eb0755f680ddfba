import { once } from 'node:events';
import { copyFile, mkdtemp, writeFile } from 'node:fs/promises';
import { createServer, request, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Prometheus, type PrometheusOptions, type QueryError } from '../../src/health/prometheus.ts';
import { selector } from '../../src/health/promql.ts';
import { SharedQueries } from '../../src/health/shared-queries.ts';
import { remove } from '../lab/directories.ts';
import { startPrometheus, type RealPrometheus } from './real-prometheus.ts';

const password = 'hunter2';
const passwordHash = '$2b$04$Biai2/DFaVyywJKuEHdQgumK1Bv0EXVpocB1ua/8mo7YbgGNwMr3W';
let dir: string;
let plain: RealPrometheus;
let guarded: RealPrometheus;
let credentials: PrometheusOptions;

async function file(name: string, content: string): Promise<string> {
  await writeFile(join(dir, name), content);
  return join(dir, name);
}

async function certificate(name: string) {
  const { cert, private: key } = await generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  return { certFile: await file(`${name}.crt`, cert), keyFile: await file(`${name}.key`, key) };
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'credentials-'));
  const [server, client] = await Promise.all([certificate('server'), certificate('client')]);
  plain = await startPrometheus();
  guarded = await startPrometheus({
    basic_auth_users: { gate: passwordHash },
    tls_server_config: {
      cert_file: server.certFile,
      key_file: server.keyFile,
      client_auth_type: 'RequireAndVerifyClientCert',
      client_ca_file: client.certFile,
    },
  });
  credentials = {
    url: `https://${guarded.address}`,
    caFile: server.certFile,
    clientCertificate: client,
    basicAuth: { username: 'gate', passwordFile: await file('password', `${password}\n`) },
  };
}, 300_000);
afterAll(() => Promise.all([plain.stop(), guarded.stop(), remove(dir)]));

/** Gives a function that asks for the number 7, and resolves with it or with the verdict. */
function connect(options: PrometheusOptions) {
  const client = new Prometheus(options);
  onTestFinished(() => client.close());
  return () =>
    client.query('vector(7)', Date.now()).then(
      ([series]) => series?.points[0]?.[1],
      (error: QueryError) => error.verdict,
    );
}

/** A proxy under `/tenant`, which passes on to Prometheus what `intercept` does not answer. */
async function proxy(intercept: (...args: Parameters<RequestListener>) => unknown): Promise<string> {
  const server = createServer((incoming, outgoing) => {
    intercept(incoming, outgoing);
    if (outgoing.writableEnded) return;
    const { method, headers, url = '' } = incoming;
    const upstream = request(plain.url + url.replace('/tenant', ''), { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502)),
    );
    incoming.pipe(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/tenant/`;
}

test('a private CA, a client certificate and a password together open a guarded Prometheus', async () => {
  expect(await connect(credentials)()).toBe(7);
});

test.each([
  ['caFile', 'PrometheusUnavailable'],
  ['clientCertificate', 'PrometheusUnavailable'],
  ['basicAuth', 'PrometheusDenied'],
])('without %s the reason is %s, and no message holds the password', async (option, reason) => {
  const verdict = await connect({ ...credentials, [option]: undefined })();
  expect(verdict).toMatchObject({ outcome: 'unknown', reason });
  expect(JSON.stringify(verdict)).not.toContain(password);
});

test('a replaced CA file is read without a restart', async () => {
  const wrong = await certificate('other');
  const ask = connect({ ...credentials, caFile: wrong.certFile });
  expect(await ask()).toMatchObject({ reason: 'PrometheusUnavailable' });
  await copyFile(credentials.caFile!, wrong.certFile);
  expect(await ask()).toBe(7);
});

test('the tenant header and the current bearer token go with each query', async () => {
  const url = await proxy(({ headers }, response) => {
    if (headers.authorization !== 'Bearer new' || headers['x-scope-orgid'] !== 'shop')
      response.writeHead(401).end();
  });
  const ask = connect({
    url,
    bearerTokenFile: await file('token', 'old'),
    headers: { 'X-Scope-OrgID': 'shop' },
  });
  expect(await ask()).toMatchObject({ reason: 'PrometheusDenied' });
  await file('token', 'new\n');
  expect(await ask()).toBe(7);
});

const empty = { status: 'success', data: { resultType: 'vector', result: [] } };

test.each([
  ['a 503', 503, 'Service Unavailable', 'PrometheusUnavailable'],
  ['a redirect', 302, '', 'PrometheusUnavailable'],
  ['a login page', 200, '<html>', 'PrometheusUnavailable'],
  [
    "Thanos's partial response",
    200,
    JSON.stringify({ ...empty, warnings: ['store is down'] }),
    'PartialAnswer',
  ],
  ["VictoriaMetrics's partial response", 200, JSON.stringify({ ...empty, isPartial: true }), 'PartialAnswer'],
])('%s is no evidence, and the next good answer is', async (_, status, body, reason) => {
  const location = `${plain.url}/api/v1/query?query=7`;
  let faults = 1;
  const ask = connect({
    url: await proxy((_, response) => faults-- > 0 && response.writeHead(status, { location }).end(body)),
  });
  expect(await ask()).toMatchObject({ outcome: 'unknown', reason });
  expect(await ask()).toBe(7);
});

test("shared queries stay within VictoriaMetrics's 16 KiB, and each member gets its own series once", async () => {
  const podsOf = (release: number) =>
    Array.from({ length: 10 }, (_, pod) => `inventory-${release}-7c9f8d6b54-${pod}xk2p`);
  const releases = [...Array(100).keys()];
  const now = Date.now();
  await plain.write(
    releases.map((release) => ({
      labels: { __name__: 'calls', pod: podsOf(release)[9]! },
      values: [release],
    })),
    now,
  );
  const client = new Prometheus({ url: plain.url });
  onTestFinished(() => client.close());
  const { mock } = vi.spyOn(client, 'query');
  const shared = new SharedQueries(client);

  const answers = await Promise.all(
    releases.map((release) => shared.samples({ __name__: ['calls'], pod: podsOf(release) }, now - 60_000)),
  );
  expect(answers.map((series) => series.map(({ points }) => points))).toEqual(
    releases.map((release) => [[[now, release]]]),
  );
  expect(mock.calls.length).toBeLessThan(5);
  expect(Math.max(...mock.calls.map(([query]) => query.length))).toBeLessThanOrEqual(16_384);
});

test('only a label that Prometheus 2 cannot have is quoted', () => {
  expect(selector({ __name__: ['up'], 'k8s.node.name': ['a'] })).toBe(
    '{__name__=~"up","k8s.node.name"=~"a"}',
  );
});
