import { obstacleOf } from '../rules/judge.ts';
import { header } from '../wire/exchange.ts';
import type { Answer, Exchange, WireRequest, WireResponse } from '../wire/exchange.ts';
import { isSuspended, pollingVersion } from '../wire/resume.ts';

interface Suspension {
  readonly request: WireRequest;
  readonly stream: WireResponse;
  readonly lastEventId: string;
  /** What is written down if the client does not come back. */
  ending: WireResponse;
}

/** Past this, the oldest is taken to be abandoned. */
const mostSuspended = 1000;

function sessionOf({ headers }: WireRequest): string | undefined {
  return header(headers, 'mcp-session-id');
}

/**
 * A 2025-11-25 server may end a stream before the reply, for its client to poll the rest with GET. This holds
 * such a POST back until the rest has passed, so that the whole answer is judged as one.
 */
export class SuspendedStreams {
  readonly #waiting = new Set<Suspension>();
  readonly #onExchange: (exchange: Exchange) => void;

  constructor(onExchange: (exchange: Exchange) => void) {
    this.#onExchange = onExchange;
  }

  /** Takes each exchange that passes, with the id of its answer's last event, and hands on each whole POST. */
  note({ request, answer }: Exchange, lastEventId: string | undefined): void {
    if (request.method === 'POST') this.#settle(request, answer, lastEventId);
    else if (request.method === 'GET') this.#polled(request, answer, lastEventId);
    // Once its client has ended the session, a server is right to turn a poll away.
    else if (request.method === 'DELETE') this.#abandon(this.#inSessionOf(request));
  }

  /** Hands on the streams that are still suspended. */
  flush(): void {
    this.#abandon([...this.#waiting]);
  }

  #settle(request: WireRequest, answer: Answer, lastEventId: string | undefined): void {
    const mayPoll = header(request.headers, 'mcp-protocol-version') === pollingVersion && lastEventId;
    if (!mayPoll || !isSuspended(answer)) {
      this.#onExchange({ request, answer });
      return;
    }
    // A client that stops polling has cancelled, as one does that closes a stream.
    this.#waiting.add({ request, stream: answer, lastEventId, ending: { ...answer, leftOpen: true } });
    this.#abandon([...this.#waiting].slice(0, -mostSuspended));
  }

  #polled(poll: WireRequest, rest: Answer, lastEventId: string | undefined): void {
    const after = header(poll.headers, 'last-event-id');
    const suspension = this.#inSessionOf(poll).find((waiting) => waiting.lastEventId === after);
    if (!suspension) return;
    const { request, stream } = suspension;
    if (rest.kind === 'stream' && rest.status === 200) {
      this.#waiting.delete(suspension);
      const messages = [...stream.messages, ...rest.messages];
      this.#settle(request, { ...stream, messages, trouble: rest.trouble }, lastEventId ?? after);
      return;
    }
    // The client may try again, so a poll that is turned away counts only if it is the last.
    const obstacle = obstacleOf(rest, 'reply');
    const trouble = obstacle && { reason: obstacle.reason, message: obstacle.message };
    suspension.ending = { ...stream, trouble };
  }

  #inSessionOf(request: WireRequest): Suspension[] {
    return [...this.#waiting].filter((waiting) => sessionOf(waiting.request) === sessionOf(request));
  }

  #abandon(suspensions: readonly Suspension[]): void {
    for (const suspension of suspensions) {
      this.#waiting.delete(suspension);
      this.#onExchange({ request: suspension.request, answer: suspension.ending });
    }
  }
}
