import { EncoderGraph } from './encoder-graph.ts';
import { DATA_TYPES } from './onnx-writer.ts';
import { quantizeRows } from './weights.ts';

const LAYER_COUNT = 12;
const HEAD_COUNT = 12;
const HEAD_SIZE = 64;
/** An attention score is the sum of three products: content with content, and content with position in each direction. */
const ATTENTION_SCALE = (3 * HEAD_SIZE) ** -0.5;

/** The vocabulary is half of the weights, so it is stored in 8 bits too. */
function addTokenEmbeddings(graph: EncoderGraph): string {
  const table = graph.readTensor('deberta.embeddings.word_embeddings.weight');
  const { values, scales } = quantizeRows(table, 127);
  const tokenIds = graph.addIntegerInput('input_ids');
  const rows = graph.addNode('Gather', [graph.addConstant(values, table.shape), tokenIds]);
  const rowScales = graph.addNode('Gather', [graph.addConstant(scales, [scales.length, 1]), tokenIds]);
  return graph.addNode('Mul', [graph.addNode('Cast', [rows], { to: DATA_TYPES.Float32Array }), rowScales]);
}

/** Builds an 8-bit ONNX graph of a DeBERTa-v3-base classifier for one unpadded pair. */
export function convertDebertaToOnnx(safetensors: Buffer): Buffer {
  const graph = new EncoderGraph(safetensors, { normEpsilon: 1e-7, hasOutliers: true });
  const positions = graph.addNorm(graph.addWeights('deberta.encoder.rel_embeddings.weight'), 'deberta.encoder');
  const positionRows = graph.addIntegerInput('position_rows');
  const headsShape = graph.addIntegers(1, HEAD_COUNT, 1, 1);
  const allPositionIndexes = graph.addNode('Expand', [graph.addIntegerInput('position_indexes'), headsShape]);

  /** Returns the shape [1, HEAD_COUNT, rows, HEAD_SIZE]. */
  function addHeadSplit(input: string): string {
    const heads = graph.addNode('Reshape', [input, graph.addIntegers(1, -1, HEAD_COUNT, HEAD_SIZE)]);
    return graph.addNode('Transpose', [heads], { perm: [0, 2, 1, 3] });
  }

  /** The table is constant and uses only standard operators, so the runtime computes it once, at load time. */
  function addPositionProjection(name: string): string {
    const parameters = [graph.addWeights(`${name}.weight`), graph.addWeights(`${name}.bias`)];
    const attributes = { transB: 1, alpha: ATTENTION_SCALE, beta: ATTENTION_SCALE };
    const table = addHeadSplit(graph.addNode('Gemm', [positions, ...parameters], attributes));
    return graph.addNode('Gather', [table, positionRows], { axis: 2 });
  }

  function addAttention(queryState: string, state: string, positionIndexes: string, name: string): string {
    const queries = graph.addDense(queryState, `${name}.query_proj`);
    const [keys, values] = [graph.addDense(state, `${name}.key_proj`), graph.addDense(state, `${name}.value_proj`)];
    const addPositionScores = (left: string, right: string, axis: number): string => {
      const products = graph.addNode('ort.FusedMatMul', [left, right], { transB: 1 });
      return graph.addNode('GatherElements', [products, positionIndexes], { axis });
    };
    const bias = graph.addNode('Add', [
      addPositionScores(addHeadSplit(queries), addPositionProjection(`${name}.key_proj`), 3),
      addPositionScores(addPositionProjection(`${name}.query_proj`), addHeadSplit(keys), 2),
    ]);
    const attributes = { num_heads: HEAD_COUNT, scale: ATTENTION_SCALE };
    return graph.addNode('ort.MultiHeadAttention', [queries, keys, values, '', '', bias], attributes);
  }

  let state = graph.addNorm(addTokenEmbeddings(graph), 'deberta.embeddings');
  for (let index = 0; index < LAYER_COUNT; index++) {
    const layer = `deberta.encoder.layer.${index}`;
    const isLast = index === LAYER_COUNT - 1;
    const queryState = isLast ? graph.addFirstTokenSlice(state) : state;
    const positionIndexes = isLast ? graph.addFirstTokenSlice(allPositionIndexes, 2) : allPositionIndexes;
    const attention = addAttention(queryState, state, positionIndexes, `${layer}.attention.self`);
    state = graph.addLayerOutput(attention, queryState, layer);
  }
  const pooled = graph.addNode('ort.Gelu', [graph.addDense(state, 'pooler.dense')]);
  return graph.encodeModel(graph.addDense(pooled, 'classifier'));
}
