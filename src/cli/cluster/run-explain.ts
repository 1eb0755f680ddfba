import { shortDigest } from '../../api/evidence.ts';
import { keyOf } from '../../kube/resource.ts';
import { explainDecision, explainStatus } from '../../report/release/explain.ts';
import type { Decided } from '../../report/release/history.ts';
import type { Name } from '../../report/release/terminal.ts';
import { renderReport, type Format } from '../../report/report.ts';
import type { Subject } from '../../report/subject.ts';
import { commandLine } from '../../rollout/hints.ts';
import { printReport } from '../gate/print.ts';
import { readDossier, type Dossier } from './dossier.ts';
import type { ClusterFlags } from './options.ts';
import { printData, remark } from './output.ts';
import { withCluster } from './releases.ts';

export interface ExplainFlags extends ClusterFlags {
  output: Format | 'yaml';
  format?: Format | 'yaml';
}

export async function explainRelease(
  name: string,
  wanted: string | undefined,
  flags: ExplainFlags,
): Promise<void> {
  const subject = await withCluster(flags, async (connection) =>
    subjectIn(await readDossier(connection, name), { namespace: connection.namespace, name }, wanted),
  );
  const { output, format = output } = flags;
  if (format === 'yaml') await printData(JSON.parse(renderReport(subject, 'json')), 'yaml');
  else printReport(subject, format);
}

function subjectIn(
  { status, decisions, refusal }: Dossier,
  release: Name,
  wanted: string | undefined,
): Subject {
  const inForce = status?.decision?.evidenceDigest;
  const choice = wanted ?? (status ? inForce : 'latest');
  const decided = choice === undefined ? undefined : choose(decisions, choice);
  if (decided) return explainDecision(decided, { status, refusal });

  if (wanted === undefined && status) {
    if (refusal && inForce) remark(`this report rests on status alone: ${refusal}`);
    return explainStatus({ release, status, refusal });
  }
  if (refusal) throw new Error(refusal);
  throw new Error(
    wanted === undefined
      ? `${keyOf(release)} has no status yet; check that the controller is running`
      : `${keyOf(release)} has no decision "${wanted}"; list them with: ${commandLine({ release }, 'history')}`,
  );
}

/** The newest decision that the user's word fits. A command that decided nothing is found by its id alone. */
function choose(decisions: Decided[], word: string): Decided | undefined {
  return decisions.find(({ digest, record: { action, candidate, attempt } }) => {
    const aliases = action === 'command' ? [] : ['latest', candidate.version, candidate.hash, attempt];
    return [digest, shortDigest(digest), ...aliases].includes(word);
  });
}
