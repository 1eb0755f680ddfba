import { boundaries } from '../api/verdict.ts';
import type { GateEvidence } from '../conformance/index.ts';
import { toPrintableJson } from '../evidence/text.ts';
import { facts, table, text, type Block, type Cell, type Document } from './document.ts';
import { findingBlocks } from './findings.ts';
import type { Format } from './format.ts';
import { toHtml } from './formats/html.ts';
import { toJunit } from './formats/junit.ts';
import { toMarkdown } from './formats/markdown.ts';
import { toText } from './formats/text.ts';
import * as gate from './gate-sections.ts';
import { conclusionOf, firstObstacle, judgedIn, type Subject } from './subject.ts';

export type { Format };

const needsCluster = [text('Not evaluated: it needs a release in a cluster.')];

function decision(subject: Subject): Block[] {
  const { evidence, evidenceDigest, release } = subject;
  const rows = boundaries.map((boundary): Cell[] => {
    const verdict = judgedIn(subject)[boundary];
    return [
      boundary,
      { mark: verdict?.outcome ?? 'skipped' },
      verdict?.reason ?? '',
      verdict?.message ?? 'not evaluated',
    ];
  });
  // Promotion needs all five boundaries and a rollback needs a verified target, so the gate alone decides neither.
  const alone = facts({
    Action: 'not evaluated: it needs all five boundaries',
    Evidence: evidenceDigest && { code: evidenceDigest },
  });
  return [
    ...findingBlocks(evidence?.cases ?? []),
    ...table(['Boundary', 'Outcome', 'Reason', 'Detail'], rows),
    ...(release?.decision ?? [alone]),
  ];
}

function documentOf(subject: Subject): Document {
  const { evidence, evidenceDigest = '', release } = subject;
  const probed = (fill: (evidence: GateEvidence, digest: string) => Block[]): Block[] =>
    evidence ? fill(evidence, evidenceDigest) : [text(release?.withoutProbes ?? '')];
  return {
    title: release?.title ?? `MCP release gate: ${evidence?.target ?? ''}`,
    mark: firstObstacle(subject)?.outcome ?? 'pass',
    sections: [
      { title: 'Era Policy', blocks: probed(gate.eraPolicy) },
      { title: 'Transcript Matrix', blocks: probed(gate.transcriptMatrix) },
      { title: 'Result Compatibility', blocks: probed(gate.resultCompatibility) },
      { title: 'SDK Differential', blocks: probed(gate.sdkDifferential) },
      { title: 'Proxy Evidence', blocks: probed(gate.proxyEvidence) },
      { title: 'Redaction Report', blocks: probed(gate.redactionReport) },
      { title: 'Health Window', blocks: release?.health ?? needsCluster },
      { title: 'Rollback Proof', blocks: release?.rollback ?? needsCluster },
      { title: 'Decision', blocks: decision(subject) },
    ],
    conclusion: conclusionOf(subject),
  };
}

/** The bundle itself, which `replay` reads back, and what follows from it. */
function toJson(subject: Subject): string {
  const { evidence, evidenceDigest } = subject;
  const obstacle = firstObstacle(subject);
  const report = {
    evidence,
    evidenceDigest,
    release: subject.release?.data,
    outcome: obstacle?.outcome ?? 'pass',
    notEvaluated: boundaries.filter((boundary) => !judgedIn(subject)[boundary]),
    firstFailingBoundary: obstacle?.outcome === 'fail' ? obstacle.boundary : null,
    conclusion: conclusionOf(subject),
  };
  return `${toPrintableJson(report, 2)}\n`;
}

const renderers: Record<Format, (subject: Subject, colour: boolean) => string> = {
  text: (subject, colour) => toText(documentOf(subject), colour),
  json: toJson,
  junit: (subject) => toJunit(subject, subject.release && toText(documentOf(subject))),
  markdown: (subject) => toMarkdown(documentOf(subject)),
  html: (subject) => toHtml(documentOf(subject)),
};

export function renderReport(subject: Subject, format: Format, { colour = false } = {}): string {
  return renderers[format](subject, colour);
}
