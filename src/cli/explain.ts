import { Option, type Command } from 'commander';
import { formats } from '../report/format.ts';
import { releaseCommand } from './cluster/options.ts';
import type { ExplainFlags } from './cluster/run-explain.ts';

const outputs: ExplainFlags['output'][] = [...formats, 'yaml'];

export function register(program: Command): void {
  releaseCommand(program, 'explain', 'Report the evidence behind a decision, or where a live attempt stands.')
    .argument('[decision]', 'its id or version from history, or "latest" (default: what holds now)')
    .addOption(new Option('-o, --output <format>', 'the form of the report').choices(outputs).default('text'))
    .addOption(new Option('--format <format>', 'the same as --output').choices(outputs).conflicts('output'))
    .action(async (name: string, decision: string | undefined, flags: ExplainFlags) => {
      const { explainRelease } = await import('./cluster/run-explain.ts');
      await explainRelease(name, decision, flags);
    });
}
