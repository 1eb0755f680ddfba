import { setTimeout as sleep } from 'node:timers/promises';
import { read } from '../../lab/components/component.ts';
import { atLeast, median, p99, reported, setting, type Row } from '../benchmark.ts';
import { RouteWatch } from '../reaction/route-watch.ts';
import { onGround, scrapeSeconds, type Ground } from './ground.ts';
import { judged, progress, type Part, type Recorder } from './part.ts';
import { prefillRouteStatus } from './route-status.ts';
import { Fleet, requestsPerSecond, type Rollback } from './scale/fleet.ts';
import { sumOf, usageOf } from './usage.ts';

const fullSize = 1000;
const windowSeconds = 2 * scrapeSeconds;
/** Milliseconds between two commands. Each also starts another attempt, so the short one is a storm. */
const gaps = { steady: 1500, storm: 300 };
const stormShare = 0.3;

interface Stage {
  size: number;
  cores: number;
  queries: number;
  restartSeconds: number;
  peakMiB: number;
}

export const scale: Part = (record) => {
  const largest = setting('RELEASES', fullSize);
  if (largest < 10) throw new Error('RELEASES must be at least 10.');
  const sizes = [...[10, 100].filter((size) => size < largest), largest];
  const flags = process.env.NODE_FLAGS?.split(' ').filter(Boolean) ?? [];
  const controller = flags.length > 0 ? { command: [process.execPath, ...flags, 'dist/cli/main.js'] } : {};
  return onGround({ controller }, async (ground) => {
    const { lab } = ground;
    // Traefik rebuilds all its routes at each change, which would take both cores.
    await lab.traefik.stop('SIGKILL');
    await lab.traefik.start(['--providers.kubernetesgateway.throttleduration=2s']);
    await prefillRouteStatus(lab.api);
    const fleet = new Fleet(ground, await RouteWatch.start(lab.api));
    let before: Stage | undefined;
    try {
      for (const size of sizes) {
        await fleet.growTo(size);
        const stage = await measure(ground, fleet, size, record);
        if (before) record(...growth(before, stage, largest === fullSize));
        before = stage;
      }
    } finally {
      await fleet.stop();
    }
    await lab.controller.stop();
  });
};

async function measure(ground: Ground, fleet: Fleet, size: number, record: Recorder): Promise<Stage> {
  const { controller } = ground.lab;
  const isFull = size === fullSize;
  const named = (...rows: Row[]) =>
    record(...rows.map((row) => ({ ...row, name: `${size} releases, ${row.name}` })));

  progress(`Measuring ${size} releases, ${fleet.attempts} in an attempt`);
  const { cores, queries, apiRequests, userRequests } = await ratesOver(ground, fleet);
  named(
    reported('CPU (cores)', cores),
    reported('Prometheus queries a second', queries),
    reported('API requests a second', apiRequests),
    atLeast(
      "share of the users' requests that were sent and served",
      userRequests / (fleet.attempts * requestsPerSecond),
      0.9,
    ),
    reported('resident MiB', usageOf(controller.pid).residentMiB),
  );

  const peakBefore = usageOf(controller.pid).peakMiB;
  const restartSeconds = await restart(ground, fleet);
  named(judged('from a restart to a rewritten route (s)', restartSeconds, 10, isFull));

  const steady = await rollBack(fleet, fleet.attempts, gaps.steady);
  const [delays, writes] = [steady.map(delayOf), steady.map(({ sentAt, acceptedAt }) => acceptedAt - sentAt)];
  const storm = isFull ? (await rollBack(fleet, stormShare * fleet.attempts, gaps.storm)).map(delayOf) : [];
  const peakMiB = Math.max(peakBefore, usageOf(controller.pid).peakMiB);
  named(
    judged('rollback command to rewritten route, p99 (ms)', p99(delays), 100, isFull),
    reported('rollback command to rewritten route, median (ms)', median(delays)),
    reported('rollback command to rewritten route, slowest (ms)', Math.max(...delays)),
    reported("the command's own write, p99 (ms)", p99(writes)),
    reported("the command's own write, median (ms)", median(writes)),
    ...(isFull
      ? [
          reported('rollback in a storm, median (ms)', median(storm)),
          reported('rollback in a storm, slowest (ms)', Math.max(...storm)),
        ]
      : []),
    judged('peak resident MiB', peakMiB, 300, isFull),
  );
  return { size, cores, queries, restartSeconds, peakMiB };
}

async function ratesOver({ lab }: Ground, fleet: Fleet) {
  const counts = async () => {
    const metrics = await read(`${lab.env.controller}/metrics`);
    return {
      seconds: Date.now() / 1000,
      cores: usageOf(lab.controller.pid).cpuSeconds,
      queries: sumOf(metrics, 'canarygate_prometheus_query_duration_seconds_count'),
      apiRequests: sumOf(metrics, 'canarygate_api_requests_total'),
      userRequests: fleet.total('requests') - fleet.total('failures'),
    };
  };
  const first = await counts();
  await sleep(windowSeconds * 1000);
  const last = await counts();
  const rate = (key: keyof typeof first) => (last[key] - first[key]) / (last.seconds - first.seconds);
  return {
    cores: rate('cores'),
    queries: rate('queries'),
    apiRequests: rate('apiRequests'),
    userRequests: rate('userRequests'),
  };
}

/** A command that came while the controller was down shows when it really acts again. */
async function restart({ lab }: Ground, fleet: Fleet): Promise<number> {
  await lab.controller.stop();
  let startedAt = NaN;
  const { rewrittenAt } = await fleet.rollBack(() => {
    startedAt = Date.now();
    return lab.controller.start();
  });
  await fleet.startAttempt();
  await fleet.untilSampled();
  return (rewrittenAt - startedAt) / 1000;
}

/** An idle release takes the place of each one, so that as many stay in an attempt. */
async function rollBack(fleet: Fleet, count: number, gap: number): Promise<Rollback[]> {
  const rollbacks: Rollback[] = [];
  for (let left = count; left > 0; left--) {
    rollbacks.push(await fleet.rollBack());
    await fleet.startAttempt();
    await sleep(gap);
  }
  progress(`Rollbacks, ms: ${rollbacks.map(delayOf).join(' ')}`);
  return rollbacks;
}

function delayOf({ sentAt, rewrittenAt }: Rollback): number {
  return rewrittenAt - sentAt;
}

function growth(small: Stage, large: Stage, isFull: boolean): Row[] {
  const linear = large.size / small.size;
  const row = (what: string, key: keyof Stage, limit: number) =>
    judged(`growth of ${what} from ${small.size} to ${large.size}`, large[key] / small[key], limit, isFull);
  return [
    row('CPU', 'cores', linear),
    row('the time to restart', 'restartSeconds', linear),
    row('peak memory', 'peakMiB', linear),
    // Clearly below linear, so that noise cannot pass for it.
    row('Prometheus queries', 'queries', 0.9 * linear),
  ];
}
