import type { z } from 'zod';
import { conformanceSchema, type Conformance } from '../api/conformance.ts';
import { additiveFieldsOf } from './bundle/additive.ts';
import { audit } from './bundle/audit.ts';
import { caseEvidence } from './bundle/case-evidence.ts';
import { Censor } from './bundle/censor.ts';
import { evidenceFormat, type CaseEvidence, type Verdicts } from './bundle/schema.ts';
import { seal, type Bundle } from './bundle/seal.ts';
import { judgeStandingCases } from './bundle/standing.ts';
import { verdictAt, type GateBoundary } from './bundle/verdicts.ts';
import { outcomeOf } from './finding.ts';
import { prober } from './prober.ts';
import { observeTranscript } from './transcript/observe.ts';
import type { Recording } from './transcript/read.ts';
import { credentialsIn } from './wire/endpoint.ts';

export type ReplayOptions = Pick<
  z.input<typeof conformanceSchema>,
  'pedantic' | 'sdkAdditiveFields' | 'redactKeys'
>;

type Recorded<Kind> = Extract<Recording, { kind: Kind }>;

function auditRow(
  { source, evidence, written, evidenceDigest }: Recorded<'bundle'>,
  censor: Censor,
): CaseEvidence {
  const findings = audit(evidence, written, evidenceDigest).map((finding) => censor.finding(finding));
  return {
    name: 'evidence-intact',
    subject: censor.text(source),
    era: evidence.era.selected ?? 'modern',
    invariant: 'A bundle matches its digests, and its verdicts follow from its cases.',
    expected: 'the same digests and verdicts again',
    outcome: outcomeOf(findings),
    reason: findings[0]?.reason,
    findings,
  };
}

function verdictsOf(cases: readonly CaseEvidence[], bundles: readonly Recorded<'bundle'>[]): Verdicts {
  function at(boundary: GateBoundary, evaluated: boolean): Verdicts['sdk'] {
    // A bundle may have left out the case that decided it, so its own verdict counts too.
    const recorded = bundles.flatMap(({ evidence }) => evidence.verdicts[boundary] ?? []);
    const all = [...(evaluated ? [verdictAt(boundary, cases)] : []), ...recorded];
    return (
      all.find(({ outcome }) => outcome === 'fail') ??
      all.find(({ outcome }) => outcome === 'unknown') ??
      all[0]
    );
  }
  return {
    conformance: at('conformance', true) ?? verdictAt('conformance', []),
    sdk: at(
      'sdk',
      cases.some(({ sdks }) => sdks),
    ),
    proxy: at(
      'proxy',
      cases.some(({ hops }) => hops),
    ),
  };
}

/** Judges transcripts and evidence bundles offline. One intact bundle comes back as it is, with its digest. */
export function replay(recordings: readonly Recording[], options: ReplayOptions = {}): Bundle {
  const { pedantic, sdkAdditiveFields, redactKeys: keys }: Conformance = conformanceSchema.parse(options);
  const decision = recordings.find(({ kind }) => kind === 'decision');
  if (decision)
    throw new Error(`${decision.source}: judge a CanaryEvidence with the command canarygate replay`);
  const bundles = recordings.filter((recording) => recording.kind === 'bundle');
  const transcripts = recordings.flatMap((recording) =>
    recording.kind === 'transcript' ? [recording.transcript] : [],
  );
  const secrets = transcripts
    .flatMap((transcript) => [transcript, ...transcript.hops])
    .flatMap(({ headers, responseHeaders }) =>
      [headers, responseHeaders].flatMap((fields) => credentialsIn(fields ?? {})),
    );
  const censor = new Censor({ keys, secrets, realTraffic: true });

  const audits = bundles.map((bundle) => auditRow(bundle, censor));
  const [only] = bundles;
  if (only && recordings.length === 1 && audits[0]?.outcome === 'pass') {
    return { evidence: only.evidence, evidenceDigest: only.evidenceDigest };
  }

  const observed = transcripts.map((transcript) => observeTranscript(transcript, sdkAdditiveFields));
  const cases = [
    ...audits,
    ...bundles.flatMap(({ evidence }) => evidence.cases),
    ...observed.map((seen) => caseEvidence(seen, censor, pedantic)),
  ];
  const hops = new Set(cases.flatMap((row) => row.hops ?? []).map(({ hop }) => hop));
  return seal(
    {
      format: evidenceFormat,
      prober,
      target: censor.text([...new Set(recordings.map(({ source }) => source))].join(', ')),
      era: { policy: 'recorded', legacyVersions: [], served: [], proof: 'each transcript names its era' },
      pedantic,
      sdkAdditiveFields,
      verdicts: verdictsOf(cases, bundles),
      cases,
      standingCases: judgeStandingCases(cases),
      additiveFields: additiveFieldsOf(observed, censor),
      hops: [...hops].map((name) => ({ name })),
      redaction: censor.report,
    },
    Infinity,
  );
}
