/** A fixed number of buffers. Each is made when first needed and then lent again and again, so memory stays flat. */
export class MemoryBudget {
  private readonly spare: Buffer[] = [];

  constructor(
    readonly blockBytes: number,
    private unmade: number,
  ) {}

  get spareBytes(): number {
    return (this.spare.length + this.unmade) * this.blockBytes;
  }

  /** Nothing, if all are out. A block still holds its last borrower's bytes. */
  borrow(): Buffer | undefined {
    if (this.spare.length > 0 || this.unmade === 0) return this.spare.pop();
    this.unmade--;
    return Buffer.allocUnsafeSlow(this.blockBytes);
  }

  giveBack(blocks: Buffer[]): void {
    this.spare.push(...blocks);
  }
}
