import { setTimeout as sleep } from 'node:timers/promises';
import { timing } from '../../../../src/rollout/timing.ts';
import { read } from '../../../lab/components/component.ts';
import { reported, setting, type Row } from '../../benchmark.ts';
import { fleetName, scrapeSeconds, type Ground, type Name } from '../ground.ts';
import { judged, progress, range } from '../part.ts';
import { prefillRouteStatus } from '../route-status.ts';
import { sumOf, usageOf } from '../usage.ts';
import { tutorial } from './cells.ts';
import { canarygate, ours } from './contender.ts';
import { flaggerAccount, tutorialPace } from './flagger-objects.ts';
import type { Flagger } from './flagger.ts';

const fullSize = 100;
/** Long enough to hold one probe of every idle release. */
const fullSeconds = timing.probeAtRest / 1000;
/** For the last writes and events of the installation. */
const settling = 10_000;

interface Cost {
  requests: number;
  cpu: number;
  memory: number;
}

/** What each controller costs while nothing happens, both in the same minutes. */
export async function atRest(ground: Ground, flagger: Flagger | undefined): Promise<Row[]> {
  const [size, seconds] = [setting('RELEASES', fullSize), setting('REST', fullSeconds)];
  const fleet = (prefix: string) => range(size).map((index) => fleetName(prefix, index));
  const account = { namespace: 'canarygate-system', name: 'canarygate' };
  await Promise.all([account, flaggerAccount].map((each) => countRequestsOf(ground, each)));
  // The chart's default is two replicas.
  const standby = await ground.lab.addController('standby');
  await standby.start();
  await prefillRouteStatus(ground.lab.api);
  progress(`Installing ${size} releases under each controller`);
  await Promise.all([
    canarygate(ground).install(fleet('ours')),
    flagger?.at(tutorial, tutorialPace).install(fleet('theirs')),
  ]);
  await sleep(settling);
  progress(`Resting for ${seconds} s`);
  const [leader, spare, theirs] = await Promise.all([
    costOf(ground, account, ground.lab.controller.pid, seconds),
    costOf(ground, account, standby.pid, seconds),
    flagger && costOf(ground, flaggerAccount, flagger.pid, seconds),
    // Both charts ask to be scraped, and the lab's Prometheus knows only our leader.
    scrape([standby.url, flagger?.url ?? []].flat(), seconds),
  ]);
  // The replicas share an account, so either count of requests is that of both.
  const own = {
    requests: leader.requests,
    cpu: leader.cpu + spare.cpu,
    memory: leader.memory + spare.memory,
  };

  const isFull = size === fullSize && seconds >= fullSeconds;
  const rows = (what: string, key: keyof Cost, limit?: number) => {
    const name = `${size} at rest, ${what}`;
    const [title, share] = [`${name}, share of ${tutorial}`, theirs ? own[key] / theirs[key] : null];
    return [
      reported(`${name}, ${ours}`, own[key]),
      reported(`${name}, ${tutorial}`, theirs?.[key] ?? null),
      limit === undefined ? reported(title, share) : judged(title, share, limit, isFull),
    ];
  };
  return [
    ...rows('API requests a minute', 'requests', 0.1),
    ...rows('CPU (millicores)', 'cpu', 0.5),
    ...rows('resident MiB', 'memory'),
    reported(`${size} at rest, CPU (millicores), the leader alone`, leader.cpu),
    reported(`${size} at rest, resident MiB, the leader alone`, leader.memory),
  ];
}

async function scrape(urls: string[], seconds: number): Promise<void> {
  for (let left = seconds; left >= scrapeSeconds; left -= scrapeSeconds) {
    await Promise.all([sleep(scrapeSeconds * 1000), ...urls.map((url) => read(`${url}/metrics`))]);
  }
}

/** The API server counts requests by FlowSchema, so one for each account counts both alike. */
async function countRequestsOf({ lab }: Ground, serviceAccount: Name): Promise<void> {
  const all = ['*'];
  const rule = {
    subjects: [{ kind: 'ServiceAccount', serviceAccount }],
    resourceRules: [{ verbs: all, apiGroups: all, resources: all, namespaces: all, clusterScope: true }],
    nonResourceRules: [{ verbs: all, nonResourceURLs: all }],
  };
  await lab.api.create('/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas', {
    metadata: { name: serviceAccount.name },
    spec: { matchingPrecedence: 50, priorityLevelConfiguration: { name: 'workload-low' }, rules: [rule] },
  });
}

async function costOf(
  { lab }: Ground,
  account: Name,
  pid: number | undefined,
  seconds: number,
): Promise<Cost> {
  const counts = async () => {
    const metrics = await lab.api.text('/metrics');
    const requests = sumOf(
      metrics,
      'apiserver_flowcontrol_dispatched_requests_total',
      `flow_schema="${account.name}"`,
    );
    return { requests, ...usageOf(pid) };
  };
  const first = await counts();
  await sleep(seconds * 1000);
  const last = await counts();
  return {
    requests: (60 * (last.requests - first.requests)) / seconds,
    cpu: (1000 * (last.cpuSeconds - first.cpuSeconds)) / seconds,
    memory: last.residentMiB,
  };
}
