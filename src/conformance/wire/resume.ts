import { setTimeout as delay } from 'node:timers/promises';
import { header, replyOf, type Answer, type Exchange, type Trouble, type WireResponse } from './exchange.ts';
import { roundEnded, send, timedOut, type Sending } from './send.ts';

/** The one version whose servers may hang up before the reply, and expect their client to come back for it. */
export const pollingVersion = '2025-11-25';
const shortestPauseMs = 50;

export function isSuspended(answer: Answer): answer is WireResponse {
  return answer.kind === 'stream' && !answer.trouble && !answer.leftOpen && !replyOf(answer);
}

/** Undefined when the server turns the client away, which leaves the stream unanswered. */
function continued(stream: WireResponse, rest: Answer): WireResponse | undefined {
  if (rest.kind === 'silence') return { ...stream, trouble: rest.trouble };
  if (rest.status === 429 || rest.status === 503) {
    return {
      ...stream,
      trouble: { reason: 'ServerUnavailable', message: `the answer is HTTP ${rest.status}` },
    };
  }
  if (rest.kind !== 'stream' || rest.status !== 200) return undefined;
  const messages = [...stream.messages, ...rest.messages];
  return { ...stream, messages, ...(rest.trouble && { trouble: rest.trouble }) };
}

/** Polls for the rest of a stream that the server suspended. The request itself is never sent again. */
export async function resume(
  exchange: Exchange,
  sending: Sending,
  vet: (answer: Answer) => Answer,
): Promise<Exchange> {
  const { request, timing, sentAt = Date.now() } = exchange;
  const { bookmark = {}, signal, timeoutMs } = sending;
  if (header(request.headers, 'mcp-protocol-version') !== pollingVersion) return exchange;
  const session = header(request.headers, 'mcp-session-id');
  const headers = {
    Accept: 'text/event-stream',
    'MCP-Protocol-Version': pollingVersion,
    ...(session && { 'Mcp-Session-Id': session }),
  };
  const leftMs = (): number => Math.max(0, sentAt + timeoutMs - Date.now());

  async function poll(lastEventId: string): Promise<Answer> {
    const silence = (trouble: Trouble): Answer => ({ kind: 'silence', trouble });
    const pauseMs = Math.max(shortestPauseMs, bookmark.retryMs ?? 0);
    if (pauseMs >= leftMs()) return silence(timedOut(timeoutMs));
    if (!(await delay(pauseMs, true, { signal }).catch(() => false))) return silence(roundEnded);
    const get = { method: 'GET', headers: { ...headers, 'Last-Event-ID': lastEventId } };
    const { answer } = await send(get, { ...sending, timeoutMs: leftMs() }).exchange;
    // The time that was left varies, and a message may not.
    return answer.trouble?.reason === 'ProbeTimeout' ? silence(timedOut(timeoutMs)) : vet(answer);
  }

  let { answer } = exchange;
  // Node throws on an id that cannot be a header.
  while (isSuspended(answer) && bookmark.lastEventId && /^[ -~]+$/.test(bookmark.lastEventId)) {
    const longer = continued(answer, await poll(bookmark.lastEventId));
    if (!longer) break;
    answer = longer;
  }
  if (answer === exchange.answer) return exchange;
  return { ...exchange, answer, timing: { ...timing, durationMs: Date.now() - sentAt } };
}
