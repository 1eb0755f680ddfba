import type { Command } from 'commander';
import { addReportOptions, type ReportFlags } from './gate/options.ts';

export function register(program: Command): void {
  const command = program
    .command('replay')
    .description('Judge recorded transcripts, an evidence bundle or a CanaryEvidence, offline.')
    .argument('[file...]', 'JSON, JSON Lines or YAML; - is standard input, and the default in a pipe');
  addReportOptions(command).action(async (files: string[], flags: ReportFlags) => {
    if (files.length === 0 && process.stdin.isTTY) command.error("error: missing required argument 'file'");
    const { replayFiles } = await import('./gate/run-replay.ts');
    await replayFiles(files.length > 0 ? files : ['-'], flags);
  });
}
