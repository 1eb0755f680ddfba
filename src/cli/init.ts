import type { Command } from 'commander';
import { addClusterOptions, outputOption } from './cluster/options.ts';
import type { InitFlags } from './cluster/run-init.ts';
import { addEndpointOptions } from './gate/options.ts';
import { httpUrl } from './values.ts';

export function register(program: Command): void {
  const command = program
    .command('init')
    .description('Print a CanaryRelease for a running Deployment. It changes nothing.')
    .argument('<name>', 'the Deployment');
  addClusterOptions(command)
    .option('--route <name>', 'the HTTPRoute, if several lead to the Deployment')
    .option('--path <path>', "the server's MCP path (default: /mcp, or one that the route suggests)")
    .option(
      '--url <url>',
      "the server's own MCP endpoint, such as a port-forward (default: through the Gateway)",
      httpUrl,
    )
    .option('--no-probe', 'send the server nothing, and keep the default protocol settings')
    .addOption(outputOption());
  addEndpointOptions(command)
    .addHelpText(
      'after',
      '\nExit codes: 0 ready, 1 printed but the server fails its probes, 2 nothing printed.',
    )
    .action(async (name: string, flags: InitFlags) => {
      const { initRelease } = await import('./cluster/run-init.ts');
      await initRelease(name, flags);
    });
}
