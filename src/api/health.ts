import { z } from 'zod';
import { durationSchema } from './duration.ts';
import { celRule } from './primitives.ts';
import { verdictSchema } from './verdict.ts';

const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const bound = z.number().min(-1e18).max(1e18);

const checkSchema = z
  .object({
    name: z.string().min(1).max(63).describe('Names the check in messages.'),
    query: z
      .string()
      .min(1)
      .max(2048)
      .describe(
        'PromQL that gives one number, run for each revision. Use {{namespace}}, {{service}} and ' +
          '{{replicaSet}} after =, and {{pods}} after =~, inside double quotes. Each selector needs ' +
          'namespace="{{namespace}}", unless the controller has --unconfined-checks.',
      ),
    max: bound.optional().describe('The highest value allowed.'),
    min: bound.optional().describe('The lowest value allowed.'),
    maxRatio: z.number().min(1).max(1000).optional().describe("The highest multiple of stable's value."),
    minRatio: z.number().min(0).max(1).optional().describe("The lowest multiple of stable's value."),
  })
  .meta(
    celRule(
      'has(self.max) || has(self.min) || has(self.maxRatio) || has(self.minRatio)',
      'set at least one of max, min, maxRatio and minRatio',
    ),
  );
export type Check = z.infer<typeof checkSchema>;

export const healthSchema = z.object({
  minSamples: z
    .int()
    .min(1)
    .max(1e9)
    .default(300)
    .describe('User requests that the candidate must serve, over the whole attempt, before promotion.'),
  maxErrorRate: z
    .number()
    .min(0.0001)
    .max(0.5)
    .default(0.01)
    .describe(
      "The most by which the candidate's error rate may exceed stable's, and the limit for HTTP 5xx.",
    ),
  window: durationSchema
    .optional()
    .describe('The least time under traffic before promotion. Unset, the steps and the evidence decide.'),
  maxSlowdown: z
    .number()
    .min(1.05)
    .max(1000)
    .default(1.5)
    .describe("The highest multiple of stable's latency. Differences under 50 ms never count."),
  maxLatency: z
    .object({
      percentile: z.number().min(50).max(99.9).default(99).describe('Which percentile is limited.'),
      limit: durationSchema.describe('Its highest value, such as 0.5s.'),
    })
    .optional()
    .describe('An absolute limit on latency.'),
  maxRestarts: z
    .int()
    .min(0)
    .max(1000)
    .default(1)
    .describe('Container restarts allowed on the candidate. An out-of-memory kill is never allowed.'),
  maxCpuCores: z.number().min(0.001).max(1024).optional().describe('The most CPU that one pod may use.'),
  maxMemoryMiB: z.number().min(1).max(1e7).optional().describe('The largest working set of one pod.'),
  streams: z
    .object({
      maxFirstEvent: durationSchema.optional().describe("The longest wait for a stream's first event."),
      maxDuration: durationSchema.optional().describe('The longest that a streamed declared call may take.'),
      minEvents: z
        .int()
        .min(1)
        .max(10_000)
        .optional()
        .describe('The fewest events of a streamed declared call.'),
    })
    .optional()
    .describe('Limits on the answers that are streamed to the probes.'),
  checks: z.array(checkSchema).max(8).optional().describe('Limits on your own PromQL queries.'),
  breachDuration: durationSchema
    .default('30s')
    .describe('How long a limit on CPU, memory, streams or a query must stay broken to blame the candidate.'),
  whenQuiet: z
    .enum(['wait', 'declaredCalls', 'approval'])
    .default('wait')
    .describe("What gates a release when users' requests are too few to promote on before the deadline."),
  minDeclaredCalls: z
    .int()
    .min(1)
    .max(10_000)
    .default(20)
    .describe('How many declared calls must succeed where they gate a release.'),
});
export type HealthPolicy = z.infer<typeof healthSchema>;

export const countsSchema = z.object({
  requests: amount.describe('Requests counted.'),
  errors: amount.describe('How many of them failed.'),
});
export type Counts = z.infer<typeof countsSchema>;

function bothRevisions<T extends z.ZodType>(schema: T): { stable: T; candidate: T } {
  return { stable: schema.describe('On stable.'), candidate: schema.describe('On the candidate.') };
}

const trackSchema = z.object({
  ...bothRevisions(countsSchema),
  suspicion: amount.describe('Evidence that the candidate is worse than stable, as odds.'),
  bets: amount.describe('Blocks of requests that have changed the suspicion.'),
});
/** The running comparison of one signal. */
export type Track = z.infer<typeof trackSchema>;

export const maxBuckets = 32;
export const maxTools = 32;

const histogramSchema = z.object({
  requests: amount.describe('Requests timed.'),
  seconds: amount.describe('The sum of their durations.'),
  buckets: z
    .array(
      z.object({ le: amount.describe('Seconds.'), count: amount.describe('Requests that took no longer.') }),
    )
    .max(maxBuckets)
    .describe('Cumulative counts, in rising order.'),
});
export type Histogram = z.infer<typeof histogramSchema>;

const layerSchema = z.object({
  source: z.string().max(32).describe('The preset that supplies the samples.'),
  through: amount.describe('Samples up to this time (epoch milliseconds) have been counted.'),
  scrapeInterval: amount.optional().describe('Milliseconds between two scrapes, as measured.'),
  busyAt: amount.describe('The end of the last block that held any request.'),
  sampledAt: amount.describe('The middle of the last block that held a request of the candidate.'),
  passedOver: amount.describe('Requests to stable since that block.'),
  blockSize: amount.describe('Requests to both revisions from one look at the counters to the next.'),
  blocks: amount.describe('Blocks of requests that have changed the clearance.'),
  clearance: amount.describe('Evidence that harm is within the limit, as odds.'),
  errors: trackSchema.describe('Failed requests.'),
  parts: z
    .array(trackSchema.extend({ name: z.string().max(128).describe('The tool, or 4xx.') }))
    .max(maxTools)
    .describe("Each tool's failed calls on the server; 4xx answers at the gateway."),
  latency: z.object(bothRevisions(histogramSchema)).describe('Durations of recent requests.'),
  slow: trackSchema.describe('Requests slower than most on stable, counted as errors.'),
  late: trackSchema.describe('Requests slower than maxLatency, counted as errors.'),
  outage: z
    .object(bothRevisions(countsSchema))
    .optional()
    .describe('Requests set aside since stable began to fail more than usual.'),
});
/** All that is known from one source of samples. */
export type Layer = z.infer<typeof layerSchema>;

export const healthStateSchema = z.object({
  gateway: layerSchema.optional().describe("HTTP requests, from the gateway's or the mesh's counters."),
  server: layerSchema.optional().describe("Tool calls, from the server's own counters."),
  declared: z
    .object({
      successes: amount.describe('How many succeeded.'),
      through: amount.describe('When the last of them ended (epoch milliseconds).'),
    })
    .optional()
    .describe("The candidate's declared calls, where they gate the release."),
  restarts: z.object(bothRevisions(amount)).describe('Container restarts before the first traffic.'),
  breaches: z
    .array(
      z.object({
        name: z.string().max(80).describe('The limit.'),
        since: amount.describe('When it was first seen broken (epoch milliseconds).'),
      }),
    )
    .max(16)
    .describe('Limits that the candidate breaks now, and stable does not.'),
  watching: z.boolean().describe("Whether stable's counts are frozen as the baseline."),
  fault: verdictSchema
    .optional()
    .describe('What the candidate was blamed for. Later samples do not undo it.'),
});
export type HealthState = z.infer<typeof healthStateSchema>;

export const surveySchema = z.object({
  sources: z.array(z.string().max(32)).max(8).describe('The presets that Prometheus has series of.'),
  requestsPerSecond: amount.describe('The measured traffic; 0 for an idle server.'),
  scrapeSeconds: amount.optional().describe('The measured scrape interval.'),
});
export type Survey = z.infer<typeof surveySchema>;
