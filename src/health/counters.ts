import type { Layer } from '../api/health.ts';
import { coverageOf, withoutDeclaredCalls } from './declared.ts';
import { metricsOf, type Preset } from './presets.ts';
import { QueryError, type Prometheus, type Series } from './prometheus.ts';
import { matching, range, selector, union, type Labels, type Match } from './promql.ts';
import { eachSide, type Interval, type Pair, type Samples, type Scope } from './reading.ts';
import { growthIn, newestOf, scrapeIntervalOf, stalestOf, toSpans, type Span } from './scrapes.ts';
import type { SharedQueries } from './shared-queries.ts';
import { noTally, toTally } from './tally.ts';

export interface Queries {
  readonly direct: Prometheus;
  readonly shared: SharedQueries;
}

/** Assumed until a target has been scraped twice. It is the default of Prometheus. */
const slowScrape = 60_000;
/** A series with no sample this long before the attempt is taken to be new. */
const memory = 600_000;

/** Reads what one source has counted since the layer's cursor. Undefined while it has no series. */
export async function readCounters(
  queries: Queries,
  preset: Preset,
  scope: Scope,
  layer: Layer | undefined,
): Promise<Samples | undefined> {
  const cursor = layer?.through ?? scope.since;
  const revisions = eachSide((side) => preset.match(scope.namespace, scope[side]));
  const match = { __name__: metricsOf(preset), ...union([revisions.stable, revisions.candidate]) };
  const raw = await queries.shared.samples(
    match,
    cursor - (layer?.scrapeInterval ? 2.5 * layer.scrapeInterval : slowScrape),
  );
  const scrapeInterval = scrapeIntervalOf(raw) ?? layer?.scrapeInterval;
  // Series that ended before the attempt belong to an earlier one.
  if (!layer && newestOf(raw) <= cursor) return undefined;
  requireCurrent(preset, raw, scrapeInterval ?? slowScrape);

  const valid = raw.map(({ labels, points }) => ({
    labels,
    points: points.filter(([, value]) => isCount(value)),
  }));
  const spans = toSpans(valid, cursor, scrapeInterval ?? slowScrape);
  const series =
    spans.length > 0 ? await anchor(queries.direct, valid, { match, cursor, since: scope.since }) : [];
  const own = eachSide((side) => matching(series, revisions[side]));
  const scrapedAt = stalestOf(raw, scrapeInterval ?? slowScrape);
  return {
    source: preset.name,
    scrapeInterval,
    scrapedAt,
    intervals: toIntervals(preset, scope, own, spans),
  };
}

function toIntervals(
  preset: Preset,
  scope: Scope,
  series: Pair<readonly Series[]>,
  spans: Span[],
): Interval[] {
  const { since, declared } = scope;
  const grown = eachSide((side) =>
    series[side].map(({ labels, points }) => ({ labels, in: growthIn(spans, points) })),
  );
  const countedBefore = series.candidate.some(({ points }) => (points[0]?.[0] ?? Infinity) <= since);
  return spans.map((span, index) => {
    // The first scrape of a candidate that was counted before the attempt holds requests from before it.
    if (span.start === since && countedBefore) return { ...span, ...eachSide(() => noTally) };
    const all = eachSide((side) =>
      grown[side].map(({ labels, in: each }) => ({ labels, amount: each[index] ?? 0 })),
    );
    const users =
      declared && preset.layer === 'server'
        ? withoutDeclaredCalls(preset, all, coverageOf(series.candidate, span), declared)
        : all;
    return { ...span, ...eachSide((side) => toTally(preset, users[side])) };
  });
}

function isCount(value: number): boolean {
  return value >= 0 && value <= Number.MAX_SAFE_INTEGER;
}

function requireCurrent({ name }: Preset, series: readonly Series[], scrapeInterval: number): void {
  const newest = newestOf(series);
  if (Date.now() - newest > 4 * scrapeInterval + 5000) {
    const when = newest > 0 ? `since ${new Date(newest).toISOString()}` : 'any more';
    throw new QueryError(
      'StaleSamples',
      `Prometheus has no ${name} sample of this release ${when}. Check its targets.`,
    );
  }
  const broken = series.find(({ points }) => {
    const [time = 0, value = 0] = points.at(-1) ?? [];
    return time > newest - scrapeInterval && !isCount(value);
  });
  if (broken) {
    throw new QueryError(
      'InvalidSamples',
      `${broken.labels.__name__ ?? name} is not a finite count. Check its exporter.`,
    );
  }
}

/**
 * A series with no sample up to the cursor is either new, and counts from zero, or back from a gap, and
 * counts from its last value. Gives the second kind that value.
 */
async function anchor(
  prometheus: Prometheus,
  series: readonly Series[],
  { match, cursor, since }: { match: Match; cursor: number; since: number },
): Promise<readonly Series[]> {
  const isAdrift = ({ points }: Series): boolean => (points[0]?.[0] ?? 0) > cursor;
  if (!series.some(isAdrift)) return series;
  const earlier = await prometheus.query(
    `last_over_time(${selector(match)}${range(cursor - since + memory)})`,
    cursor,
  );
  const identity = (labels: Labels): string => JSON.stringify(labels, Object.keys(labels).sort());
  const lastPoints = new Map(earlier.map(({ labels, points }) => [identity(labels), points]));
  return series.map((each) => {
    const last = isAdrift(each) ? (lastPoints.get(identity(each.labels)) ?? []) : [];
    return { labels: each.labels, points: [...last.filter(([, value]) => isCount(value)), ...each.points] };
  });
}
