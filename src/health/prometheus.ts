import { setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Agent, request, type Dispatcher } from 'undici';
import { z } from 'zod';
import type { Reason } from '../api/reasons/index.ts';
import { unknown, type Verdict } from '../api/verdict.ts';
import { readUpTo } from '../conformance/wire/read.ts';
import { parseJson } from '../evidence/json.ts';
import { messageOf, printable } from '../evidence/text.ts';
import type { Labels } from './promql.ts';

/** Credentials are files, which are read again when they rotate. */
export interface PrometheusOptions {
  readonly url: string;
  readonly bearerTokenFile?: string;
  readonly basicAuth?: { readonly username: string; readonly passwordFile: string };
  readonly caFile?: string;
  readonly clientCertificate?: { readonly certFile: string; readonly keyFile: string };
  /** Such as the tenant of Thanos or Mimir. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Lets a release's checks read the series of any namespace. */
  readonly unconfinedChecks?: boolean;
  /** Told of each query. */
  readonly onQuery?: (outcome: 'ok' | 'error', seconds: number) => void;
}

export type Point = readonly [time: number, value: number];

export interface Series {
  readonly labels: Labels;
  readonly points: readonly Point[];
}

/** A query that gave no usable answer. */
export class QueryError extends Error {
  readonly verdict: Verdict;

  constructor(reason: Reason, message: string) {
    super(message);
    this.verdict = unknown(reason, message);
  }
}

/** An answer that was cut off at its limit, and not parsed. */
export class TooLargeError extends QueryError {
  constructor(maxBytes: number) {
    super('PrometheusUnavailable', `Prometheus answered a query with more than ${maxBytes} bytes.`);
  }
}

const pointSchema = z.tuple([z.number(), z.string()]);
const answerSchema = z.object({
  warnings: z.array(z.string()).default([]),
  isPartial: z.boolean().default(false),
  data: z.object({
    result: z.union([
      z.array(
        z.object({
          metric: z.record(z.string(), z.string()),
          value: pointSchema.optional(),
          values: z.array(pointSchema).default([]),
        }),
      ),
      pointSchema.transform((scalar) => [{ metric: {}, value: scalar, values: [] }]),
    ]),
  }),
});
const refusalSchema = z.object({ error: z.string() });

const timeout = 10_000;

/** Undefined for what is not JSON, and for an error page beyond the limit, whose status says enough. */
async function readJson(
  { statusCode, body }: Pick<Dispatcher.ResponseData, 'statusCode' | 'body'>,
  maxBytes: number,
): Promise<unknown> {
  const bytes = await readUpTo(body, maxBytes);
  if (!bytes) await body.dump({ limit: 1 });
  if (!bytes && statusCode === 200) throw new TooLargeError(maxBytes);
  return parseJson(new TextDecoder().decode(bytes));
}

/** The instant query API of Prometheus, Thanos, Mimir and VictoriaMetrics. */
export class Prometheus {
  readonly #options: PrometheusOptions;
  readonly #endpoint: URL;
  readonly #closed = new AbortController();
  #agent: Promise<Agent> | undefined;

  constructor(options: PrometheusOptions) {
    this.#options = options;
    setMaxListeners(0, this.#closed.signal);
    this.#endpoint = new URL(options.url);
    this.#endpoint.pathname = `${this.#endpoint.pathname.replace(/\/$/, '')}/api/v1/query`;
  }

  /** Rejects with a `QueryError` only. */
  async query(query: string, time: number, maxBytes = 64 * 2 ** 20): Promise<Series[]> {
    const started = performance.now();
    let outcome: 'ok' | 'error' = 'error';
    try {
      const series = await this.#ask(query, time, maxBytes);
      outcome = 'ok';
      return series;
    } catch (error) {
      if (error instanceof QueryError) throw error;
      // The cause may be a certificate that has been replaced since it was read.
      void this.#disconnect();
      throw this.#unavailable(`did not answer (${printable(messageOf(error)) || 'no connection'})`);
    } finally {
      this.#options.onQuery?.(outcome, (performance.now() - started) / 1000);
    }
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.#disconnect();
  }

  async #ask(query: string, time: number, maxBytes: number): Promise<Series[]> {
    const { statusCode, body } = await request(this.#endpoint, {
      method: 'POST',
      headers: { ...(await this.#headers()), 'content-type': 'application/x-www-form-urlencoded' },
      // VictoriaMetrics hides the last 30 s unless it is told otherwise. The others ignore the parameter.
      body: new URLSearchParams({ query, time: String(time / 1000), latency_offset: '1ms' }).toString(),
      dispatcher: await (this.#agent ??= this.#connect()),
      signal: this.#closed.signal,
    });
    const json = await readJson({ statusCode, body }, maxBytes);
    if (statusCode === 401 || statusCode === 403) {
      throw new QueryError(
        'PrometheusDenied',
        `Prometheus at ${this.#endpoint.origin} answered ${statusCode}. Check the controller's credentials and tenant.`,
      );
    }
    if (statusCode === 400 || statusCode === 422) {
      const cause = refusalSchema.safeParse(json).data?.error ?? `HTTP ${statusCode}`;
      throw new QueryError('QueryRejected', `Prometheus refused a query: ${printable(cause)}`);
    }
    const answer = answerSchema.safeParse(json).data;
    if (statusCode !== 200 || !answer) throw this.#unavailable(`answered ${statusCode} with no query result`);

    // Prometheus also warns about the style of a query, which takes nothing from the answer.
    const [warning] = answer.warnings.filter((text) => !text.startsWith('PromQL '));
    if (answer.isPartial || warning !== undefined) {
      const cause = warning ?? 'a storage node is down';
      throw new QueryError(
        'PartialAnswer',
        `Prometheus answered from a part of its data: ${printable(cause)}`,
      );
    }
    return answer.data.result.map(({ metric, value, values }) => ({
      labels: metric,
      points: (value ? [value] : values).map(([seconds, text]) => [Math.round(seconds * 1000), Number(text)]),
    }));
  }

  #unavailable(what: string): QueryError {
    const message = `Prometheus at ${this.#endpoint.origin} ${what}. Analysis resumes when it is back.`;
    return new QueryError('PrometheusUnavailable', message);
  }

  async #headers(): Promise<Record<string, string>> {
    const { headers, bearerTokenFile, basicAuth } = this.#options;
    const secretIn = async (file: string): Promise<string> => (await readFile(file, 'utf8')).trim();
    if (bearerTokenFile) return { ...headers, authorization: `Bearer ${await secretIn(bearerTokenFile)}` };
    if (!basicAuth) return { ...headers };
    const pair = Buffer.from(`${basicAuth.username}:${await secretIn(basicAuth.passwordFile)}`);
    return { ...headers, authorization: `Basic ${pair.toString('base64')}` };
  }

  async #connect(): Promise<Agent> {
    const { caFile, clientCertificate } = this.#options;
    const [ca, cert, key] = await Promise.all(
      [caFile, clientCertificate?.certFile, clientCertificate?.keyFile].map(
        async (file) => file && readFile(file),
      ),
    );
    return new Agent({
      connect: { ca, cert, key, timeout },
      headersTimeout: timeout,
      bodyTimeout: timeout,
    });
  }

  async #disconnect(): Promise<void> {
    const agent = this.#agent;
    this.#agent = undefined;
    await agent?.then((connected) => connected.close()).catch(() => undefined);
  }
}
