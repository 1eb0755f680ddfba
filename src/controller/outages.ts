import type { Cache } from '../kube/cache.ts';
import { ApiError } from '../kube/client.ts';
import { versionOf, type KubeObject } from '../kube/resource.ts';

/** The longest that client-go waits before it watches again. */
export const longestBackOff = 60_000;
const unreachable = ['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'ETIMEDOUT'];
/** One cut can fail two tries: the watch, and the next on a pooled connection that was cut with it. */
const failuresOfAnOutage = 3;

/**
 * After an outage of the API server, each of a gateway's watches comes back at a time of its own. Until the last
 * has, the gateway can serve our newest route with the endpoints of old, and its stamp proves nothing.
 */
export class Outages {
  #lastAt = -Infinity;
  #isRecalling = false;

  /** For each failure of one of our own watches. Behind a load balancer, an outage is only connections cut again and again. */
  note(error: unknown, inARow: number, now: number): void {
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    const isUnreachable = unreachable.includes(code) || inARow >= failuresOfAnOutage;
    if (error instanceof ApiError ? error.status >= 500 : isUnreachable) this.#lastAt = now;
  }

  /**
   * A process that starts in mid-attempt saw no outage, so it assumes one unless the API server's history reaches
   * back to these writes: it has none from before its own start. An earlier outage is no matter, since an attempt's
   * probes pass only once the gateway has seen its new endpoints.
   */
  async recall(written: KubeObject[], witness: Pick<Cache<KubeObject>, 'reachesBackTo'>): Promise<void> {
    if (written.length === 0) return;
    const earliest = written.map(versionOf).reduce((least, version) => (version < least ? version : least));
    this.#isRecalling = true;
    if (!(await witness.reachesBackTo(String(earliest)).catch(() => false))) this.#lastAt = Date.now();
    this.#isRecalling = false;
  }

  get gatewayLagsUntil(): number {
    return this.#isRecalling ? Infinity : this.#lastAt + longestBackOff;
  }
}
