import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, test } from 'vitest';
import { startRelay } from '../../src/conformance/relay.ts';
import { parseRecordings, replay } from '../../src/index.ts';
import { answering, on, when, type Fault, type Json } from './support/http.ts';
import { legacyServer } from './support/servers.ts';

const onPoll = (fault: Fault) => when(({ headers }) => headers.has('last-event-id'), fault);
const events = (text: string) => answering(200, text, { 'content-type': 'text/event-stream' });
const atFirst = (fault: Fault, times = 1) => onPoll(when(() => times-- > 0, fault));
const call = { name: 'stock_level', arguments: { sku: 'private-sku' } };

/** Records a real client's session with a server that hangs up before it replies to a call. */
async function record(faults: Fault[]) {
  const written: Json[] = [];
  const sessions = new Map();
  const relay = await startRelay({
    upstream: await legacyServer(faults, sessions, { polled: true }),
    port: 0,
    redactKeys: [],
    onTranscript: (transcript) => written.push(transcript),
  });
  const client = new Client({ name: 'shop', version: '1.0.0' });
  const transport = new StreamableHTTPClientTransport(new URL(relay.url));
  await client.connect(transport);
  const session = transport.sessionId!;

  async function send(method: string, headers = {}, body?: unknown): Promise<string> {
    const response = await fetch(relay.url, {
      method,
      headers: {
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        'mcp-protocol-version': '2025-11-25',
        'mcp-session-id': session,
        ...headers,
      },
      body: JSON.stringify(body),
    });
    return response.text();
  }

  return {
    client,
    send,
    /** Calls the tool, and gives the header with which to poll. */
    async suspend(headers = {}) {
      const text = await send('POST', headers, { jsonrpc: '2.0', id: 9, method: 'tools/call', params: call });
      return { 'last-event-id': /^id: (.+)$/m.exec(text)![1] };
    },
    async end() {
      await client.close();
      await relay.close();
      await sessions.get(session)?.close();
      sessions.clear();
      const text = JSON.stringify(written);
      expect(text).not.toMatch(/private-/);
      return {
        calls: written.filter(({ request }) => request.method === 'tools/call'),
        verdict: replay(parseRecordings(text, 'test')).evidence.verdicts.conformance,
      };
    },
  };
}

describe('a recorded stream that its server suspends', () => {
  test("is joined with a real client's polls, each call with its own reply", async () => {
    const { client, end } = await record([]);
    await Promise.all([client.callTool(call), client.callTool(call)]);
    const { calls, verdict } = await end();
    expect(verdict.outcome).toBe('pass');
    expect(calls.map(({ request, responseEvents }) => [request.id, responseEvents[0].id]).sort()).toEqual([
      [1, 1],
      [2, 2],
    ]);
  });

  const reply = (id: number) =>
    events(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result: { content: [] } })}\n\n`);

  test.each<[string, string, number, Fault[]]>([
    ['Conformant', 'is never polled', 0, []],
    ['Conformant', 'is answered at the second poll', 2, [atFirst(events(': not yet\n\n')), onPoll(reply(9))]],
    ['Conformant', 'is answered after a refused poll', 2, [atFirst(answering(409)), onPoll(reply(9))]],
    ['IdMismatch', "gets another's reply", 1, [onPoll(reply(8))]],
    ['StreamUnanswered', 'cannot be polled', 1, [onPoll(answering(405))]],
    ['ServerUnavailable', 'meets a busy server', 1, [onPoll(answering(503))]],
  ])('is %s if it %s', async (reason, _, polls, faults) => {
    const { suspend, send, end } = await record(faults);
    const bookmark = await suspend();
    for (let poll = 0; poll < polls; poll++) await send('GET', bookmark);
    expect(await end()).toMatchObject({ calls: [{}], verdict: { reason } });
  });

  test('is not blamed for a poll after the end of its session', async () => {
    const { suspend, send, end } = await record([]);
    const bookmark = await suspend();
    await send('DELETE');
    await send('GET', bookmark);
    expect(await end()).toMatchObject({ calls: [{ leftOpen: true }], verdict: { outcome: 'pass' } });
  });

  test('fails in a version that has no polling', async () => {
    const { suspend, end } = await record([on('tools/call', events('id: 1\ndata:\n\n'))]);
    await suspend({ 'mcp-protocol-version': '2025-06-18' });
    expect((await end()).verdict.reason).toBe('StreamUnanswered');
  });
});
