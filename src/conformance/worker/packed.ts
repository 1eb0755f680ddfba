import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { CaseEvidence, GateEvidence } from '../bundle/schema.ts';
import type { GateResult } from '../options.ts';

/** A round as it leaves its thread. Most evidence is never read, and would only fill the caller's heap. */
export interface PackedResult extends Omit<GateResult, 'evidence'> {
  packed: Uint8Array;
  /** The cases that were answered with a stream. */
  streamed: Pick<CaseEvidence, 'name' | 'subject' | 'version' | 'stream'>[];
}

export function pack({ evidence, ...result }: GateResult): PackedResult {
  const streamed = evidence.cases.flatMap(({ name, subject, version, stream }) =>
    stream ? { name, subject, version, stream } : [],
  );
  // Copied, as zlib returns a view of a larger buffer.
  return { ...result, packed: new Uint8Array(deflateRawSync(JSON.stringify(evidence))), streamed };
}

export function unpack({ packed }: Pick<PackedResult, 'packed'>): GateEvidence {
  // We packed it ourselves.
  return JSON.parse(inflateRawSync(packed).toString()) as GateEvidence;
}
