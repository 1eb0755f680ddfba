import { InvalidArgumentError, type Command } from 'commander';
import { redactOption, addEndpointOptions } from './gate/options.ts';
import type { RecordFlags } from './gate/run-record.ts';
import { httpUrl } from './values.ts';

function port(value: string): number {
  if (/^\d+$/.test(value) && Number(value) < 65_536) return Number(value);
  throw new InvalidArgumentError('Expected a port from 0 to 65535.');
}

export function register(program: Command): void {
  const command = program
    .command('record')
    .description("Relay a client's requests on loopback, and save them as redacted transcripts.")
    .argument('<url>', 'the MCP endpoint to relay to', httpUrl)
    .option('--port <port>', 'the port to listen on; by default a free one', port)
    .option('-o, --output <file>', 'the JSON Lines file to append to; by default standard output')
    .addOption(redactOption());
  addEndpointOptions(command).action(async (url: string, flags: RecordFlags) => {
    const { record } = await import('./gate/run-record.ts');
    await record(url, flags);
  });
}
