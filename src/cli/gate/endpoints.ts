import { readFile } from 'node:fs/promises';
import { checkedTls, parseHeaders } from '../../conformance/access/access.ts';
import type { Endpoint } from '../../conformance/index.ts';
import type { EndpointFlags } from './options.ts';

/** Reads the flags once, and gives the function that applies them to a URL. */
export async function endpointsWith(flags: EndpointFlags): Promise<(url: string) => Endpoint> {
  const [ca, cert, key] = await Promise.all(
    [flags.ca, flags.cert, flags.key].map(async (path) =>
      path === undefined ? undefined : readFile(path, 'utf8'),
    ),
  );
  const tls = checkedTls({ ca, cert, key });
  const given = Object.entries(parseHeaders(flags.header));
  const isHost = ([name]: [string, string]): boolean => name.toLowerCase() === 'host';
  const headers = Object.fromEntries(given.filter((entry) => !isHost(entry)));
  return (url) => {
    const { origin, pathname } = new URL(url);
    return { name: origin + pathname, url, host: given.find(isHost)?.[1], headers, tls };
  };
}
