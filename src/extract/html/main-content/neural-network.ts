import { decodeBase64Buffer } from './boosted-trees.ts';

/** As `eval/pages/fit.py` writes it: arrays of 32-bit floats in base64. */
export interface SerializedNetwork {
  /** Per feature: its mean and the inverse of its standard deviation. */
  norms: string;
  /** Per hidden unit: one weight per feature, then its bias and its output weight. */
  units: string;
}

/** Takes the fourth root outside [-1, 1], so that counts in the thousands and fractions get comparable scales. */
const compressRange = (value: number): number =>
  value > 1 ? 2 * Math.sqrt(Math.sqrt(value)) - 1 : value < -1 ? 1 - 2 * Math.sqrt(Math.sqrt(-value)) : value;

/** One hidden ReLU layer. It is averaged with the trees because the two make their errors on different pages. */
export class NeuralNetwork {
  private readonly norms: Float32Array;
  private readonly weights: Float32Array;
  private readonly inputs: Float32Array;

  constructor(serialized: SerializedNetwork) {
    this.norms = new Float32Array(decodeBase64Buffer(serialized.norms));
    this.weights = new Float32Array(decodeBase64Buffer(serialized.units));
    this.inputs = new Float32Array(this.norms.length / 2);
  }

  predictProbability(row: Float32Array): number {
    const { norms, weights, inputs } = this;
    const inputCount = inputs.length;
    for (let index = 0; index < inputCount; index++) {
      const centered = compressRange(row[index] as number) - (norms[2 * index] as number);
      const input = centered * (norms[2 * index + 1] as number);
      inputs[index] = Math.abs(input) > 4 ? 4 * Math.sign(input) : input;
    }
    const stride = inputCount + 2;
    let logit = 0;
    // Two units per iteration, which halves the reads of `inputs`.
    for (let offsetA = 0, offsetB = stride; offsetB < weights.length; offsetA += 2 * stride, offsetB += 2 * stride) {
      let sumA = weights[offsetA + inputCount] as number;
      let sumB = weights[offsetB + inputCount] as number;
      for (let index = 0; index < inputCount; index++) {
        const input = inputs[index] as number;
        sumA += input * (weights[offsetA + index] as number);
        sumB += input * (weights[offsetB + index] as number);
      }
      const outputA = Math.max(0, sumA) * (weights[offsetA + inputCount + 1] as number);
      logit += outputA + Math.max(0, sumB) * (weights[offsetB + inputCount + 1] as number);
    }
    return 1 / (1 + Math.exp(-logit));
  }
}
