import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { decodeHeaderValue, encodeHeaderValue } from '../../src/conformance/wire/sentinel.ts';
import { digest } from '../../src/evidence/digest.ts';
import { parseRecordings, replay, type Bundle } from '../../src/index.ts';
import { checkout } from '../lab/directories.ts';
import { gate } from './support/gate.ts';
import { editingResult, on, type Json } from './support/http.ts';
import { legacy, modernServer, stockCall } from './support/servers.ts';

const judged = (...documents: unknown[]) => replay(parseRecordings(JSON.stringify(documents), 'test'));
const faults = ({ evidence }: Bundle) =>
  evidence.cases.flatMap(({ findings }) =>
    findings.filter(({ level }) => level !== 'warn').map(({ side, reason }) => `${side} ${reason}`),
  );

const version = 'io.modelcontextprotocol/protocolVersion';
const capabilities = 'io.modelcontextprotocol/clientCapabilities';
const everyCapability = {
  elicitation: {},
  sampling: {},
  roots: {},
  extensions: { 'io.modelcontextprotocol/tasks': {} },
};

function exchange(method: string, result: Json, params: Json = { name: 'a', uri: 'a:' }): Json {
  const name = { 'tools/call': params.name, 'prompts/get': params.name, 'resources/read': params.uri }[
    method
  ];
  return {
    name: 'test',
    era: 'modern',
    headers: {
      'mcp-protocol-version': '2026-07-28',
      'MCP-METHOD': method,
      ...(name && { 'Mcp-Name': encodeHeaderValue(name) }),
    },
    request: {
      jsonrpc: '2.0',
      id: 1,
      method,
      params: { ...params, _meta: { [version]: '2026-07-28', [capabilities]: everyCapability } },
    },
    responseStatus: 200,
    responseBody: { jsonrpc: '2.0', id: 1, result },
  };
}
const call = () => exchange('tools/call', { resultType: 'complete', content: [] });
const changed = (change: (transcript: Json) => unknown, transcript = call()) => (
  change(transcript),
  transcript
);
const refusal = (responseStatus: number, code: number) => ({
  responseStatus,
  responseBody: { jsonrpc: '2.0', id: 1, error: { code, message: 'No' } },
});

describe('the shipped transcripts', () => {
  const folder = join(checkout, 'transcripts');
  test.each(readdirSync(folder))('%s passes, and a negative one only by its expectation', (file) => {
    const recordings = parseRecordings(readFileSync(join(folder, file), 'utf8'), file);
    expect(replay(recordings, { pedantic: true }).evidence.cases).toMatchObject([
      { name: file.replace('.yaml', ''), findings: [] },
    ]);
    const bare = recordings.map((recording: Json) => ({
      ...recording,
      transcript: { ...recording.transcript, expect: undefined },
    }));
    expect(faults(replay(bare))).toHaveLength(file.startsWith('negative') ? 1 : 0);
  });
});

describe('the hard rejects', () => {
  const mismatch = (change: (transcript: Json) => unknown) =>
    changed(change, { ...call(), ...refusal(400, -32020) });
  const wrongName = (transcript: Json) => (transcript.headers['Mcp-Name'] = 'b');
  const named = (header: string, name: string) =>
    mismatch((it) => ((it.headers['Mcp-Name'] = header), (it.request.params.name = name)));

  test.each<[string, Json, string[]]>([
    [
      'an SDK value without the wire',
      changed((it) => Object.assign(it, { responseStatus: null, sdks: [{ name: 's', value: {} }] })),
      ['server ProbeInterrupted'],
    ],
    [
      'a legacy result in the modern era',
      exchange('tools/call', { content: [] }),
      ['server ResultTypeMissing'],
    ],
    ['a modern request in the legacy era', { ...call(), era: 'legacy' }, ['client MalformedRequest']],
    [
      'an unknown discriminator',
      exchange('tools/call', { resultType: 'done', content: [] }),
      ['server ResultTypeUnknown'],
    ],
    [
      'a known discriminator without its payload',
      exchange('tools/call', { resultType: 'complete' }),
      ['server MalformedResult'],
    ],
    [
      'a mismatch that was served',
      changed(wrongName),
      ['client HeaderMismatch', 'server BadRequestAccepted'],
    ],
    [
      'a mismatch whose refusal was not captured',
      { ...mismatch(wrongName), responseStatus: null, expect: 'HeaderMismatch' },
      ['server ErrorResponseMissing'],
    ],
    [
      'a mismatch refused without JSON-RPC',
      { ...mismatch(wrongName), responseBody: null, expect: 'HeaderMismatch' },
      ['server ErrorResponseMissing'],
    ],
    [
      'a mismatch refused with a 500',
      { ...mismatch(wrongName), responseStatus: 500, expect: 'HeaderMismatch' },
      ['server WrongHttpStatus'],
    ],
    ['a raw name with whitespace', named(' a', ' a'), ['client HeaderMismatch']],
    ['a raw name outside ASCII', named('é', 'é'), ['client HeaderMismatch']],
    ['a sentinel without padding', named('=?base64?YQ?=', 'a'), ['client HeaderMismatch']],
    ['a sentinel in capitals', named('=?BASE64?YQ==?=', 'a'), ['client HeaderMismatch']],
    ['a sentinel compared as it is', named('=?base64?YQ==?=', '=?base64?YQ==?='), ['client HeaderMismatch']],
    ['a right header that was refused', named('=?base64?YQ==?=', 'a'), ['server GoodRequestRefused']],
    [
      'support checked before the header',
      changed((it) => (it.request.params._meta[version] = '2099-01-01'), {
        ...call(),
        ...refusal(400, -32022),
      }),
      ['client HeaderMismatch', 'server WrongErrorCode'],
    ],
    [
      'the header checked before the metadata',
      mismatch((it) => (it.request.params._meta[version] = 7)),
      ['client MetadataMissing', 'server WrongErrorCode'],
    ],
    ['a response to a notification', changed((it) => delete it.request.id), ['server NotificationAnswered']],
    [
      'a fall back after silence',
      {
        name: 'test',
        era: 'legacy',
        request: { jsonrpc: '2.0', method: 'notifications/initialized' },
        responseStatus: 202,
        after: {},
      },
      ['client ForbiddenDowngrade'],
    ],
    [
      'a 500 from a proxy for an error',
      { ...call(), ...refusal(400, -32602), hops: [{ name: 'edge', ...refusal(500, -32602) }] },
      ['hop HopChangedStatus'],
    ],
    ['an expectation that is not met', { ...call(), expect: 'IdMismatch' }, ['server ExpectationUnmet']],
    [
      'an additive field is no fault',
      exchange('tools/call', { resultType: 'complete', content: [], future: 1 }),
      [],
    ],
  ])('%s', (_, transcript, expected) => {
    expect(faults(judged(transcript))).toEqual(expected);
  });

  test('a CanaryEvidence is refused, not passed over', () => {
    expect(() => judged(call(), { kind: 'CanaryEvidence' })).toThrow('test: judge a CanaryEvidence with');
  });

  test('no evidence passes no boundary', () => {
    expect(replay([]).evidence.verdicts).toEqual({
      conformance: expect.objectContaining({ outcome: 'unknown' }),
    });
  });
});

describe('results', () => {
  const task = {
    resultType: 'task',
    taskId: 't',
    status: 'working',
    createdAt: '2026-01-01T00:00:00Z',
    lastUpdatedAt: '2026-01-01T00:00:00+02:00',
    ttlMs: 5,
  };
  const lists = [
    'server/discover',
    'tools/list',
    'prompts/list',
    'resources/list',
    'resources/templates/list',
    'completion/complete',
  ];

  test.each([...lists, 'tools/call', 'prompts/get', 'resources/read'])(
    '%s takes only its own result types',
    (method) => {
      const refused = ['server ResultTypeNotAllowed'];
      expect(faults(judged(exchange(method, task)))).toEqual(method === 'tools/call' ? [] : refused);
      expect(faults(judged(exchange(method, { resultType: 'input_required', requestState: 's' })))).toEqual(
        lists.includes(method) ? refused : [],
      );
      expect(faults(judged(exchange(method, { resultType: 'complete' })))).toContain(
        'server MalformedResult',
      );
    },
  );

  test.each([
    ...['taskId', 'status', 'createdAt', 'lastUpdatedAt', 'ttlMs'].map((member) => ({
      ...task,
      [member]: undefined,
    })),
    { ...task, status: 'paused' },
    { ...task, createdAt: 'yesterday' },
    { ...task, pollIntervalMs: '5' },
    { resultType: 'input_required' },
    { resultType: 'input_required', inputRequests: { a: { method: 'ping' } } },
    { resultType: 'complete', content: [{ type: 'image', data: 'not Base64!', mimeType: 'image/png' }] },
  ])('%j is malformed', (result) => {
    expect(faults(judged(exchange('tools/call', result)))).toEqual(['server MalformedResult']);
  });

  test('cache hints that are absent only warn, and wrong ones fail', () => {
    const list = (hints: Json) =>
      judged(exchange('tools/list', { resultType: 'complete', tools: [], ...hints })).evidence.cases[0];
    expect(list({})).toMatchObject({ outcome: 'warn', reason: 'CacheHintsMissing' });
    expect(list({ ttlMs: -1 })).toMatchObject({ outcome: 'fail', reason: 'CacheHintsMissing' });
  });

  test('transport headers are judged once they are recorded', () => {
    expect(faults(judged({ ...call(), headers: undefined }))).toEqual([]);
    expect(faults(judged({ ...call(), responseHeaders: { 'Content-Type': 'text/plain' } }))).toEqual([
      'server WrongContentType',
    ]);
    expect(faults(judged(changed((it) => (it.headers.Accept = 'application/json'))))).toEqual([
      'client MalformedRequest',
    ]);
  });

  test('a stream may be given as its text', () => {
    const text = `: hello\r\nevent: message\r\ndata: ${JSON.stringify(call().responseBody)}`;
    expect(faults(judged({ ...call(), responseBody: text }))).toEqual([]);
    expect(faults(judged({ ...call(), responseBody: ': hello' }))).toEqual(['server StreamUnanswered']);
  });

  test('of several hops, only the one at fault is named', () => {
    const { headers, responseBody } = call();
    const hop = (name: string, more = {}) => ({ name, responseStatus: 200, responseBody, ...more });
    const hops = [
      hop('inner'),
      hop('middle', { headers: { ...headers, 'Mcp-Param-Site': 'north' } }),
      hop('outer'),
    ];
    expect(judged({ ...call(), hops }).evidence.cases[0]?.findings).toMatchObject([
      { party: 'middle', reason: 'HopChangedHeader' },
    ]);
  });
});

describe('properties', () => {
  const settings = { seed: 1, numRuns: 200 };

  test('the sentinel carries any name, as plain ASCII', () => {
    const names = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string().map((text) => `=?base64?${text}?=`),
      fc.string(),
    );
    fc.assert(
      fc.property(names, (name) => {
        expect(encodeHeaderValue(name)).toMatch(/^(?![ \t])[\t -~]*(?<![ \t])$/);
        expect(decodeHeaderValue(encodeHeaderValue(name))).toBe(name);
      }),
      settings,
    );
  });

  test('no JSON in the place of a result passes or throws', () => {
    const methods = fc.constantFrom(
      'server/discover',
      'tools/list',
      'tools/call',
      'prompts/get',
      'completion/complete',
    );
    const junk = fc.jsonValue({ maxDepth: 3 });
    const results = fc.oneof(
      junk,
      junk.map((value) => ({
        resultType: 'complete',
        tools: [value],
        content: [value],
        messages: [value],
        completion: value,
      })),
    );
    fc.assert(
      fc.property(methods, results, (method, result) => faults(judged(exchange(method, result))).length > 0),
      settings,
    );
  });

  test('no additive field fails a valid result', () => {
    const additions = fc.dictionary(
      fc.string().map((key) => `x${key}`),
      fc.jsonValue({ maxDepth: 2 }),
    );
    fc.assert(
      fc.property(additions, (more) => {
        const tools = [{ name: 'a', inputSchema: { type: 'object' }, ...more }];
        expect(
          faults(judged(exchange('tools/list', { resultType: 'complete', tools, ...more, _meta: more }))),
        ).toEqual([]);
      }),
      settings,
    );
  });
});

const examples = process.env.MCP_EXAMPLES ?? join(checkout, '../shared/mcp-schema/2026-07-28/examples');

describe.skipIf(!existsSync(examples))("the specification's own examples", () => {
  const complete = (members: Json) => ({ resultType: 'complete', ...members });
  const block = (example: Json) => exchange('tools/call', complete({ content: [example] }));
  const results = {
    DiscoverResult: 'server/discover',
    ListToolsResult: 'tools/list',
    ListPromptsResult: 'prompts/list',
    ListResourcesResult: 'resources/list',
    ListResourceTemplatesResult: 'resources/templates/list',
    ReadResourceResult: 'resources/read',
    GetPromptResult: 'prompts/get',
    CallToolResult: 'tools/call',
    InputRequiredResult: 'tools/call',
    CompleteResult: 'completion/complete',
  };
  const placements: Record<string, (example: Json) => Json> = {
    Tool: (tool) => exchange('tools/list', complete({ tools: [tool] })),
    Resource: (resource) => exchange('resources/list', complete({ resources: [resource] })),
    ServerCapabilities: (capabilities) =>
      exchange('server/discover', complete({ supportedVersions: ['2026-07-28'], capabilities })),
    ...Object.fromEntries(
      ['TextContent', 'ImageContent', 'AudioContent', 'ResourceLink', 'EmbeddedResource'].map((kind) => [
        kind,
        block,
      ]),
    ),
  };
  for (const [kind, method] of Object.entries(results)) {
    placements[kind] = (result) => exchange(method, result);
    placements[`${kind}Response`] = ({ result }) => exchange(method, result);
    placements[kind.replace('Result', 'Request')] = (request) => ({
      name: 'test',
      era: 'modern',
      request,
      responseStatus: 200,
      responseBody: { ...refusal(200, -32603).responseBody, id: request.id },
    });
  }

  test('are all valid', () => {
    const transcripts = readdirSync(examples)
      .filter((kind) => kind in placements)
      .flatMap((kind) =>
        readdirSync(join(examples, kind)).map((file) => ({
          ...placements[kind]!(JSON.parse(readFileSync(join(examples, kind, file), 'utf8'))),
          name: `${kind}/${file}`,
        })),
      );
    expect(transcripts.length).toBeGreaterThan(50);
    expect(judged(...transcripts).evidence.cases.filter(({ outcome }) => outcome === 'fail')).toEqual([]);
  });
});

describe('files', () => {
  const two = [call(), { ...call(), name: 'second' }];
  test.each([
    ['a JSON list', JSON.stringify(two, null, '\t')],
    [
      'JSON Lines with blank lines and CRLF',
      `\r\n${two.map((it) => JSON.stringify(it)).join('\r\n\r\n')}\r\n`,
    ],
    ['a YAML list', stringify(two).replaceAll('\n', '\r\n')],
    ['YAML documents', `---\n${two.map((it) => stringify(it)).join('---\n')}---\n`],
    ['YAML with a merge key', `- &first ${JSON.stringify(two[0])}\n- { <<: *first, name: second }`],
  ])('%s is read', (_, text) => {
    expect(replay(parseRecordings(text, 'test')).evidenceDigest).toBe(judged(...two).evidenceDigest);
  });

  test.each([
    ['', 'holds no transcript'],
    ['[]', 'holds no transcript'],
    [`${JSON.stringify(call())}\n{"name":`, 'line 2 is not JSON'],
    ['name: [', 'neither JSON nor YAML'],
    [JSON.stringify({ ...call(), era: 'new' }), 'transcript 1 is not valid: era'],
    [JSON.stringify({ ...call(), expect: 'Typo' }), 'expect: not a reason code'],
    [JSON.stringify({ ...call(), responsebody: {} }), 'responsebody'],
    ['&loop { request: *loop }', 'nested deeper'],
  ])('%j is refused with its cause', (text, words) => {
    expect(() => parseRecordings(text, 'file.yaml')).toThrow(new RegExp(`^file.yaml: .*${words}`));
  });
});

describe('an evidence bundle', () => {
  const options = { protocol: legacy, conformance: { calls: [stockCall] }, limits: { evidenceBytes: 1e6 } };
  const bundleOf = ({ evidence, evidenceDigest }: Bundle): Json => ({ evidence, evidenceDigest });

  test('gives its own verdicts and digest again', async () => {
    const server = await modernServer([
      on(
        'prompts/list',
        editingResult((result) => delete result.prompts),
      ),
    ]);
    const bundle = bundleOf(await gate(server, { ...options, via: [server] }));
    expect(bundle.evidence.verdicts.conformance.outcome).toBe('fail');
    expect(judged(bundle)).toEqual(bundle);
    expect(judged(bundle, call()).evidence.verdicts.conformance).toEqual(
      bundle.evidence.verdicts.conformance,
    );
  });

  test('fails once it is edited, even with its digests taken anew', async () => {
    const bundle = bundleOf(await gate(await modernServer(), options));
    const [row] = bundle.evidence.cases;
    delete row.exchanges[0].answer.messages[0].json.result.resultType;
    expect(faults(judged(bundle))).toEqual(['server EvidenceAltered', 'server EvidenceAltered']);
    row.origin = digest(row.exchanges.map(({ answer }: Json) => answer));
    expect(faults(judged({ ...bundle, evidenceDigest: digest(bundle.evidence) }))).toEqual([
      'server ResultTypeMissing',
    ]);
  });
});
