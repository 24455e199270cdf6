/** As `eval/pages/fit.py` writes them: little-endian arrays in base64. */
export type SerializedTrees = Record<'roots' | 'features' | 'values' | 'children', string>;

export const decodeBase64Buffer = (base64: string): ArrayBuffer => new Uint8Array(Buffer.from(base64, 'base64')).buffer;

/** Gradient-boosted decision trees, stored as parallel arrays with one entry per node. */
export class BoostedTrees {
  private readonly roots: Uint16Array;
  private readonly featureColumns: Uint8Array;
  /** The threshold of a split node, or the output of a leaf. */
  private readonly values: Float32Array;
  /** 0 for a leaf. The right child directly follows the left one, so descending needs no branch. */
  private readonly leftChildren: Uint16Array;

  constructor(serialized: SerializedTrees) {
    this.roots = new Uint16Array(decodeBase64Buffer(serialized.roots));
    this.featureColumns = new Uint8Array(decodeBase64Buffer(serialized.features));
    this.values = new Float32Array(decodeBase64Buffer(serialized.values));
    this.leftChildren = new Uint16Array(decodeBase64Buffer(serialized.children));
  }

  predictProbability(row: Float32Array): number {
    const { roots, featureColumns, values, leftChildren } = this;
    let logit = 0;
    for (let tree = 0; tree < roots.length; tree++) {
      let node = roots[tree] as number;
      for (let child = leftChildren[node] as number; child !== 0; child = leftChildren[node] as number)
        node = child + +((row[featureColumns[node] as number] as number) > (values[node] as number));
      logit += values[node] as number;
    }
    return 1 / (1 + Math.exp(-logit));
  }
}
