import { reasons } from '../../api/reasons/index.ts';
import type { Spec } from '../../api/release-spec.ts';
import { unknown } from '../../api/verdict.ts';
import type { Contract, Endpoint, GateOptions, PackedResult } from '../../conformance/index.ts';
import type { StreamTiming } from '../../health/index.ts';
import type { ProbeOrder } from '../../rollout/desired.ts';
import type { Probe } from '../../rollout/observation.ts';
import { probeSettingsDigest } from '../../rollout/history.ts';
import { standInOf } from '../../rollout/cutover.ts';
import { isTrial } from '../../rollout/outcome.ts';
import { timing } from '../../rollout/timing.ts';
import type { Snapshot } from '../snapshot.ts';
import type { CallLog } from './call-log.ts';
import { hopEndpoints, podEndpoint } from './endpoints.ts';
import { renew } from './idle.ts';
import type { Prober } from './prober.ts';
import { backOff, type Job } from './sensor.ts';
import { turnFor } from './turns.ts';

export interface ProbeResult extends Probe, Pick<PackedResult, 'packed'> {
  streams: StreamTiming[];
  /** From the round that `passed` is about. */
  contract: Contract | undefined;
  /** Of the pod that was probed. */
  url: string;
}

export interface ProbeContext {
  /** Stable's contract, once that is known. */
  baseline: Contract | undefined;
  /** Whether the gateway serves this attempt's probe rules; until then a probe would land on stable. */
  isRouted: boolean;
  calls: CallLog;
  prober: Prober;
  /** How many releases are in an attempt. */
  attempts: number;
}

/** All attempts together repeat at most this many passed rounds a second, so that first rounds never starve. */
const repeatsPerSecond = 4;

/** A spec is never changed, only replaced, and each reconcile asks several times. */
const settingsDigests = new WeakMap<Spec, string>();

export function probeSubject(podHash: string, { spec }: Snapshot): string {
  const settings = settingsDigests.get(spec) ?? probeSettingsDigest(spec);
  settingsDigests.set(spec, settings);
  return `${podHash} ${settings}`;
}

export function probeJob(
  snapshot: Snapshot,
  order: ProbeOrder,
  context: ProbeContext,
): Job<ProbeResult | null> {
  const { podHash } = order.revision;
  const origin = originOf(snapshot, podHash);
  const { attempt, stable } = snapshot.status;
  const round = (signal: AbortSignal, pod: Endpoint): Promise<PackedResult> =>
    order.against
      ? probeCandidate(snapshot, order, context, { origin: pod, signal })
      : confirmed(() => context.prober.runGate(snapshot, { ...settingsOf(snapshot), origin: pod, signal }));

  return {
    subject: probeSubject(podHash, snapshot),
    trigger: JSON.stringify([
      origin,
      attempt?.id,
      order.against && [context.isRouted, context.baseline !== undefined],
    ]),
    isUrgent: attempt !== undefined,
    turn: (latest) => origin && turnFor(snapshot.status, !latest),
    async run(latest, signal) {
      if (!origin) return latest ?? null;
      const isIdle = stable && !attempt;
      const renewed = isIdle && latest && (await renew(latest, { snapshot, origin, signal }, context.prober));
      if (renewed) return renewed;
      const [at, comparedWithStable] = [Date.now(), context.baseline !== undefined];
      return conclude(await round(signal, origin), latest, { at, url: origin.url, comparedWithStable });
    },
    pause(result, runs) {
      const verdicts = [result?.conformance, result?.sdk, result?.proxy];
      const isWaiting = verdicts.some((verdict) => verdict && reasons[verdict.reason].kind === 'waiting');
      if (isWaiting) return backOff(timing.probeUntilListening, order.every, runs);
      const hasPassed = result && verdicts.every((verdict) => !verdict || verdict.outcome === 'pass');
      const fairShare = Math.min((2000 * context.attempts) / repeatsPerSecond, timing.candidateFreshness / 2);
      const { status } = snapshot;
      const countsCalls = order.isNew && isTrial(status) && standInOf(status) === 'declaredCalls';
      return hasPassed && !countsCalls ? Math.max(order.every, fairShare) : order.every;
    },
  };
}

export function originOf(snapshot: Snapshot, podHash: string): Endpoint | undefined {
  const pods = snapshot.revisions.get(podHash)?.pods ?? [];
  const authority = (pods.find((pod) => pod.ready) ?? pods.find((pod) => pod.started))?.authority;
  return authority === undefined ? undefined : podEndpoint(snapshot, authority);
}

/** Stable is never judged by declared calls, which can fail for what a candidate did. */
function settingsOf({ spec }: Snapshot): Pick<GateOptions, 'protocol' | 'conformance'> {
  return { protocol: spec.protocol, conformance: { ...spec.conformance, calls: [] } };
}

async function probeCandidate(
  snapshot: Snapshot,
  { revision, against, isNew }: ProbeOrder,
  { baseline, isRouted, calls, prober }: ProbeContext,
  { origin, signal }: Pick<GateOptions, 'origin' | 'signal'>,
): Promise<PackedResult> {
  const { attempt } = snapshot.status;
  const hopsTo = (podHash: string): Endpoint[] =>
    attempt && isRouted ? hopEndpoints(snapshot, attempt, podHash) : [];
  const trial = isNew && { baseline, conformance: snapshot.spec.conformance };
  const tools = trial ? trial.conformance.calls.map(({ tool }) => tool) : [];
  const options = { ...settingsOf(snapshot), ...trial, origin, via: hopsTo(revision.podHash), signal };
  const result = await confirmed(() => calls.record(tools, () => prober.runGate(snapshot, options)));

  const stable = against && originOf(snapshot, against.podHash);
  if (result.proxy?.outcome !== 'fail' || !against || !stable) return result;
  const control = await prober.runGate(snapshot, {
    ...settingsOf(snapshot),
    origin: stable,
    via: hopsTo(against.podHash),
    signal,
  });
  if (control.proxy?.reason !== result.proxy.reason) return result;
  return {
    ...result,
    proxy: unknown('HopFaultShared', `Stable has the same fault, so mend the hop: ${result.proxy.message}`),
  };
}

/** A pod that is stopped in mid-round can look broken, so a failure counts only if the next round fails too. */
async function confirmed(run: () => Promise<PackedResult>): Promise<PackedResult> {
  const result = await run();
  return hasFailed(result) || result.proxy?.outcome === 'fail' ? run() : result;
}

function hasFailed({ conformance, sdk }: PackedResult): boolean {
  return conformance.outcome === 'fail' || sdk.outcome === 'fail';
}

function conclude(
  result: PackedResult,
  latest: ProbeResult | null | undefined,
  round: Pick<ProbeResult, 'at' | 'url' | 'comparedWithStable'>,
): ProbeResult {
  const { conformance, sdk, proxy, packed, evidenceDigest, descriptorDigest } = result;
  const hasPassed =
    conformance.outcome === 'pass' && sdk.outcome === 'pass' && descriptorDigest !== undefined;
  // Only a failure withdraws an earlier pass.
  const earlier = hasFailed(result) ? undefined : latest?.passed;
  return {
    conformance,
    sdk,
    proxy,
    packed,
    streams: streamsOf(result),
    evidenceDigest,
    passed: hasPassed ? { at: round.at, descriptorDigest } : earlier,
    contract: hasPassed ? result.contract : (latest?.contract ?? result.contract),
    ...round,
  };
}

function streamsOf({ streamed }: PackedResult): StreamTiming[] {
  return streamed.flatMap(({ name, subject, version, stream }) =>
    stream
      ? { ...stream, probe: [name, subject, version].join(), isDeclaredCall: name === 'golden-declared-call' }
      : [],
  );
}
