import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { releaseSchema } from '../api/release.ts';
import { initialStatus } from '../rollout/adoption.ts';
import type { ReleaseObject } from './objects.ts';
import type { ParsedRelease } from './snapshot.ts';

export function parseRelease(release: ReleaseObject): ParsedRelease {
  const { data, error } = releaseSchema.safeParse(release);
  if (error)
    throw new Error(`This version cannot read the release, and leaves it alone: ${z.prettifyError(error)}`);
  const status = data.status ?? initialStatus();
  return { release, spec: reusing(release.spec, data.spec), status: reusing(release.status, status) };
}

/** The cache's own copy if parsing changed nothing, so that a fleet is not held twice. */
function reusing<T>(cached: unknown, parsed: T): T {
  return isDeepStrictEqual(cached, parsed) ? (cached as T) : parsed;
}
