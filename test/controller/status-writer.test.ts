import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Status } from '../../src/api/release-status.ts';
import type { ParsedRelease } from '../../src/controller/snapshot.ts';
import { StatusWriter, SumTurns } from '../../src/controller/status-writer.ts';
import { newLayer } from '../../src/health/layer.ts';
import { attempt, held, rolledBack, shifting } from './fixtures.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const route = { isRouteWoven: true };

function countedThrough(through: number, more: object = {}): Status {
  const gateway = { ...newLayer('traefik', 0), through };
  const health = { gateway, restarts: { stable: 0, candidate: 0 }, breaches: [], watching: false, ...more };
  const status = { ...shifting, message: `Counted through ${through}.`, attempt: { ...attempt, health } };
  return JSON.parse(JSON.stringify(status)) as Status;
}

/** Releases that have each written once, and an API server that records what it is sent. */
async function fleet(size: number) {
  const [set, turns] = [vi.fn(), new SumTurns()];
  const stored = { status: countedThrough(1) } as ParsedRelease;
  const writers = Array.from({ length: size }, () => new StatusWriter({ set }, turns));
  const writeAll = (status: Status) =>
    Promise.all(writers.map((writer) => writer.write(stored, { status, events: [] }, route)));
  await writeAll(stored.status);
  expect(set).toHaveBeenCalledTimes(size);
  set.mockClear();
  return { set, stored, writers, writeAll };
}

test('after its first write, a leader does not write the same status again', async () => {
  const { set, stored, writeAll } = await fleet(2);
  await writeAll(stored.status);
  expect(set).not.toHaveBeenCalled();
});

test('new sums take turns, and until then the stored ones stand', async () => {
  const { set, stored, writers, writeAll } = await fleet(3);
  const status = countedThrough(2);

  const written = await writeAll(status);
  expect(written.map((each) => each.status)).toEqual([status, stored.status, stored.status]);
  expect(writers.map(({ dueAt }) => dueAt)).toEqual([undefined, Date.now() + 50, Date.now() + 100]);

  vi.advanceTimersByTime(50);
  for (const writer of writers.slice(1)) await writer.write(stored, { status, events: [] }, route);
  expect(set).toHaveBeenCalledTimes(2);
  expect(writers.map(({ dueAt }) => dueAt)).toEqual([undefined, undefined, Date.now() + 50]);
});

test.each([
  ['a rollback', rolledBack()],
  ['a hold', held()],
  ['a step', { ...countedThrough(2), weight: 50 }],
  ['the start of a breach', countedThrough(2, { breaches: [{ name: 'CPU', since: 1 }] })],
])('%s waits for no turn', async (_, status) => {
  const { writers, writeAll } = await fleet(3);
  await writeAll(countedThrough(2));
  expect((await writeAll(status)).map((each) => each.status)).toEqual([status, status, status]);
  expect(writers.map(({ dueAt }) => dueAt)).toEqual([undefined, undefined, undefined]);
});
