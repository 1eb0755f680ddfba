import { parser } from '@prometheus-io/lezer-promql';
import { printable } from '../evidence/text.ts';

type SyntaxNode = ReturnType<typeof parser.parse>['topNode'];

/** The presets' spellings. Traefik has none: its `service` is the same text for `a-b`/`c` and `a`/`b-c`. */
const namespaceLabels = ['namespace', 'destination_service_namespace', 'backend_namespace'];

const strictParser = parser.configure({ strict: true });
/** Bounds the time that a parse takes. */
const maxLength = 128 * 1024;
/** From a depth of 2,500 the parser leaves nodes out of its tree, selectors among them. */
const maxNodes = 2000;
/** The parser lets a string end with its line, and MetricsQL reads escapes between backticks too. */
const closedString = /^(["'`])(?:\\.|(?!\1)[^\\])*\1$/s;

/** Why a query could read series of other namespaces and what to change, or undefined if it cannot. */
export function reachBeyond(namespace: string, query: string): string | undefined {
  if (query.length > maxLength) return 'is longer than 128 KiB when filled in. Use {{pods}} less often.';
  const nodes = nodesOf(query);
  if (typeof nodes === 'string') return nodes;
  const textOf = (node: SyntaxNode | null | undefined): string => query.slice(node?.from ?? 0, node?.to ?? 0);
  const unquoted = (node: SyntaxNode | null): string => textOf(node).replace(/^["'`](.*).$/s, '$1');
  const confines = (matcher: SyntaxNode): boolean =>
    namespaceLabels.includes(unquoted(matcher.firstChild)) &&
    textOf(matcher.getChild('MatchOp')) === '=' &&
    unquoted(matcher.getChild('StringLiteral')) === namespace;

  for (const node of nodes) {
    const excerpt = (): string => printable(textOf(node), 80);
    // Prometheus ends a comment at a carriage return, and would run what this parser skips.
    if (node.name === 'LineComment' && /\r./s.test(textOf(node)))
      return 'has a carriage return inside a comment. Remove it.';
    if (node.name === 'StringLiteral' && !closedString.test(textOf(node)))
      return `has a string with no clear end, ${excerpt()}. Put it in double quotes.`;
    if (node.name === 'Info')
      return 'calls info(), which reads series of any namespace. Join with group_left instead.';
    if (node.name === 'VectorSelector' && !matchersOf(node).some(confines)) {
      const others = namespaceLabels.slice(1).join(' or ');
      return `may read only namespace ${namespace}. Add namespace="{{namespace}}" to ${excerpt()}, or the same for ${others}.`;
    }
  }
  return undefined;
}

function matchersOf(selector: SyntaxNode): SyntaxNode[] {
  const list = selector.getChild('LabelMatchers');
  return ['UnquotedLabelMatcher', 'QuotedLabelMatcher'].flatMap((kind) => list?.getChildren(kind) ?? []);
}

/** Every node of a query, or why there is no whole tree. */
function nodesOf(query: string): SyntaxNode[] | string {
  let cursor;
  try {
    cursor = strictParser.parse(query).cursor();
  } catch (error) {
    const position = Number(/\d+$/.exec(String(error))?.[0] ?? 0);
    return `does not parse as PromQL after "${printable(query.slice(0, position).slice(-40))}". Mend it there.`;
  }
  const nodes: SyntaxNode[] = [];
  do {
    if (cursor.type.isError || nodes.push(cursor.node) > maxNodes) return 'has too many terms. Split it.';
  } while (cursor.next());
  return nodes;
}
