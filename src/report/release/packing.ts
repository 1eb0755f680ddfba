import type { Evidence } from '../../api/evidence.ts';
import { isObject, parseJson, type JsonObject } from '../../evidence/json.ts';
import { toJsonEscapes } from '../../evidence/text.ts';

type Reports = Evidence['spec']['reports'];

/**
 * What would come back changed, and so break the digest: the API server replaces half a surrogate pair, and
 * kubectl's YAML folds or refuses these characters and writes the key `<<` as a merge.
 */
const fragileCharacters = /[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g;
const fragileJson = /\\ud[89a-f]|"<<":/;

/** The report itself, or, if it would not survive storage, its JSON as text that does. */
export function packReport(report: JsonObject): JsonObject {
  const json = JSON.stringify(report);
  const packed = json.replace(fragileCharacters, toJsonEscapes);
  return packed === json && !fragileJson.test(json) ? report : { packed };
}

export function unpackReports(reports: Reports): Reports {
  return Object.fromEntries(Object.entries(reports).map(([role, stored]) => [role, unpack(stored)]));
}

/** Anything else stays as it is, for its digest to judge. */
function unpack(stored: JsonObject): JsonObject {
  const { packed, ...rest } = stored;
  const report = typeof packed === 'string' && Object.keys(rest).length === 0 ? parseJson(packed) : undefined;
  return isObject(report) ? report : stored;
}
