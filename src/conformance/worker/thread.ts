import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../evidence/text.ts';
import { runGate } from '../gate.ts';
import { glance, type GlanceOptions } from '../glance.ts';
import type { GateOptions } from '../options.ts';
import { pack } from './packed.ts';

/** The inside of a worker thread. Rounds mostly wait, so one thread runs many at once. */

export type Task = { kind: 'gate'; options: GateOptions } | { kind: 'glance'; options: GlanceOptions };
export type Order = { id: number; task: Task } | { id: number; abort: true };
export type Report = { id: number; result: unknown } | { id: number; error: string };

const rounds = new Map<number, AbortController>();

async function run(id: number, { kind, options }: Task): Promise<Report> {
  const round = new AbortController();
  rounds.set(id, round);
  try {
    const { signal } = round;
    return {
      id,
      result: await (kind === 'gate'
        ? runGate({ ...options, signal }).then(pack)
        : glance({ ...options, signal })),
    };
  } catch (error) {
    return { id, error: messageOf(error) };
  } finally {
    rounds.delete(id);
  }
}

parentPort?.on('message', (order: Order) => {
  if ('abort' in order) rounds.get(order.id)?.abort();
  else void run(order.id, order.task).then((report) => parentPort?.postMessage(report));
});
