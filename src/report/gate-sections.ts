import { shortDigest } from '../api/evidence.ts';
import type { CaseEvidence, GateEvidence } from '../conformance/bundle/schema.ts';
import { titleOf } from '../conformance/bundle/verdicts.ts';
import { facts, table, text, type Block, type Cell, type Column, type Mark } from './document.ts';

/** The six sections of a report that the gate's evidence fills. */

function wide(...titles: string[]): Column[] {
  return titles.map((title) => ({ title, wide: true }));
}

/** Enough of a digest to compare by eye. The JSON format has all of it. */
function short(...digests: (string | undefined)[]): Cell {
  return { code: digests.map((digest) => digest && shortDigest(digest)).join(' ') };
}

function worstMark(views: readonly { outcome: Mark }[] = []): Cell {
  const mark = (['fail', 'unknown', 'warn', 'pass'] as const).find((mark) =>
    views.some(({ outcome }) => outcome === mark),
  );
  return mark ? { mark } : '-';
}

const policies = {
  strict: 'strict: only a modern server passes',
  fallback: 'fallback: a listed legacy version passes, once the server has turned server/discover away',
  recorded: 'as recorded',
};

export function eraPolicy({ era, server, prober, pedantic }: GateEvidence): Block[] {
  return [
    facts({
      Policy: policies[era.policy],
      'Legacy versions': era.legacyVersions.join(', '),
      'Selected era': era.policy === 'recorded' ? undefined : (era.selected ?? 'none'),
      Proof: era.proof,
      Served: era.served.join(', '),
      'No downgrade after': 'error -32020, -32021 or -32022, silence, or a crash',
      Server: server && `${server.name} ${server.version}`,
      Prober: `${prober.name} ${prober.version}${pedantic ? ', pedantic' : ''}`,
    }),
  ];
}

function streamText({ stream }: CaseEvidence): string {
  if (!stream) return '';
  return `${stream.events} in ${stream.durationMs} ms, the first at ${stream.firstEventMs ?? '-'} ms`;
}

export function transcriptMatrix({ cases, standingCases, omittedCases }: GateEvidence): Block[] {
  const skipped = cases.filter(({ outcome }) => outcome === 'skipped');
  const judged = cases.filter(({ outcome }) => outcome !== 'skipped');
  return [
    ...table(
      ['Case', 'Wire', 'SDK', 'Hops', 'Reason', ...wide('Invariant')],
      judged.map((row) => [
        { code: titleOf(row) },
        { mark: row.outcome },
        worstMark(row.sdks),
        worstMark(row.hops),
        row.reason ?? '',
        row.invariant,
      ]),
    ),
    ...table(
      wide('Case', 'Era', 'Expected', 'Ingress', 'Origin', 'Egress', 'Events'),
      judged.map((row) => [
        { code: titleOf(row) },
        row.era,
        row.expected,
        short(row.ingress),
        short(row.origin),
        short(...(row.hops ?? []).map(({ egress }) => egress)),
        streamText(row),
      ]),
    ),
    ...(skipped.length > 0
      ? [text(`Not applicable: ${[...new Set(skipped.map(({ name }) => name))].join(', ')}.`)]
      : []),
    ...(omittedCases ? [text(`Cases that were judged but did not fit in the bundle: ${omittedCases}.`)] : []),
    ...table(
      ['Watched in every answer', 'Outcome', ...wide('Invariant')],
      standingCases.map(({ name, outcome, invariant }) => [{ code: name }, { mark: outcome }, invariant]),
    ),
  ];
}

export function resultCompatibility({ additiveFields, sdkAdditiveFields, contract }: GateEvidence): Block[] {
  const { changes = [], changeCount } = contract ?? {};
  const counts = Object.entries(contract?.counts ?? {}).map(([list, count]) => `${list} ${count}`);
  const compared =
    changeCount === undefined ? 'not compared: no baseline' : `changes from the baseline: ${changeCount}`;
  return [
    facts({
      'Result types': 'complete, input_required; task where the request declares its extension',
      'No resultType': 'complete only once the legacy era is selected',
      'Additive fields': `hops must forward them; SDKs ${sdkAdditiveFields === 'forward' ? 'must too' : 'may ignore them'}`,
      'Additive fields seen': additiveFields.join(', '),
      Contract: contract && `${counts.join(', ')}; ${compared}`,
      'Descriptor digest': contract && { code: contract.descriptorDigest },
    }),
    ...table(
      ['Impact', 'Subject', 'Change'],
      changes.map(({ impact, subject, change, before, after }) => [
        impact,
        subject,
        before === undefined ? change : `${change} from "${before}" to "${after ?? ''}"`,
      ]),
    ),
  ];
}

/** The fields with meaning, or additive ones, that some SDKs keep and others do not. */
function disagreements({ sdks = [] }: CaseEvidence): string[] {
  const touched = sdks.map(({ changes }) =>
    changes.filter(({ weight }) => weight !== 'bookkeeping').map(({ path }) => path),
  );
  const fields = [...new Set(touched.flat())].filter(
    (path) => !touched.every((paths) => paths.includes(path)),
  );
  return fields.length === 0 && new Set(sdks.map(({ outcome }) => outcome)).size > 1
    ? ['the whole answer']
    : fields;
}

export function sdkDifferential({ cases }: GateEvidence): Block[] {
  const rows = cases.flatMap((row) =>
    (row.sdks ?? []).map(({ sdk, outcome, raw, normalized, changes, changeCount }): Cell[] => {
      const listed = changes.map(
        ({ path, change, weight }) => `${path} ${change}${weight === 'bookkeeping' ? '' : ` (${weight})`}`,
      );
      const more = changeCount > changes.length ? [`${changeCount - changes.length} more`] : [];
      return [
        { code: titleOf(row) },
        sdk,
        { mark: outcome },
        short(raw),
        short(normalized),
        [...listed, ...more].join(', '),
      ];
    }),
  );
  if (rows.length === 0) return [text('Not evaluated: no answer went through an SDK.')];
  const disputed = cases.flatMap((row) =>
    disagreements(row).map((field) => text(`In ${titleOf(row)} the SDKs disagree on ${field}.`)),
  );
  return [
    ...table(['Case', 'SDK', 'Outcome', ...wide('Raw', 'Normalized'), 'Differences'], rows),
    ...disputed,
  ];
}

export function proxyEvidence({ hops, cases, era }: GateEvidence): Block[] {
  if (hops.length === 0) return [text('Not evaluated: no hop was given.')];
  const views = cases.flatMap((row) => (row.hops ?? []).map((view) => ({ ...view, row })));
  const notable = views.filter(({ outcome, refusedBy }) => outcome !== 'pass' || refusedBy === 'hop');
  return [
    facts({
      Observed:
        era.policy === 'recorded'
          ? 'each view in the transcripts'
          : 'ingress and egress at each hop, and the origin asked directly',
      Inferred:
        era.policy === 'recorded' ? undefined : 'what a hop sent to the origin, and who refused a request',
    }),
    ...table(
      ['Hop', 'Outcome', 'Cases', 'Software', ...wide('URL')],
      hops.map(({ name, software = '', url = '' }) => {
        const own = views.filter(({ hop }) => hop === name);
        return [name, worstMark(own), String(own.length), software, url];
      }),
    ),
    ...table(
      ['Case', 'Hop', 'Outcome', 'Refused by', ...wide('Ingress', 'Origin', 'Egress')],
      notable.map(({ row, hop, outcome, refusedBy = '', egress }) => [
        { code: titleOf(row) },
        hop,
        { mark: outcome },
        refusedBy,
        ...[row.ingress, row.origin, egress].map((digest) => short(digest)),
      ]),
    ),
  ];
}

export function redactionReport({ redaction }: GateEvidence, evidenceDigest: string): Block[] {
  return [
    facts({
      Policy: redaction.policy,
      Removed: redaction.removed.join(', ') || 'nothing',
      'Redacted evidence': { code: evidenceDigest },
    }),
  ];
}
