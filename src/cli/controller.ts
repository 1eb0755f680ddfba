import { setMaxListeners } from 'node:events';
import type { Command } from 'commander';
import type { SdkAdapter } from '../conformance/index.ts';
import type { AutomationOptions } from '../controller/automation.ts';
import type { ListenAddress } from '../controller/server.ts';
import { addAttestationOptions, attestationOptionsOf, type AttestationFlags } from './attest/options.ts';
import { addAutomationOptions } from './automation-options.ts';
import { addConnectionOptions, type ConnectionFlags } from './cluster/options.ts';
import { addPrometheusOptions, prometheusOptionsOf, type PrometheusFlags } from './prometheus-options.ts';
import { addRetentionOptions, retentionOf, type RetentionFlags } from './retention-options.ts';
import { interruption } from './signals.ts';
import { httpUrl, repeatable, sdkAdapterOption } from './values.ts';

interface Flags
  extends ConnectionFlags, PrometheusFlags, AttestationFlags, RetentionFlags, AutomationOptions {
  namespace?: string;
  watchNamespace?: string;
  gatewayNamespace: string[];
  selector?: string;
  lease?: string;
  identity?: string;
  listen: string;
  allowUrl: string[];
  sdkAdapter: SdkAdapter[];
  logLevel: string;
}

export function register(program: Command): void {
  const command = program
    .command('controller')
    .description('Run the controller, which releases every CanaryRelease.');
  addConnectionOptions(addPrometheusOptions(addAutomationOptions(command)))
    .option(
      '--namespace <name>',
      "where the controller keeps its key and lease (default: its pod's namespace)",
    )
    .option('--watch-namespace <name>', 'look after this namespace alone (default: all)')
    .addOption(repeatable('--gateway-namespace <name>', 'read Gateways only here and in --watch-namespace'))
    .option('--selector <selector>', 'look after the releases with these labels alone, as in kubectl -l')
    .option(
      '--lease <name>',
      'the Lease that elects the leader (default: one for each namespace and selector)',
    )
    .option(
      '--identity <name>',
      "this pod's name, with which a restarted leader need not wait for its own lease",
    )
    .option('--listen <host:port>', 'where to serve /metrics, /healthz, /readyz and /alerts', ':8080')
    .addOption(repeatable('--allow-url <url>', 'let releases name this URL as a hop or gateway', httpUrl))
    .addOption(sdkAdapterOption())
    .addOption(
      command
        .createOption('--log-level <level>', 'the least level that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .action(run);
  addRetentionOptions(addAttestationOptions(command));
}

async function run(flags: Flags): Promise<void> {
  // With memory to spare, V8 would let the heap grow to four times what is live.
  (await import('node:v8')).setFlagsFromString('--heap-growing-percent=20');
  const stop = interruption();
  setMaxListeners(0, stop);
  const [{ default: pino }, { Controller }] = await Promise.all([
    import('pino'),
    import('../controller/controller.ts'),
  ]);
  const log = pino({
    level: flags.logLevel,
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const configuration = {
    kubeconfig: flags.kubeconfig,
    context: flags.context,
    namespace: flags.namespace,
    scope: {
      namespace: flags.watchNamespace,
      labelSelector: flags.selector,
      gatewayNamespaces: flags.gatewayNamespace,
    },
    lease: flags.lease,
    identity: flags.identity,
    listen: listenAddress(flags.listen),
    prometheus: await prometheusOptionsOf(flags),
    allowedUrls: flags.allowUrl,
    sdkAdapters: flags.sdkAdapter,
    alertTokenFile: flags.alertTokenFile,
    notificationsFile: flags.notificationsFile,
    attestation: await attestationOptionsOf(flags),
    retention: await retentionOf(flags),
  };
  await new Controller(configuration, log).run(stop);
}

function listenAddress(text: string): ListenAddress {
  const [, host, port] = /^(?:\[?(.+?)\]?)?:(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined) throw new Error(`--listen takes HOST:PORT or :PORT, not "${text}"`);
  return { host, port: Number(port) };
}
