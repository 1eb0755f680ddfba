import { legacyVersions, modernVersion, protocolSchema, type Protocol } from '../../api/conformance.ts';
import { apiVersion } from '../../api/names.ts';
import { runGate, type Endpoint, type GateResult } from '../../conformance/index.ts';
import { kinds } from '../../controller/objects.ts';
import type { Entrance } from '../../controller/routes/gateway.ts';
import { queryOf, recordOf } from '../../controller/sensors/endpoints.ts';
import { printable } from '../../evidence/text.ts';
import { gitopsSettings } from '../../report/release/gitops.ts';
import { endpointsWith } from '../gate/endpoints.ts';
import type { EndpointFlags } from '../gate/options.ts';
import { entranceTo, findApproaches, type Approach } from './approach.ts';
import type { ClusterFlags, OutputFlags } from './options.ts';
import { printData, remark, toYaml } from './output.ts';
import { withCluster } from './releases.ts';

export interface InitFlags extends ClusterFlags, OutputFlags, EndpointFlags {
  route?: string;
  path?: string;
  url?: string;
  probe: boolean;
}

/** Bounds the requests that a route with many rules causes. */
const mostPathsTried = 4;

export async function initRelease(name: string, flags: InitFlags): Promise<void> {
  const path = flags.path ?? (flags.url && new URL(flags.url).pathname);
  if (!protocolSchema.shape.path.safeParse(path).success) throw new Error('--path takes a path such as /mcp');
  const { approaches, entrance } = await withCluster(flags, async (connection) => {
    const deployment = await connection.client.get(kinds.deployment, {
      namespace: connection.namespace,
      name,
    });
    const approaches = await findApproaches(connection, deployment, { route: flags.route, path });
    return { approaches, entrance: await entranceTo(connection, approaches[0].route) };
  });
  const { approach, result } = flags.probe
    ? await probe(approaches, entrance, flags)
    : { approach: approaches[0] };

  const { namespace, name: route } = approach.route.metadata;
  const release = {
    apiVersion,
    kind: kinds.release.kind,
    metadata: { name, namespace },
    spec: {
      targetRef: { kind: kinds.deployment.kind, name },
      routeRef: { name: route },
      protocol: protocolFor(approach.path, result?.versions),
    },
  };
  if (flags.output === 'json') await printData(release, 'json');
  else {
    const gitops = gitopsSettings({ namespace, name, route, service: approach.passage.backend.name });
    console.log([commented(findingOf(result)), await toYaml(release), '', commented(gitops)].join('\n'));
  }

  const obstacle = result && [result.conformance, result.sdk].find(({ outcome }) => outcome !== 'pass');
  if (!obstacle) return;
  remark(
    `adoption will wait until the server passes (${obstacle.reason}): ${obstacle.message} For details, run canarygate check on ${result.evidence.target}`,
  );
  process.exitCode = 1;
}

/** Tries every version that the gate knows, on each path in turn. No tool is executed. */
async function probe(
  approaches: Approach[],
  entrance: Entrance | undefined,
  flags: InitFlags,
): Promise<{ approach: Approach; result?: GateResult }> {
  const endpointAt = await endpointsWith(flags);
  const alternatives = 'give --url (such as a kubectl port-forward) or --no-probe';
  if (flags.url === undefined && entrance?.origin === undefined)
    throw new Error(`the route has no Gateway with an address that you may read; ${alternatives}`);

  const endpointOf = ({ route, passage: { match, publicPath } }: Approach): Endpoint => {
    const given = endpointAt(
      flags.url ?? `${entrance?.origin ?? ''}${publicPath}${queryOf(match.queryParams)}`,
    );
    const host = given.host ?? entrance?.host ?? route.spec.hostnames?.find((name) => !name.startsWith('*'));
    return { ...given, host, headers: { ...recordOf(match.headers), ...given.headers } };
  };
  const misses: string[] = [];
  for (const approach of approaches.slice(0, mostPathsTried)) {
    const protocol = { policy: 'fallback' as const, legacyVersions: [...legacyVersions] };
    const result = await runGate({ origin: endpointOf(approach), protocol });
    if (result.versions.length > 0) return { approach, result };
    misses.push(`${result.evidence.target} (${result.conformance.reason}: ${result.conformance.message})`);
  }
  throw new Error(
    printable(
      `no MCP server answered at ${misses[0] ?? ''}; check --path and --header, or ${alternatives}`,
      1000,
    ),
  );
}

function protocolFor(path: string, served: string[] = [modernVersion]): Protocol {
  return {
    path,
    policy: served.includes(modernVersion) ? 'strict' : 'fallback',
    legacyVersions: legacyVersions.filter((version) => served.includes(version)),
  };
}

function findingOf(result: GateResult | undefined): string {
  if (!result) return 'The server was not probed, so spec.protocol has the defaults.';
  const found = printable(
    `The server at ${result.evidence.target} serves MCP ${result.versions.join(', ')}.`,
  );
  const hasChoice = result.versions.length > 1;
  return hasChoice ? `${found}\nA new revision must keep them all; remove those that no client uses.` : found;
}

function commented(text: string): string {
  return text
    .split('\n')
    .map((line) => `# ${line}`.trimEnd())
    .join('\n');
}
