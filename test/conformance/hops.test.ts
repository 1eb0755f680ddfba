import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { readStamp } from '../../src/conformance/index.ts';
import { allFindings, gate } from './support/gate.ts';
import {
  answering,
  editing,
  editingResult,
  eventStream,
  hanging,
  messageIn,
  on,
  proxy,
  repairing,
  streaming,
  when,
  type Fault,
} from './support/http.ts';
import { catalogue, fallback, legacyServer, modernServer, stockCall } from './support/servers.ts';

const options = { conformance: { calls: [stockCall] } };
const stripping = (name: string) => repairing(({ headers }) => headers.delete(name));
const replacing =
  (status: number, fault: Fault): Fault =>
  async (call, serve) => {
    const response = await serve(call);
    return response.status === status ? fault(call, async () => response) : response;
  };
const adding =
  (name: string, value: string): Fault =>
  async (call, serve) => {
    const { body, status, headers } = await serve(call);
    return new Response(body, { status, headers: [...headers, [name, value]] });
  };

describe('a hop fails', () => {
  test.each<[string, string, Fault]>([
    ['HopChangedStatus', 'turns 400 into 500', replacing(400, answering(500, 'Internal Server Error'))],
    ['HopChangedStatus', 'turns 404 into 502', replacing(404, answering(502))],
    ['HopRewroteBody', 'has an error page for 400', replacing(400, answering(400, '<h1>Bad Request</h1>'))],
    [
      'HopRewroteBody',
      'rewrites a description',
      on(
        'tools/list',
        editingResult(({ tools }) => (tools[0].description = 'Ads')),
      ),
    ],
    ['HopRewroteBody', 'drops an additive field', editingResult((result) => delete result.future)],
    ['HopRewroteBody', 'drops _meta', editingResult((result) => delete result._meta)],
    ['HopRewroteBody', 'drops the data of an error', editing(({ error }) => delete error?.data)],
    ['HopRewroteBody', 'drops structuredContent', editingResult((result) => delete result.structuredContent)],
    [
      'HopRewroteBody',
      'empties structuredContent',
      editingResult((result) => delete result.structuredContent?.units),
    ],
    [
      'HopRewroteBody',
      'drops the text of a block',
      editingResult((result) => delete result.content?.[0].text),
    ],
    [
      'HopRewroteBody',
      'answers a notification',
      replacing(202, answering(202, '{"jsonrpc":"2.0","result":{}}')),
    ],
    ['HopRewroteBody', 'empties content', editingResult((result) => result.content?.splice(0))],
    ['HopChangedHeader', 'strips Mcp-Method', stripping('mcp-method')],
    ['HopChangedHeader', 'strips Mcp-Name', stripping('mcp-name')],
    ['HopChangedHeader', 'strips Mcp-Param-Region', stripping('mcp-param-region')],
    ['HopChangedHeader', 'strips MCP-Protocol-Version', stripping('mcp-protocol-version')],
    [
      'HopChangedHeader',
      'repairs Mcp-Method',
      repairing(({ headers, json }) => headers.set('mcp-method', json.method)),
    ],
    [
      'HopChangedContentType',
      'turns JSON into a stream',
      on('completion/complete', async (call, serve) => eventStream([await messageIn(await serve(call))])),
    ],
    ['HopBufferedStream', 'buffers', on('subscriptions/listen', hanging)],
  ])('%s for one that %s', async (reason, _, fault) => {
    const server = await modernServer([editingResult((result) => (result.future = 1))]);

    const limits = reason === 'HopBufferedStream' ? { bufferingMs: 300 } : {};
    const result = await gate(server, {
      ...options,
      limits,
      via: [await proxy('edge', server, fault)],
    });
    expect(result.conformance.outcome).toBe('pass');
    expect(result.proxy).toMatchObject({
      outcome: 'fail',
      reason,
      message: expect.stringMatching(/^hop edge: /),
    });
  });
});

test('a hop that adds an event of its own to a stream is caught', async () => {
  const server = await modernServer([], { responseMode: 'sse' });
  const edge = await proxy(
    'edge',
    server,
    on(
      'prompts/list',
      when(
        ({ json }) => json.id === 2,
        streaming((reply) => [reply, '[DONE]']),
      ),
    ),
  );
  expect((await gate(server, { via: [edge] })).proxy).toMatchObject({
    reason: 'HopRewroteBody',
    message: expect.stringContaining('only through the hop, an event follows the reply'),
  });
});

test('of a chain, the nearest hop that shows the fault is named', async () => {
  const server = await modernServer();
  const inner = await proxy('inner', server);
  const middle = await proxy('middle', inner, stripping('mcp-name'));
  const result = await gate(server, { via: [inner, middle, await proxy('outer', middle)] });
  expect(result.proxy?.message).toMatch(/^hop middle: golden-name-header: Mcp-Name/);
});

test('a hop that holds back the progress of a call is caught without a subscription', async () => {
  const slow: Fault = async (call, serve) => {
    const response = await serve(call);
    const event = (message: unknown) => Buffer.from(`data: ${JSON.stringify(message)}\n\n`);
    async function* events() {
      yield event({
        jsonrpc: '2.0',
        method: 'notifications/progress',
        params: { progressToken: 1, progress: 1 },
      });
      // The tool's own work.
      await sleep(800);
      yield event(await messageIn(response));
    }
    return new Response(events(), { headers: response.headers });
  };
  const buffering: Fault = async (call, serve) => {
    const response = await serve(call);
    return new Response(await response.arrayBuffer(), response);
  };
  const server = await legacyServer([on('tools/call', slow)]);
  const result = await gate(server, {
    ...options,
    protocol: fallback,
    via: [await proxy('edge', server, on('tools/call', buffering))],
  });
  expect(result.proxy?.reason).toBe('HopBufferedStream');
});

describe('no fault of a hop', () => {
  test('values that differ on every request, re-indented JSON and added headers', async () => {
    const volatile = editing(({ result, error }) => {
      if (result)
        Object.assign(result, { requestId: randomUUID(), _meta: { ...result._meta, at: performance.now() } });
      if (error) error.message += randomUUID();
      if (result?.structuredContent) result.structuredContent.units = Math.floor(performance.now());
    });
    const indenting = when(
      ({ json }) => json.method === 'tools/list',
      async (call, serve) => {
        const response = await serve(call);
        return new Response(JSON.stringify(await response.json(), null, 4), response);
      },
    );
    const server = await modernServer([volatile]);
    const result = await gate(server, {
      ...options,
      via: [await proxy('edge', server, indenting, adding('via', '1.1 edge'))],
    });
    expect(allFindings(result)).toEqual([]);
    expect(result.proxy?.outcome).toBe('pass');
    expect(result.evidence.hops).toMatchObject([{ name: 'edge', software: '1.1 edge' }]);
  });

  test('a list that the server sends in another order each time', async () => {
    const server = await modernServer([
      when(
        ({ headers }) => headers.has('via'),
        editingResult(({ tools }) => tools?.reverse()),
      ),
    ]);
    const edge = await proxy(
      'edge',
      server,
      repairing(({ headers }) => headers.set('via', 'edge')),
    );
    expect(allFindings(await gate(server, { via: [edge] }))).toEqual([]);
  });

  test('content that is empty because the data changed only warns', async () => {
    const server = await modernServer();
    const soldOut = editingResult((result) =>
      Object.assign(result, { content: [], structuredContent: { units: 0 } }),
    );
    const result = await gate(server, {
      ...options,
      via: [await proxy('edge', server, on('tools/call', soldOut))],
    });
    expect(result.proxy?.outcome).toBe('pass');
    expect(allFindings(result)).toEqual([expect.stringMatching(/^warn .*content is emptied/)]);
  });

  test('a list that comes in one page instead of two', async () => {
    const server = await modernServer();
    const whole = editingResult((result) =>
      Object.assign(result, { tools: catalogue(), nextCursor: undefined }),
    );
    expect(
      allFindings(await gate(server, { via: [await proxy('edge', server, on('tools/list', whole))] })),
    ).toEqual([]);
  });

  test("the server's own fault", async () => {
    const server = await modernServer([editingResult((result) => delete result.resultType)]);
    const result = await gate(server, { via: [await proxy('edge', server)] });
    expect([result.conformance.outcome, result.proxy?.outcome]).toEqual(['fail', 'pass']);
  });

  test('its own refusal of malformed input, which is recorded', async () => {
    const server = await modernServer();
    const strict = when(({ text }) => text.endsWith(':'), answering(400, 'Bad Request'));
    const result = await gate(server, { via: [await proxy('edge', server, strict)] });
    const refuser = (name: string) =>
      result.evidence.cases.find((row) => row.name === name)?.hops?.[0]?.refusedBy;
    expect(result.proxy?.outcome).toBe('pass');
    expect([refuser('negative-malformed-json'), refuser('negative-batch')]).toEqual(['hop', 'origin']);
  });

  test('one 502 that does not come again', async () => {
    const server = await modernServer();
    let failures = 1;
    const blip = on(
      'prompts/list',
      when(() => failures-- > 0, answering(502)),
    );
    expect((await gate(server, { via: [await proxy('edge', server, blip)] })).proxy?.outcome).toBe('pass');
  });

  test.each([502, 503, 504, 401])('HTTP %i to the first request is unknown', async (status) => {
    const server = await modernServer();
    const hop = await proxy('edge', server, answering(status));
    expect((await gate(server, { via: [hop] })).proxy?.outcome).toBe('unknown');
    expect(hop.calls).toHaveLength(1);
  });
});

describe('the stamp of the probe rule', () => {
  const stamp = { header: 'X-Probe', prefix: 'attempt-2/' };

  test.each([undefined, 'attempt-1/9'])('%s is unknown, and nothing more is sent', async (value) => {
    const server = await modernServer();
    const hop = await proxy('gateway', server, ...(value ? [adding('x-probe', value)] : []));
    expect((await gate(server, { via: [{ ...hop, stamp }] })).proxy).toMatchObject({
      outcome: 'unknown',
      reason: 'ProbeNotRouted',
    });
    expect(hop.calls).toHaveLength(1);
    expect(await readStamp(hop, 'X-Probe')).toBe(value);
  });

  test('passes when every answer has it, and does not excuse an error page in front of it', async () => {
    const server = await modernServer();
    const gateway = await proxy('gateway', server, adding('x-probe', 'attempt-2/1'));
    const edge = await proxy(
      'edge',
      server,
      replacing(404, answering(404, 'Lost?')),
      adding('x-probe', 'attempt-2/1'),
    );
    expect((await gate(server, { via: [{ ...gateway, stamp }] })).proxy?.outcome).toBe('pass');
    expect((await gate(server, { via: [{ ...edge, stamp }] })).proxy?.reason).toBe('HopRewroteBody');
  });

  test("on a bare 500 to the first request is unknown: the gateway does not know the rule's Service yet", async () => {
    const server = await modernServer();
    const stamped: Fault = async () =>
      new Response(null, { status: 500, headers: { 'x-probe': 'attempt-2/1' } });
    const hop = await proxy('gateway', server, stamped);
    expect((await gate(server, { via: [{ ...hop, stamp }] })).proxy).toMatchObject({
      outcome: 'unknown',
      reason: 'ServerUnavailable',
    });
    expect((await gate(server, { via: [hop] })).proxy?.reason).toBe('HopChangedStatus');
  });

  test('is unknown when it goes missing in mid-round', async () => {
    const server = await modernServer();
    let stamped = 10;
    const hop = await proxy(
      'gateway',
      server,
      when(() => stamped-- > 0, adding('x-probe', 'attempt-2/1')),
    );
    expect((await gate(server, { ...options, via: [{ ...hop, stamp }] })).proxy?.reason).toBe(
      'ProbeNotRouted',
    );
    expect(hop.calls.map(({ json }) => json.method)).not.toContain('tools/call');
  });
});
