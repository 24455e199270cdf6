import { OnnxGraph } from './onnx-writer.ts';
import { applyHadamardTransform, createTensorReader, quantizeRows, type Tensor, transposeMatrix } from './weights.ts';

/** AVX2 adds two products of an 8-bit activation and a weight in 16 bits, which saturates with larger weights. */
const MAX_WEIGHT = 64;
const HADAMARD_SIZE = 64;

interface EncoderOptions {
  normEpsilon: number;
  /** True if a few activations are so large that one 8-bit scale for a whole tensor would erase the others. */
  hasOutliers: boolean;
}

/** The layers that BERT and DeBERTa have in common, with integer matrix multiplication. `name` is a weight's prefix. */
export class EncoderGraph extends OnnxGraph {
  readonly readTensor: (name: string) => Tensor;
  readonly #options: EncoderOptions;

  constructor(safetensors: Buffer, options: EncoderOptions) {
    super();
    this.readTensor = createTensorReader(safetensors);
    this.#options = options;
  }

  addWeights(name: string): string {
    const { data, shape } = this.readTensor(name);
    return this.addConstant(data, shape);
  }

  addNorm(input: string, name: string): string {
    const parameters = ['weight', 'bias'].map((kind) => this.addWeights(`${name}.LayerNorm.${kind}`));
    return this.addNode('LayerNormalization', [input, ...parameters], { epsilon: this.#options.normEpsilon });
  }

  /** The output depends only on the first token, so the last layer computes only that one. */
  addFirstTokenSlice(input: string, axis = 1): string {
    return this.addNode('Slice', [input, ...[0, 1, axis].map((value) => this.addIntegers(value))]);
  }

  addDense(input: string, name: string): string {
    const [matrix, bias] = [this.readTensor(`${name}.weight`), this.addWeights(`${name}.bias`)];
    if (!this.#options.hasOutliers) return this.#addQuantizedProduct(input, matrix, bias);
    // An orthogonal transform of both factors leaves their product unchanged, and spreads an outlier over a block.
    applyHadamardTransform(matrix.data, HADAMARD_SIZE);
    const transformed = this.#addHadamardTransform(input, matrix.shape[1] ?? 0);
    // The division gives each token its own quantization scale.
    const tokenScales = this.addNode('ReduceMax', [this.addNode('Abs', [transformed])], { axes: [2] });
    const product = this.#addQuantizedProduct(this.addNode('Div', [transformed, tokenScales]), matrix, '');
    return this.addNode('Add', [this.addNode('Mul', [product, tokenScales]), bias]);
  }

  /** The rest of a layer after attention: its output projection, and the feed-forward network. */
  addLayerOutput(attention: string, layerInput: string, name: string): string {
    const addResidualBlock = (input: string, residual: string, block: string): string =>
      this.addNorm(this.addNode('Add', [this.addDense(input, `${block}.dense`), residual]), block);
    const state = addResidualBlock(attention, layerInput, `${name}.attention.output`);
    const intermediate = this.addNode('ort.Gelu', [this.addDense(state, `${name}.intermediate.dense`)]);
    return addResidualBlock(intermediate, state, `${name}.output`);
  }

  #addQuantizedProduct(input: string, matrix: Tensor, bias: string): string {
    const { values, scales } = quantizeRows(matrix, MAX_WEIGHT);
    const weights = this.addConstant(transposeMatrix(values, matrix.shape), matrix.shape.toReversed());
    return this.addNode('ort.DynamicQuantizeMatMul', [input, weights, this.addConstant(scales), '', bias]);
  }

  #addHadamardTransform(input: string, width: number): string {
    const identity = new Float32Array(HADAMARD_SIZE ** 2).map((_, index) => Number(index % (HADAMARD_SIZE + 1) === 0));
    const transform = this.addConstant(applyHadamardTransform(identity, HADAMARD_SIZE), [HADAMARD_SIZE, HADAMARD_SIZE]);
    const blocks = this.addNode('Reshape', [input, this.addIntegers(-1, HADAMARD_SIZE)]);
    return this.addNode('Reshape', [this.addNode('MatMul', [blocks, transform]), this.addIntegers(1, -1, width)]);
  }
}
