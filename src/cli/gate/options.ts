import { Option, type Command } from 'commander';
import { formats, type Format } from '../../report/format.ts';
import { repeatable } from '../values.ts';

/** The options that check, replay, record and init share. Nothing heavy may be imported here. */

export interface ReportFlags {
  format: Format;
  pedantic?: true;
  sdkAdditiveFields: 'ignore' | 'forward';
  redact: string[];
}

export function redactOption(): Option {
  return repeatable('--redact <key>', 'a further key whose values stay out of evidence');
}

export function addReportOptions(command: Command): Command {
  return command
    .optionsGroup('Judging and reporting:')
    .addOption(new Option('--format <format>', 'the form of the report').choices(formats).default('text'))
    .option('--pedantic', 'treat every warning as a failure')
    .addOption(
      new Option('--sdk-additive-fields <policy>', 'whether an SDK may drop fields that MCP does not define')
        .choices(['ignore', 'forward'])
        .default('ignore'),
    )
    .addOption(redactOption())
    .addHelpText('after', '\nExit codes: 0 passed, 1 failed, 2 could not judge.');
}

export interface EndpointFlags {
  header: string[];
  ca?: string;
  cert?: string;
  key?: string;
}

export function addEndpointOptions(command: Command): Command {
  return command
    .optionsGroup('Protected servers:')
    .addOption(repeatable('--header <line>', "a header such as 'X-Api-Key: value' or 'Host: name'"))
    .option('--ca <file>', 'a private CA to trust, as PEM')
    .option('--cert <file>', 'a client certificate, as PEM')
    .option('--key <file>', 'its private key, as PEM');
}
