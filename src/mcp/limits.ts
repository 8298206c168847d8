// What one connection may write through one tool. A process serves one connection, so a tool holds its own allowance.

const MINUTE_MS = 60_000;

export const CALLS_A_MINUTE = 5;

export class Allowance {
  private calls: number[] = [];
  private rowsWritten = 0;

  constructor(readonly rows: number) {}

  /** Counts a call and gives 0, or else gives the seconds to wait. A refused call does not lengthen the wait. */
  admitCall(): number {
    const now = performance.now();
    this.calls = this.calls.filter((time) => now - time < MINUTE_MS);
    const [oldest = now] = this.calls;
    if (this.calls.length >= CALLS_A_MINUTE) return Math.ceil((oldest + MINUTE_MS - now) / 1000);
    this.calls.push(now);
    return 0;
  }

  get rowsLeft(): number {
    return this.rows - this.rowsWritten;
  }

  spend(rows: number): void {
    this.rowsWritten += rows;
  }
}
