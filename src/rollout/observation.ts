import type { Command } from '../api/command.ts';
import type { Survey } from '../api/health.ts';
import type { Spec } from '../api/release-spec.ts';
import type { Routing, Status, Template } from '../api/release-status.ts';
import type { Admitted, Artifact, Revision } from '../api/revision.ts';
import type { Verdict } from '../api/verdict.ts';
import type { Interchange } from '../conformance/index.ts';
import type { PodHealth, Reading } from '../health/index.ts';
import type { TrafficPlan } from './traffic.ts';

/** All that `decide` knows: one release, its objects, and the latest results of background work. */
export interface Observation {
  release: { namespace: string; name: string; generation: number; deleting: boolean };
  spec: Spec;
  status: Status;
  /** Undefined if the Deployment is gone, or another release manages it. */
  workload: Workload | undefined;
  /** What makes the release impossible as things stand. */
  obstacle: Verdict | undefined;
  routing: Routing | undefined;
  traffic: {
    /** What the route and the Service say now; undefined if they are missing. */
    applied: TrafficPlan | undefined;
    /** When the gateway was first seen to serve the route as it is now. */
    acknowledgedAt: number | undefined;
    /** After an outage of the API server, the gateway may lack routes and endpoints until then. */
    lagsUntil: number;
    /** The latest times at which this attempt had to write them again. */
    revertedAt: readonly number[];
  };
  /** By pod hash. */
  revisions: Partial<Record<string, RevisionView>>;
  /** Between the attempt's two revisions. */
  interchange: Interchange | undefined;
  survey: { verdict: Verdict; survey?: Survey } | undefined;
  reading: Reading | undefined;
  /** Those that status has answered are among them until their annotations are removed. */
  commands: Delivery[];
  /** Fresh randomness, for an attempt that starts now. */
  random: { id: string; probeKey: string };
}

export type Delivery = { id: string } & (
  { command: Command; problem?: undefined } | { command?: undefined; problem: string }
);

/** The Deployment or, with `spec.backends`, the pods behind the two Services. */
export interface Workload {
  /** The Deployment, or the candidate's Service. */
  name: string;
  uid: string;
  replicas: number;
  template: Template;
  /** False while Kubernetes may roll the Deployment by itself, or if it has done so behind our back. */
  held: boolean;
  /** The one revision that runs, once the Deployment's own rollout has finished. */
  running: Revision | undefined;
  /** Its pods mount a ConfigMap that is no snapshot yet, so a change would reach them untested. */
  mountsLiveConfig: boolean;
}

export interface RevisionView {
  /** Without those that are terminating. */
  pods: Pod[];
  /** Why a pod has not started, as Kubernetes puts it. */
  problem?: string | undefined;
  probe?: Probe | undefined;
  proof?: Proof | undefined;
}

export interface Pod extends PodHealth {
  /** Its containers are ready, whatever the readiness gate says. */
  started: boolean;
  /** Its revision's Service lists it as ready. */
  serving: boolean;
  artifact: Artifact | undefined;
}

/** The latest round of probes. */
export interface Probe {
  at: number;
  conformance: Verdict;
  sdk: Verdict;
  /** Only a candidate is probed through the gateway. */
  proxy: Verdict | undefined;
  comparedWithStable: boolean;
  evidenceDigest: string;
  /** The latest round in which the direct probes passed, unless one has failed since. */
  passed: { at: number; descriptorDigest: string } | undefined;
}

/** An admitted revision's attestation, checked against what runs. */
export interface Proof {
  verdict: Verdict;
  /** When the verdict may change by the passing of time alone. */
  recheckAt?: number | undefined;
  /** What the verdict is about, where that is newer than status. */
  renewal?: Partial<Pick<Admitted, 'attestation' | 'countersignature' | 'descriptorDigest' | 'registry'>>;
}

export function viewOf(seen: Observation, { podHash }: Revision): RevisionView {
  return seen.revisions[podHash] ?? { pods: [] };
}

export function servingPods(seen: Observation, revision: Revision): number {
  return viewOf(seen, revision).pods.filter((pod) => pod.ready && pod.serving).length;
}

/** With `spec.backends` we see only pods, so an empty stable beside a serving candidate may be in mid-replacement. */
export function isScaledToZero(seen: Observation): boolean {
  const { workload, spec, status } = seen;
  const candidate = spec.backends && status.weight > 0 ? status.attempt?.candidate : undefined;
  return workload?.replicas === 0 && !(candidate && servingPods(seen, candidate) > 0);
}
