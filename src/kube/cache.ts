import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import {
  ApiError,
  fieldManager,
  hasStatus,
  respiteAfter,
  type KubeClient,
  type PatchOptions,
  type Selection,
} from './client.ts';
import { pause } from './pause.ts';
import { keyOf, versionOf, type Draft, type KubeObject, type Resource } from './resource.ts';
import { Store } from './store.ts';

export interface CacheOptions<T> extends Selection {
  /** The values under which `filedUnder` finds an object. */
  index?: (object: T) => (string | undefined)[];
  /** Drops what is never read, to save memory. */
  slim?: (object: T) => T;
  /** What listeners care about. A change that leaves this equal is not announced. */
  essence?: (object: T) => unknown;
  /** A watch is renewed this often, which bounds how long a silently dead one goes unnoticed. */
  watchSeconds?: number;
}

interface CacheEvents {
  synced: [];
  /** `inARow` counts the failures since a watch last worked. */
  failure: [error: unknown, inARow: number];
}

const maxRetryDelay = 5000;
/** A watch that ends sooner, and with no event, has failed. */
const shortestWatch = 500;
/** One that is cut later than this was working: proxies close quiet connections. */
const steadyWatch = 10_000;

/**
 * A live copy of the objects of one kind. Its own writes show at once, and each of them fails
 * if the object changed since it was read, so acting on a stale copy changes nothing.
 */
export class Cache<T extends KubeObject> extends Store<T> {
  readonly events = new EventEmitter<CacheEvents>();
  readonly resource: Resource<T>;
  readonly #client: KubeClient;
  readonly #options: CacheOptions<T>;
  readonly #listeners: ((object: T) => void)[] = [];
  /** For an object in which we manage fields, the position of that entry. */
  readonly #claims = new WeakMap<T, number>();
  /** How far the watch has come; undefined when the objects must be listed again. */
  #position: string | undefined;
  #failures = 0;

  constructor(client: KubeClient, resource: Resource<T>, options: CacheOptions<T> = {}) {
    super(options.index);
    this.#client = client;
    this.resource = resource;
    this.#options = options;
  }

  /** Tells of the object as it was and as it is, so that a listener sees what it no longer refers to. */
  onChange(listener: (object: T) => void): void {
    this.#listeners.push(listener);
  }

  /** Keeps the copy current, through any failure, until `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const isStopped = (): boolean => signal.aborted;
    while (!isStopped()) {
      try {
        await this.#watch(this.#position ?? (await this.#list()), signal);
        this.#failures = 0;
      } catch (error) {
        if (isStopped()) return;
        const delay = Math.min(100 * 2 ** this.#failures++, maxRetryDelay) * (0.5 + Math.random() / 2);
        // The server no longer has the history that we missed, or was restored to before it. A list's 504 is a time-out.
        const isLost = hasStatus(error, 410) || (hasStatus(error, 504) && this.#position !== undefined);
        if (isLost) this.#position = undefined;
        else this.events.emit('failure', error, this.#failures);
        await pause(Math.max(delay, Math.min(respiteAfter(error), maxRetryDelay)), signal);
      }
    }
  }

  /** Whether the API server can still tell each change to this kind since then. A yes can take a second. */
  async reachesBackTo(resourceVersion: string): Promise<boolean> {
    const from = { resourceVersion, seconds: 1, signal: AbortSignal.timeout(maxRetryDelay) };
    for await (const { type } of this.#client.watch(this.resource, this.#options, from))
      return type !== 'ERROR';
    return true;
  }

  async create(draft: Draft): Promise<T> {
    return this.#wrote(await this.#client.create(this.resource, draft));
  }

  /** Applies a merge patch. */
  async patch(
    { metadata }: T,
    patch: { metadata?: object; [member: string]: unknown },
    options?: PatchOptions,
  ): Promise<T> {
    const guarded = { ...patch, metadata: { ...patch.metadata, resourceVersion: metadata.resourceVersion } };
    return this.#wrote(await this.#client.patch(this.resource, metadata, guarded, options));
  }

  /** Sets the members at these JSON pointers whole, where a merge patch would keep what they omit. */
  async set({ metadata }: T, members: Record<string, unknown>, options?: PatchOptions): Promise<T> {
    const guarded = { '/metadata/resourceVersion': metadata.resourceVersion, ...members };
    const operations = Object.entries(guarded).map(([path, value]) => ({ op: 'add', path, value }));
    return this.#wrote(
      await this.#client.patch(this.resource, metadata, operations, { ...options, type: 'json' }),
    );
  }

  /** Gives up the fields that our writes have made ours, so that nobody's server-side apply conflicts with them. */
  async disown({ metadata: { namespace, name } }: T): Promise<void> {
    const object = this.get(namespace, name);
    const claim = object && this.#claims.get(object);
    if (!object || claim === undefined) return;
    const operations = [
      { op: 'add', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion },
      { op: 'remove', path: `/metadata/managedFields/${claim}` },
    ];
    this.#wrote(await this.#client.patch(this.resource, object.metadata, operations, { type: 'json' }));
  }

  async delete(object: T): Promise<void> {
    if (object.metadata.deletionTimestamp) return;
    await this.#client.delete(this.resource, object).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
  }

  async #list(): Promise<string> {
    const listed = new Map<string, T>();
    const older = new Set(this.all());
    let position = '';
    for await (const { items, metadata } of this.#client.pages(this.resource, this.#options)) {
      for (const item of items) listed.set(keyOf(item.metadata), this.#slim(item));
      position = metadata.resourceVersion;
    }
    for (const object of this.all()) {
      const key = keyOf(object.metadata);
      // One of our own writes has overtaken the list.
      if (!older.has(object) && versionOf(object) > BigInt(position)) listed.set(key, object);
      if (!listed.has(key)) this.#remove(object);
    }
    for (const object of listed.values()) this.#replace(object);
    this.#position = position;
    this.events.emit('synced');
    return position;
  }

  async #watch(resourceVersion: string, stop: AbortSignal): Promise<void> {
    const seconds = this.#options.watchSeconds ?? 60;
    const startedAt = performance.now();
    const watch = new AbortController();
    const abort = (): void => {
      watch.abort();
    };
    // The server ends a healthy watch on time; one that outlives that has gone silent.
    const overdue = setTimeout(abort, seconds * 1100 + 1000);
    stop.addEventListener('abort', abort);
    try {
      stop.throwIfAborted();
      const from = { resourceVersion, seconds, signal: watch.signal };
      for await (const { type, object } of this.#client.watch(this.resource, this.#options, from)) {
        if (type === 'ERROR') throw new ApiError(object.code, object.message);
        this.#position = object.metadata.resourceVersion;
        if (type === 'BOOKMARK' || !this.#isNews(object)) continue;
        if (type === 'DELETED') this.#remove(object);
        else this.#replace(this.#slim(object));
      }
      if (this.#position === resourceVersion && performance.now() - startedAt < shortestWatch)
        throw new Error('the watch was closed at once');
    } finally {
      const wasSteady = !watch.signal.aborted && performance.now() - startedAt >= steadyWatch;
      if (wasSteady || this.#position !== resourceVersion) this.#failures = 0;
      clearTimeout(overdue);
      stop.removeEventListener('abort', abort);
    }
  }

  #wrote(written: T): T {
    const object = this.#slim(written);
    // Once the watch has passed this write, it may also have seen the object's deletion.
    const isAheadOfWatch = this.#position === undefined || versionOf(object) > BigInt(this.#position);
    if (isAheadOfWatch && this.#isNews(object)) this.#replace(object);
    return object;
  }

  /** False for an event that one of our own writes has already overtaken. */
  #isNews(object: T): boolean {
    const known = this.get(object.metadata.namespace, object.metadata.name);
    return !known || versionOf(object) >= versionOf(known);
  }

  #replace(object: T): void {
    const before = this.get(object.metadata.namespace, object.metadata.name);
    if (before?.metadata.resourceVersion === object.metadata.resourceVersion) return;
    this.put(object);
    const { essence } = this.#options;
    if (before && essence && isDeepStrictEqual(essence(before), essence(object))) return;
    if (before) this.#announce(before);
    this.#announce(object);
  }

  #remove(object: T): void {
    this.drop(object);
    this.#announce(object);
  }

  #announce(object: T): void {
    for (const listener of this.#listeners) listener(object);
  }

  #slim(object: T): T {
    const { managedFields = [], ...metadata } = object.metadata;
    const whole = { ...object, metadata };
    // V8 gives each object that was spread together a shape of its own. Parsed ones share theirs, at half the size.
    const slimmed = JSON.parse(JSON.stringify(this.#options.slim?.(whole) ?? whole)) as T;
    const ours = managedFields.findIndex(
      ({ manager, subresource }) => manager === fieldManager && !subresource,
    );
    // The API server ignores a write that would leave no entry.
    if (ours >= 0 && managedFields.length > 1) this.#claims.set(slimmed, ours);
    return slimmed;
  }
}
