import {
  accessFrom,
  interchangeOf,
  readStamp,
  type Access,
  type Endpoint,
  type GateOptions,
  type PackedResult,
  type GateRunner,
  type GlanceOptions,
  type Interchange,
  type SdkAdapter,
} from '../../conformance/index.ts';
import { stampHeader } from '../../api/names.ts';
import { messageOf, printable } from '../../evidence/text.ts';
import { hasStatus, type KubeClient } from '../../kube/client.ts';
import { isAllowed } from '../allowed-urls.ts';
import { signingKeySecret } from '../attestation/own-keys.ts';
import { kinds } from '../objects.ts';
import type { ParsedRelease, Snapshot } from '../snapshot.ts';
import { originOf } from './probes.ts';

export interface ProbeKit {
  client: Pick<KubeClient, 'get'>;
  runner: GateRunner;
  sdkAdapters: readonly SdkAdapter[];
  allowedUrls: readonly string[];
}

/** A rotated Secret is in use after this long. */
const rereadAfter = 10_000;

/** Everything that one release sends to a server, with the credentials that its namespace granted. */
export class Prober {
  readonly #kit: ProbeKit;
  #kept: { secret: string; until: number; access: Promise<Access> } | undefined;

  constructor(kit: ProbeKit) {
    this.#kit = kit;
  }

  async runGate(release: Snapshot, { origin, via = [], ...options }: GateOptions): Promise<PackedResult> {
    const { runner, sdkAdapters } = this.#kit;
    const access = await this.#access(release);
    const stableHash = options.baseline && release.status.stable?.podHash;
    const stable = stableHash === undefined ? undefined : originOf(release, stableHash);
    return runner.run({
      ...options,
      origin: opened(origin, access),
      via: via.map((hop) => opened(hop, access)),
      stable: stable && opened(stable, access),
      credential: access.credential,
      sdkAdapters,
    });
  }

  async glance(release: ParsedRelease, { origin, ...options }: GlanceOptions): Promise<string | undefined> {
    const access = await this.#access(release);
    return this.#kit.runner.glance({
      ...options,
      origin: opened(origin, access),
      credential: access.credential,
    });
  }

  async readStamp(
    release: ParsedRelease,
    gateway: Endpoint,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const access = await this.#access(release);
    return readStamp(opened(gateway, access), stampHeader, { credential: access.credential, signal });
  }

  async interchange(
    release: ParsedRelease,
    [first, second]: readonly [Endpoint, Endpoint],
    signal: AbortSignal,
  ): Promise<Interchange> {
    const access = await this.#access(release);
    const pods = [opened(first, access), opened(second, access)] as const;
    return interchangeOf(pods, release.spec.protocol.legacyVersions, {
      credential: access.credential,
      signal,
    });
  }

  #access({ release: { metadata }, spec }: ParsedRelease): Access | Promise<Access> {
    const secret = spec.conformance.credentialsSecret;
    if (secret === undefined) return { headers: {} };
    if (this.#kept?.secret !== secret || Date.now() >= this.#kept.until) {
      const access = this.#read(metadata.namespace, secret).catch((error: unknown): Access => {
        const hint = hasStatus(error, 403) ? ' Grant the controller get on it with a Role.' : '';
        const cause = `Secret ${secret} cannot be used: ${printable(messageOf(error))}.${hint}`;
        return { headers: {}, credential: { kind: 'unavailable', cause } };
      });
      this.#kept = { secret, until: Date.now() + rereadAfter, access };
    }
    return this.#kept.access;
  }

  async #read(namespace: string, name: string): Promise<Access> {
    if (name === signingKeySecret) throw new Error("that name is kept for the controller's signing key");
    const { data = {} } = await this.#kit.client.get(kinds.secret, { namespace, name });
    const decoded = Object.entries(data).map(
      ([key, value]) => [key, Buffer.from(value, 'base64').toString()] as const,
    );
    const access = accessFrom(Object.fromEntries(decoded));
    if (
      access.credential?.kind === 'oauth' &&
      !isAllowed(access.credential.tokenUrl, this.#kit.allowedUrls)
    ) {
      throw new Error("its token-url is not under an --allow-url of the controller's");
    }
    return access;
  }
}

/** The endpoint's own headers come last, as they select the route's rule. */
function opened(endpoint: Endpoint, { headers, tls }: Access): Endpoint {
  return { ...endpoint, headers: { ...headers, ...endpoint.headers }, tls };
}
