import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { freePort } from '../../../interop/program.ts';
import { flags } from '../../../lab/components/component.ts';
import { inheritedEnv, launch, run, terminate } from '../../../lab/process.ts';
import type { Ground, Statuses } from '../ground.ts';
import { progress } from '../part.ts';
import type { Contender, Standing } from './contender.ts';
import {
  canary,
  flaggerAccount,
  flaggerApi,
  metricTemplates,
  stepWeight,
  type Pace,
} from './flagger-objects.ts';

export interface FlaggerFiles {
  binary: string;
  crd: string;
}

export interface Flagger {
  pid: number | undefined;
  url: string;
  at(name: string, pace: Pace): Contender;
}

interface CanaryStatus {
  phase?: string;
  failedChecks?: number;
  canaryWeight?: number;
}

const standings: Record<string, Partial<Standing>> = {
  Promoting: { verdict: 'promoted', isOver: false },
  Finalising: { verdict: 'promoted', isOver: false },
  Succeeded: { verdict: 'promoted', isOver: true },
  Failed: { verdict: 'rolled back', isOver: true },
};

export function flaggerFiles(): FlaggerFiles | undefined {
  const { FLAGGER: binary, FLAGGER_CRD: crd } = process.env;
  if (!binary && !crd) return undefined;
  if (!binary || !crd) throw new Error('Set both FLAGGER and FLAGGER_CRD, or neither.');
  for (const file of [binary, crd]) if (!existsSync(file)) throw new Error(`${file} does not exist.`);
  return { binary: resolve(binary), crd: resolve(crd) };
}

/** Runs Flagger, if there is one, with its chart's defaults for as long as `measure` takes. */
export async function withFlagger(
  ground: Ground,
  files: FlaggerFiles | undefined,
  measure: (flagger?: Flagger) => Promise<void>,
): Promise<void> {
  if (!files) return measure();
  const { lab } = ground;
  progress((await run([files.binary, '-version'], { env: inheritedEnv() })).trim());
  await lab.kubectl(['apply', '--server-side', '-f', files.crd]);
  await lab.kubectl(['wait', '--for=condition=Established', '-f', files.crd]);
  await ground.create(...metricTemplates(lab.env.prometheus));
  const settings = {
    kubeconfig: await grantAccess(ground),
    'mesh-provider': 'gatewayapi:v1',
    'metrics-server': lab.env.prometheus,
    'log-level': 'info',
    // It has no flag for the address of its metrics server.
    port: await freePort(),
  };
  const log = join(lab.dir, 'flagger.log');
  const process = await launch([files.binary, ...flags(settings)], inheritedEnv(), log);
  void process.exited.then((code) => ground.abandon(`Flagger exited with ${code}; see ${log}`));
  const statusOf = ground.follow<CanaryStatus>(`/apis/${flaggerApi}/canaries`);
  try {
    await measure({
      pid: process.child.pid,
      url: `http://127.0.0.1:${settings.port}`,
      at: (name, pace) => contender(ground, statusOf, name, pace),
    });
  } finally {
    await terminate(process, 'SIGKILL', 0);
  }
}

function contender(ground: Ground, statusOf: Statuses<CanaryStatus>, name: string, pace: Pace): Contender {
  return {
    name,
    tick: pace.intervalSeconds * 1000,
    // It reads only the candidate's series.
    warmUp: 3000,
    async install(names) {
      await Promise.all(names.map((each) => ground.create(ground.deployment(each), canary(each, pace))));
      await ground.untilAll('Flagger to initialize', names, statusOf, ({ phase }) => phase === 'Initialized');
    },
    standingOf(each) {
      const { phase = '', failedChecks, canaryWeight: weight = 0 } = statusOf(each) ?? {};
      return { weight, isOver: false, ...standings[phase], misses: weight === stepWeight ? failedChecks : 0 };
    },
  };
}

/** An account of its own, so that the API server can count its requests. */
async function grantAccess({ lab }: Ground): Promise<string> {
  const { namespace, name } = flaggerAccount;
  await lab.kubectl(['create', 'serviceaccount', name, '-n', namespace]);
  await lab.kubectl([
    'create',
    'clusterrolebinding',
    name,
    '--clusterrole=cluster-admin',
    `--serviceaccount=${namespace}:${name}`,
  ]);
  const token = (await lab.kubectl(['create', 'token', name, '-n', namespace, '--duration=2h'])).trim();
  const config = JSON.parse(readFileSync(lab.env.kubeconfig, 'utf8')) as { users: { user: object }[] };
  const users = config.users.map((entry) => ({ ...entry, user: { token } }));
  const file = join(dirname(lab.env.kubeconfig), 'flagger.kubeconfig');
  writeFileSync(file, JSON.stringify({ ...config, users }), { mode: 0o600 });
  return file;
}
