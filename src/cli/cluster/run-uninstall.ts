import { setTimeout as sleep } from 'node:timers/promises';
import { commandPrefix, type Command } from '../../api/command.ts';
import { finalizer } from '../../api/names.ts';
import { statusSchema } from '../../api/release-status.ts';
import { kinds, type ReleaseObject } from '../../controller/objects.ts';
import { hasStatus } from '../../kube/client.ts';
import { keyOf } from '../../kube/resource.ts';
import { openTrial } from '../../rollout/commands/answer.ts';
import type { Step, UninstallFlags } from '../uninstall.ts';
import { withCluster } from './releases.ts';

interface Chore {
  isDue: (release: ReleaseObject) => boolean;
  /** Undefined where there is only waiting to do. */
  patch: (release: ReleaseObject) => object | undefined;
  failure: string;
}

/** Less than Helm's five minutes, so that our message is the one that is seen. */
const patience = 240_000;

const chores: Record<Step, Chore> = {
  'end-attempts': {
    isDue: ({ status }) => Boolean(status?.attempt ?? status?.returnTo ?? status?.restart),
    patch: rollbackOf,
    failure: 'see canarygate status, and check that the controller runs. These are not at rest',
  },
  'drop-finalizers': {
    isDue: ({ metadata }) => metadata.finalizers?.includes(finalizer) ?? false,
    patch: ({ metadata: { resourceVersion, finalizers } }) => ({
      metadata: { resourceVersion, finalizers: finalizers?.filter((name) => name !== finalizer) },
    }),
    failure: 'check that no controller runs. These keep their finalizer',
  },
};

export async function run(step: Step, flags: UninstallFlags): Promise<void> {
  const { isDue, patch, failure } = chores[step];
  const scope = { namespace: flags.watchNamespace, labelSelector: flags.selector };
  // Without the CRD there is no release, and another's write only means another round.
  const carryOn = (error: unknown): never[] => {
    if (hasStatus(error, 404, 409)) return [];
    throw error;
  };
  await withCluster(flags, async ({ client }) => {
    const deadline = Date.now() + patience;
    for (;;) {
      const due = (await client.list(kinds.release, scope).catch(carryOn)).filter(isDue);
      if (due.length === 0) return;
      if (Date.now() > deadline)
        throw new Error(`${failure}: ${due.map(({ metadata }) => keyOf(metadata)).join(', ')}`);
      for (const release of due) {
        const change = patch(release);
        if (!change) continue;
        console.log(`${step}: ${keyOf(release.metadata)}`);
        await client.patch(kinds.release, release.metadata, change).catch(carryOn);
      }
      await sleep(1000);
    }
  });
}

/** A return to an earlier revision is left to finish. */
function rollbackOf(release: ReleaseObject): object | undefined {
  const status = statusSchema.safeParse(release.status).data;
  const attempt = status && openTrial(status)?.attempt;
  if (!attempt || attempt.returning || attempt.failure) return undefined;
  const command: Command = {
    action: 'rollback',
    for: attempt.id,
    by: 'canarygate uninstall',
    reason: 'the controller is being removed',
  };
  return {
    metadata: { annotations: { [`${commandPrefix}uninstall-${attempt.id}`]: JSON.stringify(command) } },
  };
}
