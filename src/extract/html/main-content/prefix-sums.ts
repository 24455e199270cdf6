/** The blocks from index `blockStart` up to, but excluding, `blockEnd`. */
export interface BlockRange {
  blockStart: number;
  blockEnd: number;
}

/** One number per block, with the sum over any range of blocks in constant time. */
export class PrefixSums {
  readonly total: number;
  private readonly sums: Float64Array;

  constructor(blockCount: number, getValue: (index: number) => number) {
    const sums = new Float64Array(blockCount + 1);
    let total = 0;
    for (let index = 0; index < blockCount; index++) {
      total += getValue(index);
      sums[index + 1] = total;
    }
    this.sums = sums;
    this.total = total;
  }

  /** `start` may be negative, and `end` (exclusive) may exceed the block count. */
  sumSlice(start: number, end: number): number {
    const { sums } = this;
    return (sums[Math.min(end, sums.length - 1)] as number) - (sums[Math.max(start, 0)] as number);
  }

  sumRange({ blockStart, blockEnd }: BlockRange): number {
    return (this.sums[blockEnd] as number) - (this.sums[blockStart] as number);
  }

  getValue(index: number): number {
    return (this.sums[index + 1] as number) - (this.sums[index] as number);
  }
}
