import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { startRelay } from '../../conformance/relay.ts';
import { toPrintableJson } from '../../evidence/text.ts';
import { interruption } from '../signals.ts';
import { endpointsWith } from './endpoints.ts';
import type { EndpointFlags } from './options.ts';

export interface RecordFlags extends EndpointFlags {
  port?: number;
  output?: string;
  redact: string[];
}

export async function record(url: string, flags: RecordFlags): Promise<void> {
  const upstream = (await endpointsWith(flags))(url);
  const file =
    flags.output === undefined ? undefined : createWriteStream(flags.output, { flags: 'a', mode: 0o600 });
  if (file) await once(file, 'open');
  const output = file ?? process.stdout;
  let count = 0;
  const relay = await startRelay({
    upstream,
    port: flags.port ?? 0,
    redactKeys: flags.redact,
    onTranscript(transcript) {
      count++;
      output.write(`${toPrintableJson(transcript)}\n`);
    },
  });
  const stopped = new Promise((resolve, reject) => {
    interruption().addEventListener('abort', resolve);
    output.on('error', reject);
  });
  console.error(`Point the client at ${relay.url} and press Ctrl-C when it is done.`);
  await stopped.finally(() => relay.close());
  file?.end();
  console.error(
    `Transcripts recorded: ${count}. Judge them with: canarygate replay ${flags.output ?? 'FILE'}`,
  );
}
