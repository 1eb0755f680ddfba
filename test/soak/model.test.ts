import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { checkout, labHome } from '../lab/directories.ts';
import { checkHistories } from '../rollout/histories.ts';

const histories = Number(process.env.HISTORIES ?? 10_000);

test(`the invariants hold through ${histories} random histories`, () => {
  expect(checkHistories(histories)).toContain('Promoted');
});

/** Each guard of the policy: its file, its text, and what stands there once it is removed. */
// prettier-ignore
const guards = {
  'the gate opens only after the probes': ['attempt/probing.ts', 'if (awaited) return proceed(trial, awaited);', ''],
  'the gate opens only behind the pin': ['attempt/probing.ts', 'acknowledgedAt(seen, trial, now) === undefined', 'false'],
  'sessions are tried before a split': ['attempt/probing.ts', "|| interchange.kind === 'unknown'", ''],
  'sessions limit the split': ['attempt/probing.ts', 'limitSplit(trial, interchange)', 'trial'],
  'a step needs every boundary': ['attempt/shifting.ts', 'if (unproven) return proceed(trial, unproven);', ''],
  'a step waits for the gateway': ['attempt/shifting.ts', 'return acknowledgedAt(seen, trial, now) === undefined ? awaitingGateway : undefined;', ''],
  'a step waits for its approval': ['attempt/shifting.ts', 'if (needsApproval(', 'if (false && needsApproval('],
  'a step waits for its pods': ['capacity.ts', 'serving >= needed && now >=', 'now >='],
  'stable serves while the candidate has no pod': ['capacity.ts', 'Math.min(planned, bearableWeight(seen, trial))', 'planned'],
  'the weight is what the pods can carry': ['capacity.ts', 'attempt.previous && serving > 0', 'serving > 0'],
  'traffic waits for a gateway that may lag': ['capacity.ts', 'timing.settle, caughtUpAt(seen)', 'timing.settle'],
  'patience outlasts a gateway that may lag': ['attempt/retiring.ts', 'timing.patience, caughtUpAt(seen)', 'timing.patience'],
  'a failure rolls back': ['attempt/advance.ts', 'attempt.failure ?? candidateFault(trial)', 'attempt.failure'],
  'an attempt has a deadline': ['attempt/advance.ts', 'now >= deadline', 'false'],
  'a pause holds': ['attempt/advance.ts', "if (attempt.paused) return { reason: 'Paused'", "if (false) return { reason: 'Paused'"],
  'a newer revision supersedes': ['attempt/advance.ts', 'requested.hash === attempt.candidate.hash', 'true'],
  'a rollback needs a verified target': ['attempt/decisions.ts', 'isBlind && !mustGo', 'false'],
  'an override is recorded': ['attempt/decisions.ts', 'overruled(trial, boundaryNames)', 'undefined'],
  'the target must be attested': ['target.ts', "proof.verdict.outcome === 'pass'", 'true'],
  'the target must pass its probes': ['target.ts', 'const failure = failureOf(probe);', 'const failure = undefined;'],
  'old probes are no evidence': ['gate.ts', 'now >= probe.at + timing.candidateFreshness', 'false'],
  'force never passes over the probes': ['attempt/shortcuts.ts', '|| !viewOf(seen, candidate).probe?.passed', ''],
  'force never passes over pods': ['attempt/shortcuts.ts', 'if (awaited) return proceed(scaled, awaited);', ''],
  'a drain waits for the gateway': ['attempt/retiring.ts', '(acknowledgedAt(seen, trial, now) ?? Infinity) + timing.settle', 'now'],
  'pods drain': ['attempt/retiring.ts', 'now < drainedAt', 'false'],
  'the gate stays open until the gateway has moved': ['desired.ts', "|| stage === 'Withdrawing'", ''],
  'the gate is closed while probing': ['desired.ts', "mayBeRouted ? 'open' : 'closed'", "'open'"],
  'the old revision stays at full size': ['desired.ts', 'podsFor(100, seen)', '1'],
  'only a tested template is unpaused': ['desired.ts', 'stable.hash === requested?.hash', 'true'],
  'a rejected revision stays out': ['rest.ts', '!rejection &&', ''],
  'no attempt starts at zero replicas': ['rest.ts', 'if (isScaledToZero(seen))', 'if (false)'],
  'a restart keeps the pod that it leans on': ['rest.ts', 'if (leansOnExtraPod(seen, status))', 'if (false)'],
  'a restart replaces one pod at a time': ['restart.ts', 'isWhole && hasExtra ? old[0]', 'true ? old[0]'],
  'the controller yields to reverts': ['contest.ts', 'recent.length >= revertsOfAContest', 'false'],
  'a command acts once': ['commands/obey.ts', 'receipt.id === id));\n  const next', 'false));\n  const next'],
  'a command names its attempt': ['commands/answer.ts', 'command.for !== id', 'false'],
  'a rollback names its attempt': ['commands/rollback.ts', 'command.for !== trial.attempt.id', 'false'],
  'an old alert does nothing': ['commands/alert.ts', 'Date.parse(firedAt) < Date.parse(trafficSince)', 'false'],
} satisfies Record<string, [file: string, guard: string, without: string]>;

test.for(Object.entries(guards))(
  'they break without the guard that %s',
  async ([name, [file, guard, without]]) => {
    const path = join(checkout, 'src/rollout', file);
    const [before, ...after] = readFileSync(path, 'utf8').split(guard);
    expect(after, 'places with the guard').toHaveLength(1);
    const outfile = join(labHome, 'mutants', `${name.replaceAll(' ', '-')}.mjs`);
    await build({
      entryPoints: [join(checkout, 'test/rollout/histories.ts')],
      bundle: true,
      platform: 'node',
      format: 'esm',
      packages: 'external',
      outfile,
      logLevel: 'error',
      plugins: [
        {
          name: 'mutate',
          setup: (bundle) =>
            bundle.onLoad({ filter: /\.ts$/ }, (loaded) =>
              loaded.path === path ? { contents: `${before}${without}${after[0]}`, loader: 'ts' } : undefined,
            ),
        },
      ],
    });
    const mutant = (await import(outfile)) as { checkHistories: typeof checkHistories };

    let broken: unknown;
    try {
      mutant.checkHistories(histories, { shrinks: false });
    } catch (error) {
      broken = (error as Error).cause;
    }
    // A mutation that is not valid code would throw another kind.
    expect(broken).toMatchObject({ name: expect.stringMatching(/^(Assertion)?Error$/) });
  },
);
