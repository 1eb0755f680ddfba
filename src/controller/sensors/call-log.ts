import type { PackedResult } from '../../conformance/index.ts';
import type { DeclaredCall, Ledger } from '../../health/index.ts';

/** Longer than a block of samples ever stays open. */
const retention = 10 * 60_000;

/** The declared calls that one release's probes have made, so that health can keep them apart from users'. */
export class CallLog implements Ledger {
  since = Date.now();
  calls: readonly DeclaredCall[] = [];

  /** Runs a round of probes. Until it has ended, each of its tools may have been called at any moment. */
  async record(tools: readonly string[], round: () => Promise<PackedResult>): Promise<PackedResult> {
    const start = Date.now();
    const open: DeclaredCall[] = tools.map((tool) => ({ tool, start, end: Infinity, succeeded: false }));
    this.since = Math.max(this.since, start - retention);
    this.calls = [...this.calls.filter(({ end }) => end >= this.since), ...open];
    let result: PackedResult | undefined;
    try {
      return (result = await round());
    } finally {
      const made = result?.executed ?? open.map((call) => ({ ...call, end: Date.now() }));
      this.calls = [...this.calls.filter((call) => !open.includes(call)), ...made];
    }
  }
}
