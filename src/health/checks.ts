import type { Check, HealthPolicy } from '../api/health.ts';
import { unknown, type Verdict } from '../api/verdict.ts';
import type { Confinement } from './confinement.ts';
import { QueryError, TooLargeError, type Series } from './prometheus.ts';
import { escapeChoice, escapeString } from './promql.ts';
import { eachSide, sides, type Gauge, type Scope, type Side } from './reading.ts';
import type { SharedQueries } from './shared-queries.ts';

/** One number needs far less, and answers are parsed on the thread that rolls releases back. */
const maxAnswerKiB = 64;

const containers = '{namespace="{{namespace}}",pod=~"{{pods}}",container!="",container!="POD"}';

/** Limits on what the kubelet's cAdvisor reports. */
const resourceChecks = [
  {
    field: 'maxCpuCores',
    name: 'CPU (cores)',
    query: `max(sum by (pod) (irate(container_cpu_usage_seconds_total${containers}[5m])))`,
  },
  {
    field: 'maxMemoryMiB',
    name: 'Memory (MiB)',
    query: `max(sum by (pod) (container_memory_working_set_bytes${containers})) / 2^20`,
  },
] as const;

export function checksOf(policy: HealthPolicy | undefined): Check[] {
  const resources = resourceChecks.flatMap(({ field, ...check }) => {
    const max = policy?.[field];
    return max === undefined ? [] : [{ ...check, max }];
  });
  return [...resources, ...(policy?.checks ?? [])];
}

function fill({ name, query }: Check, { namespace, ...subjects }: Scope, side: Side): string {
  const { service, replicaSet, pods } = subjects[side];
  const values = new Map([
    ['namespace', escapeString(namespace)],
    ['service', escapeString(service)],
    ['replicaSet', escapeString(replicaSet)],
    ['pods', escapeChoice(pods)],
  ]);
  return query.replace(/\{\{\s*(\w+)\s*\}\}/g, (placeholder, key: string) => {
    const value = values.get(key);
    if (value !== undefined) return value;
    throw new QueryError(
      'QueryRejected',
      `${name} uses ${placeholder}; the names are ${[...values.keys()].join(', ')}.`,
    );
  });
}

function valueIn(series: readonly Series[], what: string): number | Verdict {
  const [only] = series;
  if (!only) return unknown('QueryEmpty', `The query of ${what} gave no series. Try it in Prometheus.`);
  if (series.length > 1 || only.points.length > 1) {
    return unknown('QueryAmbiguous', `The query of ${what} gave several values. Wrap it in sum() or max().`);
  }
  const value = only.points[0]?.[1] ?? NaN;
  return Number.isFinite(value)
    ? value
    : unknown('InvalidSamples', `The query of ${what} gave NaN or infinity.`);
}

export async function readCheck(
  queries: SharedQueries,
  check: Check,
  scope: Scope,
  confinement: Confinement | undefined,
): Promise<Gauge> {
  const filled = eachSide((side) => fill(check, scope, side));
  for (const side of sides) await confinement?.admit(check.name, filled[side], scope.namespace);
  const [stable, candidate] = await Promise.all([
    queries.value(filled.stable, maxAnswerKiB * 1024),
    queries.value(filled.candidate, maxAnswerKiB * 1024),
  ]).catch((error: unknown) => {
    if (!(error instanceof TooLargeError)) throw error;
    throw new QueryError(
      'QueryAmbiguous',
      `The query of ${check.name} gave more than ${maxAnswerKiB} KiB, not one number. Wrap it in sum() or max().`,
    );
  });
  return {
    limit: check,
    at: candidate.at,
    stable: valueIn(stable.series, `${check.name} for stable`),
    candidate: valueIn(candidate.series, `${check.name} for the candidate`),
  };
}
