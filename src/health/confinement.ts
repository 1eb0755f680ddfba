import { hash } from 'node:crypto';
import { QueryError } from './prometheus.ts';

/** Enough for 1,000 attempts at once, each with ten checks on both revisions. */
const maxRemembered = 20_000;
const wayOut =
  "The controller's --unconfined-checks (chart value prometheus.unconfinedChecks) lifts this rule for all releases.";

/** Keeps a tenant's PromQL, which runs with the controller's credentials, to the tenant's own series. */
export class Confinement {
  /** By digest, since a query that lists its pods can be long. */
  readonly #objections = new Map<string, Promise<string | undefined>>();

  /** Rejects with a `QueryError` unless the query reads that namespace alone. */
  async admit(name: string, query: string, namespace: string): Promise<void> {
    const key = hash('sha256', `${namespace} ${query}`, 'base64');
    if (this.#objections.size > maxRemembered) this.#objections.clear();
    // A controller whose releases have no checks never loads the parser.
    const pending =
      this.#objections.get(key) ??
      import('./selectors.ts').then(({ reachBeyond }) => reachBeyond(namespace, query));
    this.#objections.set(key, pending);
    const objection = await pending;
    if (objection) throw new QueryError('QueryRejected', `The query of ${name} ${objection} ${wayOut}`);
  }
}
