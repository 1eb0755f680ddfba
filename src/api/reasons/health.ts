import type { ReasonTable } from './kinds.ts';

const nothing = 'Nothing.';
const explain = 'Run `canarygate explain NAME`';
const pushFix = 'Push a fix; if the cause has gone, run `canarygate retry NAME`.';

// prettier-ignore
export const healthReasons = {
  SampleSourceFound: { kind: 'progress', meaning: 'Prometheus scrapes a known source of request counters.', advice: nothing },
  Healthy: { kind: 'progress', meaning: "The candidate's requests show that it is within every limit.", advice: nothing },
  DeclaredCallsPassed: { kind: 'progress', meaning: "Declared calls stood in for a quiet server's requests, and succeeded.", advice: nothing },

  CollectingSamples: { kind: 'waiting', meaning: 'Requests are being counted; there are too few so far.', advice: '`canarygate watch NAME` shows how many are missing.' },
  RegressionSuspected: { kind: 'waiting', meaning: 'The candidate looks worse than stable, but it could still be chance.', advice: `The weight holds until more requests settle it. ${explain} for the counts, or \`canarygate rollback NAME\` not to wait.` },
  PodsNotReady: { kind: 'waiting', meaning: "Some of the candidate's pods are not ready.", advice: 'If it lasts, run `kubectl describe pod` on one of them.' },

  NoTraffic: { kind: 'blocked', meaning: 'No user request was counted on the candidate.', advice: 'Send traffic, or set `spec.health.whenQuiet` so that declared calls or an approval stand in for it.' },
  PrometheusUnavailable: { kind: 'blocked', meaning: 'Prometheus did not answer.', advice: "Mend Prometheus, or the controller's `--prometheus` address; the analysis then resumes by itself. Not to wait, run `canarygate rollback NAME`." },
  PrometheusDenied: { kind: 'blocked', meaning: "Prometheus refused the controller's credentials.", advice: "Check the controller's `--prometheus-*` options and the files that they name." },
  QueryRejected: { kind: 'blocked', meaning: 'A query is invalid, or could read another namespace.', advice: '`canarygate status NAME` says what is wrong with it. Mend the query in `spec.health`.' },
  PartialAnswer: { kind: 'blocked', meaning: 'Prometheus answered from only a part of its data.', advice: 'Bring back the store that the message names; the analysis then resumes by itself.' },
  NoSampleSource: { kind: 'blocked', meaning: 'Prometheus has no request counters for this release.', advice: "Have Prometheus scrape the gateway, or the server's own MCP metrics, and send one request through the route." },
  StaleSamples: { kind: 'blocked', meaning: 'The newest samples in Prometheus are several scrapes old.', advice: "Find the failing scrape on Prometheus's targets page." },
  InvalidSamples: { kind: 'blocked', meaning: 'A sample is NaN or infinite.', advice: 'Mend the exporter, or the query in `spec.health`: a division by zero is the usual cause.' },
  QueryEmpty: { kind: 'blocked', meaning: 'The query of a limit gave no value.', advice: 'Run the query in Prometheus, and mend its labels in `spec.health`. Add `or vector(0)` if no series means zero.' },
  QueryAmbiguous: { kind: 'blocked', meaning: 'The query of a limit gave several series, or more than 64 KiB.', advice: 'Wrap the query in `sum()` or `max()`.' },
  SharedOutage: { kind: 'blocked', meaning: 'Stable is failing too, so the cause is probably outside both.', advice: 'Mend what both revisions depend on. A rollback would not help; the analysis resumes by itself.' },
  BeyondLimit: { kind: 'blocked', meaning: 'The candidate is beyond an absolute limit, but is not shown to be worse than stable.', advice: `${explain} for the values. Mend the cause, or raise the limit in \`spec.health\`.` },
  NoStream: { kind: 'blocked', meaning: 'A limit on streams is set, but no probe was answered with one.', advice: 'Declare a call that streams in `spec.conformance.calls`, or remove the limit.' },

  ErrorRateHigh: { kind: 'fault', meaning: 'The candidate fails more requests than stable.', advice: `${explain} for the counts. ${pushFix}` },
  ToolErrorRateHigh: { kind: 'fault', meaning: 'The candidate fails more tool calls than stable.', advice: `${explain} for the tool and its counts. ${pushFix}` },
  LatencyHigh: { kind: 'fault', meaning: 'The candidate is slower than stable, beyond the limit.', advice: `${explain} for the figures. Push a fix, or raise the limit in \`spec.health\` and run \`canarygate retry NAME\`.` },
  PodsRestarting: { kind: 'fault', meaning: "The candidate's containers restart, and stable's do not.", advice: `Look up the candidate's logs. ${pushFix}` },
  OutOfMemory: { kind: 'fault', meaning: 'A container of the candidate was killed for lack of memory.', advice: 'Raise its memory limit or push a fix; either is a new revision.' },
  CheckFailed: { kind: 'fault', meaning: 'The candidate keeps breaking a limit on CPU, memory, streams or a query that stable meets.', advice: `${explain} for the values. Push a fix, or change the limit and run \`canarygate retry NAME\`.` },
} as const satisfies ReasonTable;
