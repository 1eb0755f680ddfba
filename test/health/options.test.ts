import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addPrometheusOptions, prometheusOptionsOf } from '../../src/cli/prometheus-options.ts';

const file = import.meta.filename;

async function parse(...args: string[]) {
  const command = addPrometheusOptions(
    new Command().exitOverride().configureOutput({ writeErr: () => undefined }),
  );
  return prometheusOptionsOf(
    command.parse(['--prometheus', 'https://127.0.0.1', ...args], { from: 'user' }).opts(),
  );
}

test('each flag reaches the client', async () => {
  const files = ['password', 'ca', 'cert', 'key'].flatMap((name) => [`--prometheus-${name}-file`, file]);
  expect(
    await parse(...files, '--prometheus-username=gate', '--prometheus-header=X-Scope-OrgID: shop'),
  ).toEqual({
    url: 'https://127.0.0.1',
    headers: { 'X-Scope-OrgID': 'shop' },
    basicAuth: { username: 'gate', passwordFile: file },
    caFile: file,
    clientCertificate: { certFile: file, keyFile: file },
  });
  expect(await parse('--unconfined-checks')).toMatchObject({ unconfinedChecks: true });
  expect(await parse('--prometheus-token-file', file)).toMatchObject({ bearerTokenFile: file });
});

test.each([
  [['--prometheus=https://gate:secret@127.0.0.1'], /^--prometheus takes no credentials(?!.*secret)/],
  [['--prometheus-username=gate'], /go together/],
  [['--prometheus-cert-file', file], /go together/],
  [['--prometheus-token-file', file, '--prometheus-username=gate'], /cannot be used with/],
  [['--prometheus-ca-file', `${file}.absent`], /no such file/],
])('%o stops the start', async (args, message) => {
  await expect(parse(...args)).rejects.toThrow(message);
});
