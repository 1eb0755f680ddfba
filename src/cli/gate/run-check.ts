import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { callSchema, conformanceSchema, protocolSchema } from '../../api/conformance.ts';
import { parseDuration } from '../../api/duration.ts';
import type { Credential } from '../../conformance/access/credential.ts';
import { runGate } from '../../conformance/gate.ts';
import { defaultLimits } from '../../conformance/limits.ts';
import type { GateOptions } from '../../conformance/options.ts';
import type { SdkAdapter } from '../../conformance/sdk/adapter.ts';
import { parseJson } from '../../evidence/json.ts';
import { exitCodeOf } from '../../report/subject.ts';
import { after, interruption, longestTimer } from '../signals.ts';
import { endpointsWith } from './endpoints.ts';
import type { EndpointFlags, ReportFlags } from './options.ts';
import { printReport } from './print.ts';

export interface CheckFlags extends EndpointFlags, ReportFlags {
  via: string[];
  baseline?: string;
  acceptChangesTo: string[];
  policy: 'strict' | 'fallback';
  legacy: string[];
  call: string[];
  sdkAdapter: SdkAdapter[];
  timeout: string;
  tokenFile?: string;
  oauthTokenUrl?: string;
  oauthClientId?: string;
  oauthClientSecretFile?: string;
  oauthScope?: string;
  oauthResource?: string;
}

/** A file has room for every exchange of an ordinary server, so that `replay` can judge them all again. */
const evidenceBytes = 2 * 1024 * 1024;

function parseFlag<T>(flag: string, schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) =>
    [...path.filter((step) => typeof step === 'string'), message].join(': '),
  );
  throw new Error(`${flag}: ${problems.join('; ')}`);
}

function callFrom(text: string): unknown {
  const [, tool, json = '{}'] = /^([^={]+)(?:=(.*))?$/s.exec(text) ?? [];
  const parsed = parseJson(tool === undefined ? text : json);
  if (parsed === undefined)
    throw new Error(`--call: expected NAME, NAME='{"argument":1}' or a declared call as JSON`);
  return parseFlag('--call', callSchema.strict(), tool === undefined ? parsed : { tool, arguments: parsed });
}

async function credentialFrom(flags: CheckFlags): Promise<Credential | undefined> {
  const {
    tokenFile,
    oauthTokenUrl: tokenUrl,
    oauthClientId: clientId,
    oauthClientSecretFile: secretFile,
  } = flags;
  const { oauthScope: scope, oauthResource: resource } = flags;
  if ([tokenUrl, clientId, secretFile, scope, resource].every((flag) => flag === undefined)) {
    return tokenFile === undefined ? undefined : { kind: 'file', path: tokenFile };
  }
  if (tokenFile !== undefined) throw new Error('give either --token-file or an OAuth client, not both');
  if (!tokenUrl || !clientId || !secretFile) {
    throw new Error('OAuth needs --oauth-token-url, --oauth-client-id and --oauth-client-secret-file');
  }
  return {
    kind: 'oauth',
    tokenUrl,
    clientId,
    clientSecret: (await readFile(secretFile, 'utf8')).trim(),
    scope,
    resource,
  };
}

/** Ends the rounds at the time-out or at Ctrl-C, with time left to close their sessions. */
function deadline(timeoutMs: number): Pick<GateOptions, 'signal' | 'limits'> {
  const cleanupMs = Math.min(defaultLimits.cleanupMs, timeoutMs / 15);
  const roundMs = Math.min(timeoutMs - 3 * cleanupMs, longestTimer);
  const signal = AbortSignal.any([after(roundMs), interruption()]);
  return { signal, limits: { roundMs, cleanupMs, evidenceBytes } };
}

export async function check(url: string, flags: CheckFlags): Promise<void> {
  const { policy, acceptChangesTo, pedantic, sdkAdditiveFields, redact: redactKeys } = flags;
  const legacyVersions = parseFlag('--legacy', protocolSchema.shape.legacyVersions, [
    ...new Set(flags.legacy),
  ]);
  if (policy === 'fallback' && legacyVersions.length === 0) {
    throw new Error('--policy fallback needs the version to fall back to, such as --legacy 2025-11-25');
  }
  const calls = flags.call.map(callFrom);
  const conformance = parseFlag('an option', conformanceSchema, {
    calls,
    acceptChangesTo,
    pedantic,
    sdkAdditiveFields,
    redactKeys,
  });
  const endpointAt = await endpointsWith(flags);
  const common = {
    protocol: { policy, legacyVersions },
    credential: await credentialFrom(flags),
    ...deadline(parseDuration(flags.timeout, '--timeout')),
  };

  const stable = flags.baseline === undefined ? undefined : endpointAt(flags.baseline);
  const read = stable && (await runGate({ ...common, origin: stable }));
  const result = await runGate({
    ...common,
    origin: endpointAt(url),
    via: [...new Set(flags.via)].map(endpointAt),
    stable,
    baseline: read && (read.contract ?? { unreadable: read.conformance.message }),
    conformance,
    sdkAdapters: flags.sdkAdapter,
  });
  printReport(result, flags.format);
  process.exitCode = exitCodeOf(result);
}
