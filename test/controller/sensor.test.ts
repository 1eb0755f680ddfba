import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Sensor } from '../../src/controller/sensors/sensor.ts';
import type { Turn } from '../../src/controller/sensors/turns.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function sensing() {
  const listener = { onResult: vi.fn(), onError: vi.fn() };
  return { sensor: new Sensor<string>(listener), listener };
}

test('an urgent job does not wait for a run that is stuck in a queue', async () => {
  const { sensor } = sensing();
  const job = { subject: 'stable', pause: () => undefined };
  sensor.assign({ ...job, run: () => new Promise(() => undefined) });
  await vi.advanceTimersByTimeAsync(1);
  sensor.assign({ ...job, trigger: 'attempt', isUrgent: true, run: async () => 'probed' });
  await vi.advanceTimersByTimeAsync(1);
  expect(sensor.latest('stable')).toBe('probed');
});

test('a run leaves its queue once its job needs no turn', async () => {
  const { sensor } = sensing();
  const job = { subject: 'stable', run: async () => 'probed', pause: () => undefined };
  const never: Turn = () => new Promise(() => undefined);
  sensor.assign({ ...job, turn: () => never });
  await vi.advanceTimersByTimeAsync(1);
  expect(sensor.latest('stable')).toBeUndefined();
  sensor.assign({ ...job, turn: () => undefined });
  await vi.advanceTimersByTimeAsync(1);
  expect(sensor.latest('stable')).toBe('probed');
});

test('a new result is told at once, and the same one only now and then', async () => {
  const { sensor, listener } = sensing();
  let result = 'quiet';
  sensor.assign({ subject: 'health', run: async () => result, pause: () => 500 });
  await vi.advanceTimersByTimeAsync(3400);
  expect(listener.onResult).toHaveBeenCalledTimes(2);
  result = 'errors';
  await vi.advanceTimersByTimeAsync(500);
  expect(listener.onResult).toHaveBeenCalledTimes(3);
});

test('a run that waited for its turn measures what is there by then', async () => {
  const { sensor } = sensing();
  let admit = () => undefined as unknown;
  const turn: Turn = (round) => new Promise((resolve) => (admit = () => resolve(round())));
  const job = (pod: string) => ({
    subject: 'stable',
    trigger: pod,
    turn: () => turn,
    run: async () => pod,
    pause: () => undefined,
  });
  sensor.assign(job('old pod'));
  await vi.advanceTimersByTimeAsync(1);
  sensor.assign(job('new pod'));
  admit();
  await vi.advanceTimersByTimeAsync(1);
  expect(sensor.latest('stable')).toBe('new pod');
});
