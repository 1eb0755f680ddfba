import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PassThrough, pipeline } from 'node:stream';
import { defaultLimits as limits, excessOf } from './limits.ts';
import { SuspendedStreams } from './transcript/suspended.ts';
import { transcriber, type WrittenTranscript } from './transcript/write.ts';
import { agentFor, secretsOf, type Endpoint } from './wire/endpoint.ts';
import { jsonOf, toMessage, type Answer, type Message, type Trouble } from './wire/exchange.ts';
import { headersOf, readResponse, readUpTo, type Bookmark } from './wire/read.ts';

export interface RelayOptions {
  upstream: Endpoint;
  /** Zero picks a free one. */
  port: number;
  redactKeys: readonly string[];
  onTranscript: (transcript: WrittenTranscript) => void;
}

export interface Relay {
  url: string;
  /** Ends the open streams, and resolves once their transcripts are written. */
  close(): Promise<void>;
}

const hopByHop = /^(connection|keep-alive|transfer-encoding|upgrade|host)$/;
const clientLeft: Trouble = { reason: 'ProbeInterrupted', message: 'the client closed the connection' };

function forwarded(message: IncomingMessage): http.OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headersOf(message)).filter(([name]) => !hopByHop.test(name)));
}

async function admit(
  request: IncomingMessage,
  path: string,
): Promise<{ bytes: Buffer; body: Message } | { status: number; why: string }> {
  // The relay replaces Host and may add a credential, so it must keep web pages out in the server's stead.
  const names = [`http://${request.headers.host ?? ''}`, request.headers.origin ?? 'http://localhost'];
  const local = names.every((name) => ['127.0.0.1', 'localhost'].includes(URL.parse(name)?.hostname ?? ''));
  if (!local) return { status: 403, why: 'The relay serves loopback clients only.' };
  if (request.url?.split('?')[0] !== path) return { status: 404, why: `The relay serves ${path} only.` };
  const bytes = await readUpTo(request, limits.bodyBytes);
  const body = bytes && toMessage(bytes.toString());
  return body && !excessOf(jsonOf(body), limits)
    ? { bytes, body }
    : { status: 413, why: 'The request is past a limit of the relay.' };
}

/** Passes the response on as it comes, and reads a copy. */
async function passOn(
  incoming: IncomingMessage,
  response: ServerResponse,
  left: AbortSignal,
  bookmark: Bookmark,
): Promise<Answer> {
  const copy = new PassThrough();
  incoming.on('data', (chunk) => copy.writable && copy.write(chunk));
  incoming.on('end', () => copy.end()).on('error', (error) => copy.destroy(error));
  response.writeHead(incoming.statusCode ?? 502, forwarded(incoming)).flushHeaders();
  pipeline(incoming, response, () => undefined);
  const reading = {
    until: 'end',
    limits,
    budget: { bytes: Infinity },
    signal: left,
    onEvent: () => undefined,
    bookmark,
  } as const;
  const answer = await readResponse(incoming, reading, copy);
  // Closing a stream is how a client cancels.
  return answer.kind === 'stream' && answer.trouble === clientLeft
    ? { ...answer, trouble: undefined, leftOpen: true }
    : answer;
}

/** A relay on loopback that leads to one MCP endpoint, and writes down each POST that passes. */
export async function startRelay({ upstream, port, redactKeys, onTranscript }: RelayOptions): Promise<Relay> {
  const agent = agentFor(upstream);
  const transcribe = transcriber(redactKeys, secretsOf(upstream));
  const streams = new SuspendedStreams((exchange) => {
    onTranscript(transcribe(exchange));
  });
  const path = new URL(upstream.url).pathname;
  const inFlight = new Set<Promise<unknown>>();

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, why: string): void =>
      void response.writeHead(status, { Connection: 'close' }).end(why);
    const admitted = await admit(request, path);
    if ('status' in admitted) {
      refuse(admitted.status, admitted.why);
      return;
    }
    const { bytes, body } = admitted;
    const { method = 'GET' } = request;
    const bookmark: Bookmark = {};
    const left = new AbortController();
    const headers = {
      ...forwarded(request),
      ...upstream.headers,
      ...(upstream.host && { Host: upstream.host }),
    };
    const outgoing = http.request(upstream.url, { method, headers, agent }).end(bytes);
    response.on('close', () => {
      if (response.writableFinished) return;
      left.abort(clientLeft);
      outgoing.on('error', () => undefined).destroy();
    });
    const answer = await once(outgoing, 'response').then(
      ([incoming]) => passOn(incoming as IncomingMessage, response, left.signal, bookmark),
      (): Answer => {
        refuse(502, 'The server did not answer.');
        return {
          kind: 'silence',
          trouble: { reason: 'ProbeInterrupted', message: 'the server did not answer' },
        };
      },
    );
    streams.note({ request: { method, headers: headersOf(request), body }, answer }, bookmark.lastEventId);
  }

  const server = http.createServer((request, response) => {
    const relayed = relay(request, response)
      .catch(() => response.destroy())
      .finally(() => inFlight.delete(relayed));
    inFlight.add(relayed);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    async close() {
      server.close().closeAllConnections();
      await Promise.all(inFlight);
      streams.flush();
      agent.destroy();
    },
  };
}
