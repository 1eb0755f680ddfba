import { once } from 'node:events';
import { mkdtemp, readFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { remove } from '../lab/directories.ts';
import { inheritedEnv, launch, terminate } from '../lab/process.ts';
import { until } from '../lab/until.ts';

export interface Program {
  url: string;
  /** All that it has printed. */
  output(): Promise<string>;
  stop(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts a program that listens on the port in PORT, with a scratch folder for its configuration. */
export async function startProgram(
  command: string[] | ((port: number, dir: string) => Promise<string[]>),
  env: NodeJS.ProcessEnv = {},
): Promise<Program> {
  const [port, dir] = await Promise.all([freePort(), mkdtemp(join(tmpdir(), 'canarygate-'))]);
  const log = join(dir, 'output');
  const words = Array.isArray(command) ? command : await command(port, dir);
  const process = await launch(words, { ...inheritedEnv(), PORT: String(port), ...env }, log);
  const ended = new AbortController();
  void process.exited.then((code) => ended.abort(new Error(`It exited with ${code}.`)));
  const output = () => readFile(log, 'utf8');
  const stop = async () => {
    await terminate(process, 'SIGTERM', 1000);
    await remove(dir);
  };
  try {
    await until(
      `${words.join(' ')} to listen`,
      async () => {
        const socket = connect(port, '127.0.0.1');
        await once(socket, 'connect');
        return socket.destroy();
      },
      { signal: ended.signal },
    );
  } catch (error) {
    const printed = await output();
    await stop();
    throw new Error(`It did not start, and printed: ${printed}`, { cause: error });
  }
  return { url: `http://127.0.0.1:${port}/mcp`, output, stop };
}
