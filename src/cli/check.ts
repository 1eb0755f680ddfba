import { Option, type Command } from 'commander';
import { addEndpointOptions, addReportOptions } from './gate/options.ts';
import type { CheckFlags } from './gate/run-check.ts';
import { httpUrl, repeatable, sdkAdapterOption } from './values.ts';

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('Probe an MCP server, directly and through its proxies. Needs no cluster.')
    .argument('<url>', 'the MCP endpoint of the server itself', httpUrl)
    .addOption(repeatable('--via <url>', 'the same server through a proxy, nearest first', httpUrl))
    .option('--baseline <url>', 'the version in use, whose contract must be kept', httpUrl)
    .addOption(
      repeatable(
        '--accept-changes-to <name>',
        'a tool, prompt or template whose breaking change is intended',
      ),
    )
    .addOption(
      new Option('--policy <policy>', 'whether a server that only serves --legacy versions may pass')
        .choices(['strict', 'fallback'])
        .default('strict'),
    )
    .addOption(repeatable('--legacy <version>', 'an earlier protocol version to probe, such as 2025-11-25'))
    .addOption(
      repeatable(
        '--call <call>',
        `a tool to execute: NAME, NAME='{"argument":1}' or a declared call as JSON`,
      ),
    )
    .addOption(sdkAdapterOption())
    .option('--timeout <duration>', 'the time for the whole check', '30s');
  addEndpointOptions(command)
    .option('--token-file <file>', 'a file that holds a bearer token')
    .option('--oauth-token-url <url>', 'the token endpoint, for the client credentials grant', httpUrl)
    .option('--oauth-client-id <id>', 'the id of the OAuth client')
    .option('--oauth-client-secret-file <file>', 'a file that holds its secret')
    .option('--oauth-scope <scope>', 'the scope to ask for')
    .option('--oauth-resource <url>', 'the resource to ask a token for');
  addReportOptions(command).action(async (url: string, flags: CheckFlags) => {
    const { check } = await import('./gate/run-check.ts');
    await check(url, flags);
  });
}
