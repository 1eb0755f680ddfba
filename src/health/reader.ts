import type { HealthState, Survey } from '../api/health.ts';
import { pass, unknown, type Verdict } from '../api/verdict.ts';
import { checksOf, readCheck } from './checks.ts';
import { Confinement } from './confinement.ts';
import { readCounters, type Queries } from './counters.ts';
import { presets } from './presets.ts';
import { Prometheus, QueryError, type PrometheusOptions } from './prometheus.ts';
import type { LayerName, Reading, Samples, Scope } from './reading.ts';
import { nextTick, SharedQueries } from './shared-queries.ts';
import { streamGauges } from './streams.ts';
import { takeSurvey, type SurveyTarget } from './survey.ts';
import { figure } from './words.ts';

/** Reads Prometheus for all releases. Whatever Prometheus does becomes a verdict; only an abort rejects. */
export class HealthReader {
  readonly #queries: Queries;
  readonly #confinement: Confinement | undefined;
  /** From the latest survey, for a release that has no series to measure it on. */
  #scrapeInterval = 15_000;

  constructor(options: PrometheusOptions) {
    const direct = new Prometheus(options);
    this.#queries = { direct, shared: new SharedQueries(direct) };
    this.#confinement = options.unconfinedChecks ? undefined : new Confinement();
  }

  async survey(target: SurveyTarget, signal: AbortSignal): Promise<{ verdict: Verdict; survey?: Survey }> {
    const survey = await takeSurvey(this.#queries.direct, target).catch(keepQueryError);
    signal.throwIfAborted();
    if (survey instanceof QueryError) return { verdict: survey.verdict };
    if (!survey) {
      const known = presets.map(({ name }) => name).join(', ');
      const message = `Prometheus has no series from any of ${known}. Have it scrape the gateway or the pods.`;
      return { verdict: unknown('NoSampleSource', message) };
    }
    if (survey.scrapeSeconds) this.#scrapeInterval = survey.scrapeSeconds * 1000;
    const message = `Samples come from ${survey.sources.join(' and ')}: ${figure(survey.requestsPerSecond)} requests a second.`;
    return { verdict: pass('SampleSourceFound', message), survey };
  }

  async read(scope: Scope, state: HealthState | undefined, signal: AbortSignal): Promise<Reading> {
    // The cursor stops at a fault, so each read while its rollback is held would be longer than the last.
    if (state?.fault) return { gauges: [], scrapeInterval: this.#scrapeInterval };
    const tick = nextTick(Date.now());
    // One broken query must not hide what the others show.
    const problems: Verdict[] = [];
    const orProblem = (error: unknown): undefined => void problems.push(keepQueryError(error).verdict);
    const [gateway, server, ...gauges] = await Promise.all([
      this.#readLayer('gateway', scope, state).catch(orProblem),
      this.#readLayer('server', scope, state).catch(orProblem),
      ...checksOf(scope.policy).map((check) =>
        readCheck(this.#queries.shared, check, scope, this.#confinement).catch(orProblem),
      ),
    ]);
    signal.throwIfAborted();
    const layers = [gateway, server].filter((samples) => samples !== undefined);
    const measured = layers.flatMap(({ scrapeInterval }) => scrapeInterval ?? []);
    const nextScrapes = layers.map(
      ({ scrapedAt = 0, scrapeInterval = this.#scrapeInterval }) => scrapedAt + scrapeInterval,
    );
    const isForeseeable = layers.length > 0 && problems.length === 0;
    return {
      gateway,
      server,
      gauges: [...gauges.filter((gauge) => gauge !== undefined), ...streamGauges(scope)],
      declaredCalls: scope.declared?.ledger.calls,
      scrapeInterval: measured.length > 0 ? Math.max(...measured) : this.#scrapeInterval,
      // A new pod has a schedule of its own, so each tick is worth a look.
      dueAt: isForeseeable ? Math.min(tick, ...nextScrapes) : undefined,
      // The same problem each time, whichever query failed first.
      problem: problems.sort((a, b) => a.message.localeCompare(b.message))[0],
    };
  }

  close(): Promise<void> {
    return this.#queries.direct.close();
  }

  async #readLayer(
    name: LayerName,
    scope: Scope,
    state: HealthState | undefined,
  ): Promise<Samples | undefined> {
    const layer = state?.[name];
    const choices = presets.filter((preset) =>
      layer ? preset.name === layer.source : preset.layer === name,
    );
    const all = await Promise.all(choices.map((preset) => readCounters(this.#queries, preset, scope, layer)));
    return all.find((samples) => samples !== undefined);
  }
}

function keepQueryError(error: unknown): QueryError {
  if (error instanceof QueryError) return error;
  throw error;
}
