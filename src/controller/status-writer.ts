import { isDeepStrictEqual } from 'node:util';
import type { Status } from '../api/release-status.ts';
import type { Cache } from '../kube/cache.ts';
import type { Decision } from '../rollout/decide.ts';
import type { ReleaseObject } from './objects.ts';
import type { ParsedRelease } from './snapshot.ts';

/** The milliseconds between two writes that only bring sums up to date. */
const gap = 50;

/**
 * One scrape changes the sums of every attempt, and a rollback would wait at the API server behind all those writes.
 * So they take turns. Nothing is lost meanwhile: each decision counts on from the sums that are stored.
 */
export class SumTurns {
  #freeAt = 0;

  /** Gives the time of the caller's turn, on the monotonic clock. */
  book(): number {
    const at = Math.max(performance.now(), this.#freeAt);
    this.#freeAt = at + gap;
    return at;
  }
}

/** Writes one release's status. */
export class StatusWriter {
  readonly #releases: Pick<Cache<ReleaseObject>, 'set'>;
  readonly #turns: SumTurns;
  #hasWritten = false;
  #turnAt: number | undefined;

  constructor(releases: Pick<Cache<ReleaseObject>, 'set'>, turns: SumTurns) {
    this.#releases = releases;
    this.#turns = turns;
  }

  /** When the sums that were left unwritten have their turn. */
  get dueAt(): number | undefined {
    return this.#turnAt === undefined ? undefined : Date.now() + Math.ceil(this.#turnAt - performance.now());
  }

  /** Resolves with the release as it is now stored. */
  async write(
    stored: ParsedRelease,
    { status, events }: Pick<Decision, 'status' | 'events'>,
    { isRouteWoven }: { isRouteWoven: boolean },
  ): Promise<ParsedRelease> {
    // As the API server keeps it, with no undefined members.
    const json = JSON.parse(JSON.stringify(status)) as Status;
    // A new leader's copy may be older than its predecessor's last decision. A write proves that it is not.
    const needsProof = !this.#hasWritten && (status.attempt !== undefined || isRouteWoven);
    const isSame = !needsProof && isDeepStrictEqual(json, stored.status);
    const canWait = !needsProof && !isSame && events.length === 0 && differsOnlyInSums(stored.status, json);
    this.#turnAt = canWait ? (this.#turnAt ?? this.#turns.book()) : undefined;
    if (isSame || performance.now() < (this.#turnAt ?? 0)) return stored;

    this.#turnAt = undefined;
    const release = await this.#releases.set(stored.release, { '/status': json }, { subresource: 'status' });
    this.#hasWritten = true;
    return { ...stored, release, status };
  }
}

function differsOnlyInSums(stored: Status, next: Status): boolean {
  return next.attempt !== undefined && isDeepStrictEqual(withoutSums(stored), withoutSums(next));
}

/** Also without the words that quote them. */
function withoutSums({ attempt, boundaries, conditions, ...status }: Status): object {
  const unworded = (worded: { message: string }): object => ({ ...worded, message: '' });
  return {
    ...unworded(status),
    conditions: conditions.map(unworded),
    boundaries: { ...boundaries, health: unworded(boundaries.health) },
    attempt: attempt && {
      ...attempt,
      timeline: attempt.timeline?.at(-1)?.weight,
      health: attempt.health && { ...attempt.health, gateway: null, server: null },
    },
  };
}
