import assert from 'node:assert/strict';
import { serviceName } from '../../../../src/controller/routes/weave.ts';
import { isTrial } from '../../../../src/rollout/outcome.ts';
import { causes } from '../../reaction/causes.ts';
import type { RouteWatch } from '../../reaction/route-watch.ts';
import { fleetName, type Ground, type Name } from '../ground.ts';
import { Load } from '../load.ts';
import { progress, range } from '../part.ts';
import { addStranger } from './crowd.ts';

/** An attempt stays at its one step, with its probes and health analysis running. */
const spec = { rollout: { steps: [50], stepDuration: '2h', deadline: '3h' } };
export const requestsPerSecond = 2;
const strangersPerRelease = 10;
const commandCause = causes.find(({ name }) => name === 'command')!;

/** Epoch milliseconds. */
export interface Rollback {
  sentAt: number;
  /** When the API server had answered the command's own write. */
  acceptedAt: number;
  rewrittenAt: number;
}

/** Releases of which a tenth are in an attempt. */
export class Fleet {
  readonly #ground: Ground;
  readonly #routes: RouteWatch;
  readonly #idle: Name[] = [];
  /** Oldest first. */
  readonly #attempts = new Map<Name, Load>();
  #size = 0;
  #pushes = 0;

  constructor(ground: Ground, routes: RouteWatch) {
    this.#ground = ground;
    this.#routes = routes;
  }

  get attempts(): number {
    return this.#attempts.size;
  }

  /** Users' requests so far, to the releases that are now in an attempt. */
  total(count: 'requests' | 'failures'): number {
    return [...this.#attempts.values()].reduce((sum, load) => sum + load.total(count), 0);
  }

  async growTo(size: number): Promise<void> {
    const added = range(size).slice(this.#size);
    progress(`Adding unrelated pods and ConfigMaps, to ${size * strangersPerRelease} of each`);
    const strangers = range(size * strangersPerRelease).slice(this.#size * strangersPerRelease);
    await Promise.all(strangers.map((index) => addStranger(this.#ground, index)));
    progress(`Adopting releases, to ${size}`);
    const names = added.map((index) => fleetName('fleet', index));
    await this.#ground.adopt(names, spec);
    this.#idle.push(...names);
    this.#size = size;
    progress('Starting attempts');
    await Promise.all(range(Math.ceil(size / 10) - this.attempts).map(() => this.startAttempt()));
    await this.untilSampled();
  }

  async startAttempt(): Promise<void> {
    const name = this.#idle.shift()!;
    this.#attempts.set(name, new Load(this.#ground.app(name).target, requestsPerSecond));
    await this.#ground.push(name, { version: `2.${++this.#pushes}.0` });
  }

  /** Until every attempt has traffic on its candidate, and has counted samples of it. */
  untilSampled(): Promise<void> {
    return this.#ground.untilAll(
      'samples of every attempt',
      [...this.#attempts.keys()],
      this.#ground.statusOf,
      ({ phase, weight, attempt }) => phase === 'Progressing' && weight > 0 && attempt?.health?.gateway,
    );
  }

  /** Commands a rollback of the oldest attempt, and gives the time when its route was rewritten. */
  async rollBack(meanwhile?: () => Promise<void>): Promise<Rollback> {
    const ground = this.#ground;
    const [name, load] = [...this.#attempts][0]!;
    const before = ground.statusOf(name)!;
    assert.ok(isTrial(before) && before.weight > 0, `${name.name} has left its attempt: ${before.message}`);
    const candidate = serviceName(name.name, before.attempt.candidate.podHash, 'users');
    const sentAt = await (await commandCause.provoke(ground.app(name), before))();
    const acceptedAt = Date.now();
    await meanwhile?.();
    const rewrittenAt = await ground.until('the route to be rewritten', () =>
      this.#routes.droppedAt(candidate),
    );
    await ground.untilAll(
      'the decision',
      [name],
      ground.statusOf,
      ({ decision }) => decision?.action === 'rollback',
    );
    assert.equal(ground.statusOf(name)?.decision?.reasons[0], commandCause.reason);
    assert.ok(rewrittenAt >= sentAt, `${name.name} was rolled back before its command`);
    this.#attempts.delete(name);
    await load.stop();
    return { sentAt, acceptedAt, rewrittenAt };
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#attempts.values()].map((load) => load.stop()));
  }
}
