import { expect, test } from 'vitest';
import { useLab } from '../e2e/suite.ts';
import { leads } from '../install/replicas.ts';

const { lab } = useLab();

test('a standby leads within 2 s of a SIGTERM, and within 5 s of its own restart after a SIGKILL', async () => {
  const standby = await lab().addController('standby');
  await leads({ url: lab().env.controller });
  await standby.start();

  const [, took] = await Promise.all([lab().controller.stop('SIGTERM'), leads(standby)]);
  expect(took).toBeLessThan(2000);

  await standby.stop('SIGKILL');
  await standby.start();
  expect(await leads(standby)).toBeLessThan(5000);
});
