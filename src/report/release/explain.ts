import type { DecisionRecord, Ruling } from '../../api/evidence.ts';
import { toTime } from '../../api/primitives.ts';
import type { Status } from '../../api/release-status.ts';
import { label } from '../../api/revision.ts';
import { evidenceSchema } from '../../conformance/bundle/schema.ts';
import type { Bundle } from '../../conformance/index.ts';
import { digest } from '../../evidence/digest.ts';
import { commandLine } from '../../rollout/hints.ts';
import { isTrial } from '../../rollout/outcome.ts';
import { withTimeline } from '../../rollout/timeline.ts';
import { facts, table, type Block, type Cell } from '../document.ts';
import type { Judged, Subject } from '../subject.ts';
import { healthWindow } from './health-window.ts';
import { verbOf, type Decided } from './history.ts';
import { rollbackProof } from './rollback-proof.ts';
import { answerOf, attemptFacts } from './status.ts';
import type { Name } from './terminal.ts';

export interface Context<S> {
  release: Name;
  status: S;
  /** Why the user may not read stored evidence, if so. */
  refusal: string | undefined;
}

const notPermitted = 'Not shown: the probe report is in the CanaryEvidence, which you may not read.';

/** The report of one recorded decision, and where the release has got to since. */
export function explainDecision(
  decided: Decided,
  { status, refusal }: Omit<Context<Status | undefined>, 'release'>,
): Subject {
  const { digest: evidenceDigest, record, written } = decided;
  const { candidate, overrides = [], commands = [] } = record;
  const end = Date.parse(record.decidedAt);
  const bundle = bundleOf(decided);
  const orders = commands.map((receipt) => [receipt.at, answerOf(receipt), receipt.justification ?? '']);
  return {
    ...bundle,
    release: {
      title: `${record.subject}: ${verbOf(record)} ${label(candidate)}`,
      verdicts: verdictsOf(record),
      withoutProbes: refusal ? notPermitted : absenceIn(decided),
      health: healthWindow(record, end),
      rollback: rollbackProof(record),
      decision: [
        facts({
          ...rulingFacts({ ...record, evidenceDigest }),
          Weight: `${record.weight}% until then`,
          Attempt: record.attempt,
          Overruled: overrides.join(', '),
        }),
        ...table(['At', 'Command', 'Justification'], orders),
        ...(status ? [standingOf(status)] : []),
      ],
      completion: record.message,
      hasOtherCause: !record.firstFailingBoundary && overrides.length === 0,
      data: { digest: evidenceDigest, record: written, status },
    },
  };
}

/** The report from status alone: of an attempt that is not decided yet, or for a user without the evidence. */
export function explainStatus({ release, status, refusal }: Context<Status>): Subject {
  const { attempt, boundaries, decision, phase } = status;
  // Status notes a point only now and then, and the latest samples are the ones that matter.
  const latest = isTrial(status) ? withTimeline(status, Date.now(), { isLast: true }).attempt : undefined;
  const window = { ...latest, boundaries, samples: attempt?.health };
  const history = commandLine({ release }, 'history');
  const absence = decision
    ? 'Not shown: the CanaryEvidence of this decision is gone.'
    : `Not recorded yet: a probe report is stored with a decision. For earlier ones, run: ${history}`;
  return {
    release: {
      title: `${release.namespace}/${release.name}: ${phase}${attempt ? ` ${label(attempt.candidate)}` : ''}`,
      verdicts: verdictsOf({ boundaries, action: decision?.action }),
      withoutProbes: decision && refusal ? notPermitted : absence,
      health: healthWindow(window, Date.now()),
      rollback: rollbackProof({ boundaries, target: attempt?.previous ?? status.stable }),
      decision: [facts(decision ? rulingFacts(decision) : { Action: 'none yet' }), standingOf(status)],
      completion: decision?.message ?? status.message,
      hasOtherCause: decision?.action === 'rollback' && !decision.firstFailingBoundary,
      data: { status },
    },
  };
}

/** Adoption sends no traffic and has no earlier revision, so it does not lack what it never judges. */
function verdictsOf({ boundaries, action }: Pick<DecisionRecord, 'boundaries'> & Partial<Ruling>): Judged {
  if (action !== 'admit') return boundaries;
  return { conformance: boundaries.conformance, sdk: boundaries.sdk };
}

function bundleOf({ record, reports }: Decided): Bundle | undefined {
  const [report, evidenceDigest] = [reports?.candidate, record.probes.candidate];
  if (!report || digest(report) !== evidenceDigest) return undefined;
  const evidence = evidenceSchema.safeParse(report).data;
  return evidence && { evidence, evidenceDigest };
}

function absenceIn({ record, reports }: Decided): string {
  const expected = record.probes.candidate;
  if (expected === undefined)
    return 'Not evaluated: no round of probes had finished on a pod of this revision.';
  if (!reports) return 'Not shown: the CanaryEvidence is still to be stored.';
  return reports.candidate
    ? `Not shown: the stored probe report is not ${expected}, or is in a format that this version cannot read.`
    : `Not shown: only the probe report's digest was kept, as after a restart of the controller: ${expected}`;
}

function rulingFacts(ruling: NonNullable<Status['decision']>): Record<string, Cell> {
  return {
    Action: ruling.action,
    Reasons: ruling.reasons.join(', '),
    Message: ruling.message,
    Decided: ruling.decidedAt,
    Evidence: { code: ruling.evidenceDigest },
  };
}

function standingOf({ phase, reason, message, attempt, weight, decision }: Status): Block {
  const now = Date.now();
  return facts({
    Now: `${phase} (${reason}), at ${toTime(now)}`,
    Detail: message === decision?.message ? undefined : message,
    ...(attempt && attemptFacts(attempt, weight, now)),
  });
}
