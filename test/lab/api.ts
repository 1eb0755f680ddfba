import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { KubernetesObject } from '@kubernetes/client-node';
import { Pool, type Dispatcher } from 'undici';

/** One of the Kubernetes client's types as it is in JSON, where a time is a string. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;
export type Resource = Wire<KubernetesObject>;

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'ERROR';
  object: T;
}

const patchTypes = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
};

export class ApiError extends Error {
  readonly status: number;

  constructor(request: string, status: number, message: string) {
    super(`${request} answered ${status}: ${message}`);
    this.status = status;
  }
}

/** For `.catch`: turns a 404 into `undefined`. */
export function ignoreNotFound(error: unknown): undefined {
  if (error instanceof ApiError && error.status === 404) return undefined;
  throw error;
}

export interface Credentials {
  server: string;
  caFile: string;
  token: string;
}

/** The API server by path, on kept-alive connections: cheap enough to poll, unlike kubectl. */
export class Api {
  readonly #credentials: Credentials;
  #pool?: Pool;

  constructor(credentials: Credentials) {
    this.#credentials = credentials;
  }

  get<T = Resource>(path: string): Promise<T> {
    return this.#json('GET', path);
  }

  async list<T = Resource>(path: string): Promise<T[]> {
    return (await this.get<{ items: T[] }>(path)).items;
  }

  create<T = Resource>(path: string, object: object): Promise<T> {
    return this.#json('POST', path, object);
  }

  patch<T = Resource>(path: string, patch: object, type: keyof typeof patchTypes = 'merge'): Promise<T> {
    const query = type === 'apply' ? '?fieldManager=lab&force=true' : '';
    return this.#json('PATCH', path + query, patch, patchTypes[type]);
  }

  async delete(path: string, deleteOptions?: object): Promise<void> {
    await this.#json('DELETE', path, deleteOptions);
  }

  /** For the paths that do not answer in JSON, such as `/readyz` and `/metrics`. */
  async text(path: string): Promise<string> {
    return (await this.#send('GET', path)).text();
  }

  /** Yields the changes to a collection since `resourceVersion`, until the stream ends. */
  async *watch<T>(path: string, resourceVersion: string): AsyncGenerator<WatchEvent<T>> {
    const input = await this.#send('GET', `${path}?watch=true&resourceVersion=${resourceVersion}`);
    const lines = createInterface({ input });
    try {
      for await (const line of lines) yield JSON.parse(line) as WatchEvent<T>;
    } finally {
      lines.close();
      input.on('error', () => undefined).destroy();
    }
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }

  async #json<T>(method: string, path: string, body?: object, contentType?: string): Promise<T> {
    return (await (await this.#send(method, path, body, contentType)).json()) as T;
  }

  async #send(
    method: string,
    path: string,
    body?: object,
    contentType = 'application/json',
  ): Promise<Dispatcher.ResponseData['body']> {
    const { server, caFile, token } = this.#credentials;
    this.#pool ??= new Pool(server, { connect: { ca: certificatesIn(caFile) }, bodyTimeout: 0 });
    const response = await this.#pool.request({
      method,
      path,
      headers: { authorization: `Bearer ${token}`, 'content-type': contentType },
      body: body && JSON.stringify(body),
    });
    if (response.statusCode < 300) return response.body;
    throw new ApiError(`${method} ${path}`, response.statusCode, statusMessage(await response.body.text()));
  }
}

/** The API server writes the file as it starts, so an early reader may find it empty. */
function certificatesIn(file: string): string {
  const certificates = readFileSync(file, 'utf8');
  if (certificates === '') throw new Error(`${file} is still empty.`);
  return certificates;
}

function statusMessage(body: string): string {
  try {
    return (JSON.parse(body) as { message?: string }).message ?? body;
  } catch {
    return body;
  }
}
