import { modernVersion } from '../../api/conformance.ts';
import { found, hardened, softened, warning, type Finding } from '../finding.ts';
import { judgeOutput } from '../rules/call.ts';
import { declinesModern, describeDiscovery, isLegacyVersion } from '../rules/era.ts';
import type { Expectation } from '../rules/expectation.ts';
import { judge } from '../rules/judge.ts';
import { cacheHints } from '../rules/modern-result.ts';
import { inspectRequest } from '../rules/request.ts';
import { header, headerValues, mediaType, methodOf, replyOf, resultOf, summarize } from '../wire/exchange.ts';
import type { Exchange } from '../wire/exchange.ts';
import { answerFrom, messageFrom, type Transcript } from './schema.ts';

export function exchangeFrom(transcript: Transcript): Exchange {
  const request = {
    method: 'POST',
    headers: transcript.headers ?? {},
    body: messageFrom(transcript.request),
  };
  return { request, answer: answerFrom(transcript) };
}

/** Headers that were not recorded are not judged. */
function negotiationFaults({ request: { headers } }: Exchange): Finding[] {
  const accepted = headerValues(headers, 'accept').join();
  const refused = ['application/json', 'text/event-stream'].find(
    (type) => !accepted.toLowerCase().includes(type),
  );
  return [
    accepted !== '' && refused && `Accept does not list ${refused}`,
    (mediaType(headers) ?? 'application/json') !== 'application/json' &&
      'Content-Type is not application/json',
  ].flatMap((problem) => (problem ? { ...found('MalformedRequest', problem), side: 'client' as const } : []));
}

function downgradeFaults({ era, after }: Transcript): Finding[] {
  const answer = era === 'legacy' && after && answerFrom(after);
  if (!answer || declinesModern(answer)) return [];
  return [{ ...found('ForbiddenDowngrade', `it falls back after ${summarize(answer)}`), side: 'client' }];
}

/** Hand-written transcripts are minimal, so what they leave out weighs less than on the wire. */
function asRecorded(finding: Finding, { answer }: Exchange): Finding[] {
  const { reason } = finding;
  const typeRecorded = answer.kind !== 'silence' && header(answer.headers, 'content-type') !== undefined;
  if (reason === 'WrongContentType' && !typeRecorded) return [];
  if (reason === 'CacheHintsMissing' && cacheHints.partial().safeParse(resultOf(answer)).success)
    return [softened(finding)];
  // A transcript of a bad request is worth nothing without the server's actual error.
  return [reason === 'ErrorResponseMissing' ? hardened(finding) : finding];
}

function judgeServer(transcript: Transcript, exchange: Exchange, expect: Expectation): Finding[] {
  const { request, answer } = exchange;
  const result = resultOf(answer);
  if (transcript.eraProbe && declinesModern(answer)) {
    return [warning('ModernNotProven', describeDiscovery(answer))];
  }
  const offered = methodOf(request) === 'initialize' ? result?.protocolVersion : undefined;
  const unheardOf = typeof offered === 'string' && !isLegacyVersion(offered);
  // A client may cancel by closing the stream, and a subscription never ends by itself.
  const cancelled = answer.kind === 'stream' && answer.leftOpen === true && !replyOf(answer);
  const listening = methodOf(request) === 'subscriptions/listen' && expect === 'reply';
  return [
    ...judge(transcript.era, listening ? 'subscription' : expect, exchange)
      .filter(({ reason }) => !cancelled || reason !== 'StreamUnanswered')
      .flatMap((finding) => asRecorded(finding, exchange)),
    ...(unheardOf
      ? [found('VersionNotServed', `initialize offers ${offered}, which is no legacy version`)]
      : []),
    ...(transcript.tool && result ? judgeOutput(transcript.tool, result) : []),
  ];
}

/** What either side did wrong in one recorded exchange. */
export function judgeTranscript(
  transcript: Transcript,
  exchange: Exchange,
): { expect: Expectation; findings: Finding[] } {
  const { era, tool, supportedVersions = [modernVersion] } = transcript;
  const headersRecorded = (transcript.headers ?? undefined) !== undefined;
  const { expect, fault } = inspectRequest(era, exchange.request, {
    supportedVersions,
    headersRecorded,
    tool,
  });
  if (transcript.findings) return { expect: 'reply', findings: transcript.findings };

  const negotiation = negotiationFaults(exchange);
  const client = [...(fault ? [fault] : []), ...negotiation, ...downgradeFaults(transcript)];
  const { answer } = exchange;
  if (answer.kind === 'silence' && fault) {
    return {
      expect,
      findings: [...client, found('ErrorResponseMissing', "the server's refusal was not recorded")],
    };
  }
  const negotiationRefused =
    negotiation.length > 0 && answer.kind !== 'silence' && [400, 406, 415].includes(answer.status);
  return {
    expect,
    findings: [...client, ...(negotiationRefused ? [] : judgeServer(transcript, exchange, expect))],
  };
}
