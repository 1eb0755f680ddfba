import { isUtf8 } from 'node:buffer';
import { replay } from '../../conformance/replay.ts';
import { parseRecordings, type Recording } from '../../conformance/transcript/read.ts';
import { messageOf, printable } from '../../evidence/text.ts';
import { exitCodeOf } from '../../report/subject.ts';
import { readInput } from '../input.ts';
import type { ReportFlags } from './options.ts';
import { printReport } from './print.ts';

async function readText(file: string): Promise<string> {
  const bytes = await readInput(file);
  if (!isUtf8(bytes)) throw new Error(`${file}: it is not valid utf-8`);
  return new TextDecoder().decode(bytes);
}

export async function replayFiles(files: readonly string[], flags: ReportFlags): Promise<void> {
  let recordings: Recording[] = [];
  try {
    for (const file of files) recordings = recordings.concat(parseRecordings(await readText(file), file));
  } catch (error) {
    throw new Error(printable(messageOf(error), 1000), { cause: error });
  }
  if (recordings.some(({ kind }) => kind === 'decision')) {
    (await import('./replay-evidence.ts')).replayDecisions(recordings, flags.format);
    return;
  }
  const { pedantic, sdkAdditiveFields, redact: redactKeys } = flags;
  const bundle = replay(recordings, { pedantic, sdkAdditiveFields, redactKeys });
  printReport(bundle, flags.format);
  process.exitCode = exitCodeOf(bundle);
}
