import type { DeclaredCall } from '../../api/conformance.ts';
import type { CaseRun } from '../cases/case.ts';
import { blocks, found, type Finding } from '../finding.ts';
import { finishSuite, openSuite, runsOf, type SuiteRun } from '../survey/run-suite.ts';
import { firstContactProblem } from '../survey/survey.ts';
import type { Vantage } from '../survey/run-case.ts';
import { isJsonRpc } from '../wire/exchange.ts';
import type { Link } from '../wire/link.ts';
import { compareRuns, type HopFinding } from './compare.ts';

export interface HopView {
  readonly hop: string;
  /** The case as the server answered it directly. */
  readonly run: CaseRun;
  readonly egress: CaseRun;
  readonly findings: readonly Finding[];
}

function counterpart(suite: SuiteRun, { case: { name, subject } }: CaseRun): CaseRun | undefined {
  const run = runsOf(suite).find((run) => run.case.name === name && run.case.subject === subject);
  return run?.exchanges.length ? run : undefined;
}

/** A hop that is down, or that wants a credential, has not shown what it does to MCP. */
function unreachable({ endpoint }: Link, direct: SuiteRun, through: SuiteRun): Finding | undefined {
  const answer = through.opening.exchanges[0]?.answer;
  if (!answer || direct.opening.findings.some(({ level }) => level === 'unknown')) return undefined;
  // A gateway can learn of the probe rule before the Service that it names, and the Gateway API then demands a 500.
  const lacksBackend =
    endpoint.stamp && answer.kind !== 'silence' && answer.status === 500 && !isJsonRpc(answer);
  return lacksBackend
    ? found('ServerUnavailable', 'the answer is HTTP 500')
    : firstContactProblem(answer, through.opening.findings);
}

function compare(origin: CaseRun | undefined, egress: CaseRun | undefined): HopFinding[] {
  return origin && egress ? compareRuns(origin, egress) : [];
}

/**
 * Runs one version's cases through a hop and compares them with the direct ones. A difference counts only
 * if a second pass shows it again, and the server does not differ from itself in the same place.
 */
export async function compareHop(
  links: Record<Vantage, Link>,
  direct: SuiteRun,
  calls: readonly DeclaredCall[],
): Promise<HopView[]> {
  const hop = links.hop.endpoint.name;
  const blame = (finding: Finding): Finding => ({ ...finding, side: 'hop', party: hop });
  const pass = async (vantage: Vantage, calls: readonly DeclaredCall[]): Promise<SuiteRun> =>
    finishSuite(
      links[vantage],
      await openSuite(links[vantage], direct.known.version, vantage),
      calls,
      vantage,
    );

  const through = await pass('hop', calls);
  const problem = unreachable(links.hop, direct, through);
  if (problem) return [{ hop, run: direct.opening, egress: through.opening, findings: [blame(problem)] }];

  const views = runsOf(direct).flatMap((run) => {
    const egress = counterpart(through, run);
    return egress ? [{ hop, run, egress, findings: compare(run, egress) }] : [];
  });
  const suspect = views.some(({ findings }) => findings.some(({ level }) => level !== 'unknown'));
  if (!suspect) return views.map((view) => ({ ...view, findings: view.findings.map(blame) }));

  const [directAgain, throughAgain] = [await pass('origin', []), await pass('hop', [])];
  const interrupted = [...runsOf(directAgain), throughAgain.opening]
    .flatMap(({ findings }) => findings)
    .find(({ level }) => level === 'unknown');
  const lapse = unreachable(links.hop, directAgain, throughAgain) ?? interrupted ?? links.hop.halted;

  return views.map((view) => {
    const again = counterpart(directAgain, view.run);
    const second = compare(again, counterpart(throughAgain, view.run));
    const noise = new Set([...compare(view.run, again), ...compare(again, view.run)].map(({ key }) => key));
    const repeated = new Set(second.map(({ key }) => key));
    const findings = view.findings.flatMap((finding): Finding[] => {
      // A call is never repeated, so its one comparison stands.
      if (finding.level === 'unknown' || view.run.case.executes !== undefined) return [finding];
      if (repeated.has(finding.key)) return noise.has(finding.key) ? [] : [finding];
      return lapse && blocks(finding) ? [{ ...finding, ...lapse, level: 'unknown' }] : [];
    });
    return { ...view, findings: findings.map(blame) };
  });
}
