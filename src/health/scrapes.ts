import type { Point, Series } from './prometheus.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The median time between two samples of a series. */
export function scrapeIntervalOf(series: readonly Series[]): number | undefined {
  const gaps = series
    .flatMap(({ points }) => points.slice(1).map(([time], index) => time - (points[index]?.[0] ?? time)))
    .sort((a, b) => a - b);
  return gaps[Math.floor((gaps.length - 1) / 2)];
}

export function newestOf(series: readonly Series[]): number {
  return series.reduce((newest, { points }) => Math.max(newest, points.at(-1)?.[0] ?? 0), 0);
}

/** When the target that has waited longest was scraped. One that has missed its turn by far has gone. */
export function stalestOf(series: readonly Series[], scrapeInterval: number): number {
  const goneBefore = newestOf(series) - 1.5 * scrapeInterval;
  const times = series.map(({ points }) => points.at(-1)?.[0] ?? 0).filter((time) => time > goneBefore);
  return times.reduce((oldest, time) => Math.min(oldest, time), Infinity);
}

/**
 * Cuts the time after `cursor` into spans that hold one scrape of each target. Targets are scraped at
 * different moments, so a span stays open while a series is still due.
 */
export function toSpans(series: readonly Series[], cursor: number, scrapeInterval: number): Span[] {
  const newest = newestOf(series);
  const schedules = new Map(
    series.map(({ points }) => points.map(([time]) => time)).map((times) => [times.join(), times]),
  );
  const spans: Span[] = [];
  for (let start = cursor; start < newest;) {
    const next = [...schedules.values()].map(
      (times) => times.find((time) => time > start) ?? times.at(-1) ?? 0,
    );
    if (next.some((time) => time <= start && newest < time + 1.5 * scrapeInterval)) break;
    const first = Math.min(...next.filter((time) => time > start));
    const end = Math.max(...next.filter((time) => time < first + 0.9 * scrapeInterval));
    spans.push({ start, end });
    start = end;
  }
  return spans;
}

/** How much a counter grew in each span. A series starts from zero, and so does one that falls. */
export function growthIn(spans: readonly Span[], points: readonly Point[]): number[] {
  let [index, before] = [0, 0];
  return spans.map(({ start, end }) => {
    let growth = 0;
    for (let point = points[index]; point && point[0] <= end; point = points[++index]) {
      const [time, value] = point;
      if (time > start) growth += value < before ? value : value - before;
      before = value;
    }
    return growth;
  });
}
