import { releaseLabel } from '../api/names.ts';
import { Cache, type CacheOptions } from '../kube/cache.ts';
import type { KubeClient, Selection } from '../kube/client.ts';
import { controllerOf, keyOf, type KubeObject, type Resource } from '../kube/resource.ts';
import {
  kinds,
  type Budget,
  type ConfigMap,
  type ControllerRevision,
  type Deployment,
  type EndpointSlice,
  type PodObject,
  type ReleaseObject,
  type ReplicaSet,
  type Service,
} from './objects.ts';
import { Outages } from './outages.ts';
import { gateways, httpRoutes, type Gateway, type HttpRoute } from './routes/objects.ts';
import { isBehind } from './workloads/backends.ts';
import { referencesOf, slimConfigMap } from './workloads/config-references.ts';
import { slimPod } from './workloads/pods.ts';
import { pinAnnotation } from './workloads/services.ts';

const entry = (kind: string, name: string | undefined): string | undefined => name && `${kind}/${name}`;
const releaseOf = ({ metadata }: KubeObject): string | undefined =>
  entry('release', metadata.labels?.[releaseLabel]);
const deploymentOf = (object: KubeObject | undefined): string | undefined =>
  entry('deployment', object?.metadata.ownerReferences?.find(({ kind }) => kind === 'Deployment')?.name);

/** Which releases a controller looks after. */
export interface Scope extends Pick<Selection, 'namespace' | 'labelSelector'> {
  /** Where Gateways are read, beside `namespace`. With neither, everywhere. */
  gatewayNamespaces?: readonly string[];
}

/** The caches of every kind that a release reads, and which releases a change concerns. */
export class Cluster {
  readonly client: KubeClient;
  readonly releases: Cache<ReleaseObject>;
  readonly deployments: Cache<Deployment>;
  readonly replicaSets: Cache<ReplicaSet>;
  readonly templates: Cache<ControllerRevision>;
  readonly configMaps: Cache<ConfigMap>;
  readonly budgets: Cache<Budget>;
  readonly pods: Cache<PodObject>;
  readonly services: Cache<Service>;
  readonly slices: Cache<EndpointSlice>;
  readonly routes: Cache<HttpRoute>;
  readonly gateways: Pick<Cache<Gateway>, 'get'>;
  readonly caches: Pick<Cache<KubeObject>, 'run' | 'resource' | 'events'>[] = [];
  readonly outages = new Outages();
  readonly #gatewayCaches: Cache<Gateway>[];
  readonly #wake: (key: string) => void;

  constructor(client: KubeClient, wake: (key: string) => void, scope: Scope = {}) {
    this.client = client;
    this.#wake = wake;
    const cache = <T extends KubeObject>(
      resource: Resource<T>,
      options: CacheOptions<T>,
      concerns: (object: T) => (string | undefined)[] | 'everyone',
    ): Cache<T> => {
      const made = new Cache(client, resource, { namespace: scope.namespace, ...options });
      made.onChange((object) => {
        const { namespace } = object.metadata;
        const concerned = concerns(object);
        const releases =
          concerned === 'everyone'
            ? this.releases.all()
            : concerned.flatMap((value) =>
                value === undefined ? [] : this.releases.filedUnder(namespace, value),
              );
        for (const { metadata } of releases) wake(keyOf(metadata));
      });
      made.events.on('failure', (error, inARow) => {
        this.outages.note(error, inARow, Date.now());
      });
      this.caches.push(made);
      return made;
    };

    this.releases = cache(
      kinds.release,
      {
        labelSelector: scope.labelSelector,
        index: (release) => [
          `release/${release.metadata.name}`,
          (release.status?.attempt ?? release.status?.restart) && 'busy',
          release.spec.backends && 'backends',
          ...holdingsOf(release),
          ...claimsOf(release),
        ],
      },
      claimsOf,
    );
    // A release that is gone is filed under nothing, but its memory must be freed.
    this.releases.onChange(({ metadata }) => {
      wake(keyOf(metadata));
    });
    this.deployments = cache(kinds.deployment, { index: configMapsOf }, ({ metadata }) => [
      `deployment/${metadata.name}`,
    ]);
    this.configMaps = cache(
      kinds.configMap,
      { slim: slimConfigMap, index: (configMap) => [releaseOf(configMap)] },
      (configMap) => [releaseOf(configMap), ...this.#usersOf(configMap)],
    );
    this.budgets = cache(
      kinds.budget,
      { index: () => ['all'], slim: ({ metadata, spec }) => ({ metadata, spec }) },
      () => ['busy'],
    );
    const ownersOf = (replicaSet: ReplicaSet): (string | undefined)[] => [
      deploymentOf(replicaSet),
      releaseOf(replicaSet),
    ];
    this.replicaSets = cache(kinds.replicaSet, { index: ownersOf }, ownersOf);
    this.templates = cache(
      kinds.template,
      { labelSelector: releaseLabel, index: (kept) => [releaseOf(kept)] },
      (kept) => [releaseOf(kept)],
    );
    const replicaSetOf = (pod: PodObject): string | undefined => entry('replicaset', controllerOf(pod)?.name);
    this.pods = cache(kinds.pod, { slim: slimPod, index: (pod) => [replicaSetOf(pod), 'all'] }, (pod) => [
      replicaSetOf(pod),
      deploymentOf(this.replicaSets.get(pod.metadata.namespace, controllerOf(pod)?.name ?? '')),
      ...this.#backendsBefore(pod),
    ]);
    this.slices = cache(
      kinds.slice,
      {
        labelSelector: releaseLabel,
        index: ({ metadata }) => [entry('service', metadata.labels?.['kubernetes.io/service-name'])],
      },
      (slice) => [releaseOf(slice)],
    );
    this.routes = cache(httpRoutes, { index: backendsOf }, ({ metadata }) => [`route/${metadata.name}`]);
    this.services = cache(kinds.service, { index: rolesOf }, (service) => this.#concernedBy(service));
    const homes = new Set([scope.namespace ?? [], scope.gatewayNamespaces ?? []].flat());
    this.#gatewayCaches = (homes.size > 0 ? [...homes] : [undefined]).map((namespace) =>
      // The rest of its status changes with each route that anyone adds.
      cache(
        gateways,
        { namespace, essence: ({ spec, status }) => [spec, status?.addresses] },
        () => 'everyone',
      ),
    );
    this.gateways = {
      get: (...address) => this.#gatewayCaches.map((one) => one.get(...address)).find(Boolean),
    };
  }

  /** Once the caches are filled. Gateways change least, so the API server's history of them is the longest. */
  async recallOutages(): Promise<void> {
    const ours = this.services.all().filter(releaseOf);
    const [witness] = this.#gatewayCaches;
    if (witness) await this.outages.recall(ours, witness);
    for (const { metadata, status } of this.releases.all()) if (status?.attempt) this.#wake(keyOf(metadata));
  }

  #usersOf({ metadata: { namespace, name } }: ConfigMap): string[] {
    return this.deployments
      .filedUnder(namespace, `configmap/${name}`)
      .map(({ metadata }) => `deployment/${metadata.name}`);
  }

  #backendsBefore(pod: PodObject): string[] {
    const { namespace } = pod.metadata;
    return this.releases
      .filedUnder(namespace, 'backends')
      .flatMap(({ spec }) => Object.values(spec.backends ?? {}))
      .filter((name) => isBehind(this.services.get(namespace, name), pod))
      .map((name) => `service/${name}`);
  }

  #concernedBy(service: Service): (string | undefined)[] | 'everyone' {
    const ours = releaseOf(service);
    if (ours) return [ours];
    if (service.spec.publishNotReadyAddresses) return 'everyone';
    const { namespace, name } = service.metadata;
    const routes = this.routes.filedUnder(namespace, `service/${name}`);
    return [`service/${name}`, ...routes.map(({ metadata }) => `route/${metadata.name}`)];
  }
}

function claimsOf({ spec }: ReleaseObject): (string | undefined)[] {
  return [
    entry('deployment', spec.targetRef?.name),
    ...Object.values(spec.backends ?? {}).map((name) => `service/${name}`),
    `route/${spec.routeRef.name}`,
  ];
}

function configMapsOf({ spec }: Deployment): string[] {
  return referencesOf(spec.template.spec).map(({ name }) => `configmap/${name}`);
}

/** Its pods and its Service must wake a release also when no ReplicaSet or route leads to them any more. */
function holdingsOf({ status }: ReleaseObject): (string | undefined)[] {
  const revisions = [status?.stable, status?.attempt?.candidate, status?.attempt?.previous];
  return [
    entry('service', status?.routing?.service),
    ...revisions.map((revision) => entry('replicaset', revision?.home)),
  ];
}

function backendsOf({ spec }: HttpRoute): string[] {
  return spec.rules.flatMap(({ backendRefs = [] }) => backendRefs.map(({ name }) => `service/${name}`));
}

function rolesOf(service: Service): (string | undefined)[] {
  const publishing = service.spec.publishNotReadyAddresses ? 'publishes-unready' : undefined;
  return [
    releaseOf(service) ?? publishing,
    entry('pinned-by', service.metadata.annotations?.[pinAnnotation]),
  ];
}
