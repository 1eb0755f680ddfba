import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../../src/kube/client.ts';
import { WorkQueue, type Handler } from '../../src/kube/queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function started(handle: Handler, concurrency = 2) {
  const [handler, onFailure] = [vi.fn(handle), vi.fn()];
  const queue = new WorkQueue(handler, { concurrency, onFailure });
  queue.start();
  return { queue, onFailure, keys: () => handler.mock.calls.map(([key]) => key) };
}

/** In whole tens: the fake clock counts a turn of the event loop as a millisecond. */
const sinceFirst = (times: number[]) => times.map((time) => 10 * Math.floor((time - times[0]!) / 10));

const takesASecond: Handler = () => new Promise((resolve) => setTimeout(() => resolve(undefined), 1000));

test('merges adds, and runs a key again only after its run has ended', async () => {
  const { queue, keys } = started(takesASecond);
  for (let count = 0; count < 3; count++) queue.add('a');
  await vi.advanceTimersByTimeAsync(500);
  for (let count = 0; count < 3; count++) queue.add('a');
  await vi.advanceTimersByTimeAsync(400);
  expect(keys()).toEqual(['a']);

  await vi.runAllTimersAsync();
  expect(keys()).toEqual(['a', 'a']);
});

test('an urgent key does not wait behind slow ones', async () => {
  const { queue, keys } = started(takesASecond);
  for (const key of ['a', 'b', 'c']) queue.add(key);
  await vi.advanceTimersByTimeAsync(1);
  queue.add('rollback', 'urgent');
  await vi.advanceTimersByTimeAsync(1);
  expect(keys()).toEqual(['a', 'b', 'rollback']);
});

test('a key in the first lane overtakes a backlog that has begun', async () => {
  const { queue, keys } = started(async (key) => {
    if (key === 'a') queue.add('rollback', 'first');
    return undefined;
  });
  for (const key of ['a', 'b', 'c']) queue.add(key, 'urgent');
  await vi.runAllTimersAsync();
  expect(keys()).toEqual(['a', 'rollback', 'b', 'c']);
});

test('retries a failure ever more slowly, until it succeeds', async () => {
  const times: number[] = [];
  const { queue, onFailure } = started(async () => {
    if (times.push(Date.now()) < 4) throw new Error('refused');
    return undefined;
  });
  queue.add('a');
  await vi.runAllTimersAsync();
  expect(sinceFirst(times)).toEqual([0, 10, 30, 70]);
  expect(onFailure).toHaveBeenCalledTimes(3);
});

test('waits as long as a 429 asks', async () => {
  const times: number[] = [];
  const { queue } = started(async () => {
    if (times.push(Date.now()) < 2) throw new ApiError(429, 'too many requests', 2);
    return undefined;
  });
  queue.add('a');
  await vi.runAllTimersAsync();
  expect(sinceFirst(times)).toEqual([0, 2000]);
});

test('comes back when the handler asks, also after longer than a timer can wait', async () => {
  const due = Date.now() + 40 * 86_400_000;
  const { queue, keys } = started(async () => (Date.now() < due ? due : undefined));
  queue.add('a');
  await vi.advanceTimersByTimeAsync(1000);
  expect(keys()).toHaveLength(1);
  await vi.runAllTimersAsync();
  expect(sinceFirst([due, Date.now()])).toEqual([0, 0]);
});

test('stopping lets the running handler finish and leaves no timer', async () => {
  let hasEnded = false;
  const { queue, keys } = started(async (key) => {
    await takesASecond(key, 0);
    hasEnded = true;
    return Date.now() + 5000;
  }, 1);
  queue.add('a');
  queue.add('b');
  await vi.advanceTimersByTimeAsync(1);

  const stopped = queue.stop().then(() => hasEnded);
  await vi.advanceTimersByTimeAsync(1000);

  expect(await stopped).toBe(true);
  expect([keys(), vi.getTimerCount()]).toEqual([['a'], 0]);
});
