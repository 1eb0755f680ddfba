import { accessSync, constants } from 'node:fs';
import type { Command } from 'commander';
import type { PrometheusOptions } from '../health/index.ts';
import { httpUrl, repeatable } from './values.ts';

export interface PrometheusFlags {
  prometheus: string;
  prometheusHeader: string[];
  prometheusTokenFile?: string;
  prometheusUsername?: string;
  prometheusPasswordFile?: string;
  prometheusCaFile?: string;
  prometheusCertFile?: string;
  prometheusKeyFile?: string;
  unconfinedChecks?: boolean;
}

export function addPrometheusOptions(command: Command): Command {
  return command
    .requiredOption('--prometheus <url>', 'the Prometheus that scrapes the gateway or the pods', httpUrl)
    .addOption(repeatable('--prometheus-header <line>', "a header such as 'X-Scope-OrgID: tenant'"))
    .addOption(
      command
        .createOption('--prometheus-token-file <file>', 'a bearer token')
        .argParser(readable)
        .conflicts('prometheusUsername'),
    )
    .option('--prometheus-username <name>', 'the user of basic authentication')
    .option('--prometheus-password-file <file>', "that user's password", readable)
    .option('--prometheus-ca-file <pem>', 'trust this CA for Prometheus', readable)
    .option('--prometheus-cert-file <pem>', 'a client certificate for Prometheus', readable)
    .option('--prometheus-key-file <pem>', "that certificate's key", readable)
    .option('--unconfined-checks', "let every release's health.checks read any series in Prometheus");
}

export async function prometheusOptionsOf(flags: PrometheusFlags): Promise<PrometheusOptions> {
  const { prometheusUsername: username, prometheusPasswordFile: passwordFile } = flags;
  const { prometheusCertFile: certFile, prometheusKeyFile: keyFile } = flags;
  const url = new URL(flags.prometheus);
  if (url.username || url.password) {
    throw new Error(
      '--prometheus takes no credentials; use --prometheus-username and --prometheus-password-file',
    );
  }
  if (!username !== !passwordFile)
    throw new Error('--prometheus-username and --prometheus-password-file go together');
  if (!certFile !== !keyFile) throw new Error('--prometheus-cert-file and --prometheus-key-file go together');

  const { parseHeaders } = await import('../conformance/access/access.ts');
  return {
    url: flags.prometheus,
    headers: parseHeaders(flags.prometheusHeader),
    bearerTokenFile: flags.prometheusTokenFile,
    caFile: flags.prometheusCaFile,
    unconfinedChecks: flags.unconfinedChecks,
    ...(username && passwordFile && { basicAuth: { username, passwordFile } }),
    ...(certFile && keyFile && { clientCertificate: { certFile, keyFile } }),
  };
}

/** The files are read at each use, but a wrong path should stop the start. */
function readable(path: string): string {
  accessSync(path, constants.R_OK);
  return path;
}
