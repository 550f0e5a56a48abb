import { RequestRefused } from '@renderhall/mcp-files';

/** How much of something each account may have open at once on this replica. */
export class Allowance {
  private readonly used = new Map<string, number>();

  constructor(
    private readonly limit: number,
    private readonly unit: string,
  ) {}

  /** One request's share of it, which grows with each `take` and is given back when it is disposed of. */
  shareOf(accountId: string) {
    let taken = 0;
    return {
      take: (amount: number): void => {
        const used = (this.used.get(accountId) ?? 0) + amount;
        if (used > this.limit) {
          throw new RequestRefused(429, `This account may have ${this.limit} ${this.unit} at once. Try again shortly.`);
        }
        this.used.set(accountId, used);
        taken += amount;
      },
      [Symbol.dispose]: (): void => {
        const used = (this.used.get(accountId) ?? 0) - taken;
        if (used > 0) this.used.set(accountId, used);
        else this.used.delete(accountId);
      },
    };
  }
}
