export interface Tensor {
  data: Float32Array;
  shape: number[];
}

type TensorHeader = { dtype: 'F16' | 'F32'; shape: number[]; data_offsets: [number, number] };

/** A safetensors file consists of the length of a JSON header, that header, and the tensor data. */
export function createTensorReader(file: Buffer): (name: string) => Tensor {
  const dataStart = 8 + Number(file.readBigUInt64LE());
  const headers = JSON.parse(file.toString('utf8', 8, dataStart)) as Record<string, TensorHeader>;
  return (name) => {
    const { dtype, shape, data_offsets: offsets } = headers[name] as TensorHeader;
    // The copy aligns the data.
    const { buffer } = new Uint8Array(file.subarray(dataStart).subarray(...offsets));
    return { shape, data: dtype === 'F16' ? new Float32Array(new Float16Array(buffer)) : new Float32Array(buffer) };
  };
}

/** Quantizes a matrix to integers from `-maxValue` to `maxValue`, with one scale per row. */
export function quantizeRows({ data, shape }: Tensor, maxValue: number): { values: Int8Array; scales: Float32Array } {
  const [rowCount = 0, columnCount = 0] = shape;
  const values = new Int8Array(data.length);
  const scales = new Float32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const [start, end] = [row * columnCount, (row + 1) * columnCount];
    let maxMagnitude = 0;
    for (let index = start; index < end; index++)
      maxMagnitude = Math.max(maxMagnitude, Math.abs(data[index] as number));
    const scale = maxMagnitude / maxValue || 1;
    for (let index = start; index < end; index++) values[index] = Math.floor((data[index] as number) / scale + 0.5);
    scales[row] = scale;
  }
  return { values, scales };
}

export function transposeMatrix(values: Int8Array, [rowCount = 0, columnCount = 0]: number[]): Int8Array {
  const transposed = new Int8Array(values.length);
  for (let row = 0; row < rowCount; row++) {
    for (let column = 0; column < columnCount; column++)
      transposed[column * rowCount + row] = values[row * columnCount + column] as number;
  }
  return transposed;
}

/** Applies the orthonormal Hadamard transform, in place, to every `blockSize` values. `blockSize` is a power of two. */
export function applyHadamardTransform(data: Float32Array, blockSize: number): Float32Array {
  for (let stride = 1; stride < blockSize; stride *= 2) {
    for (let index = 0; index < data.length; index++) {
      if (index & stride) continue;
      const first = data[index] as number;
      const second = data[index + stride] as number;
      data[index] = (first + second) * Math.SQRT1_2;
      data[index + stride] = (first - second) * Math.SQRT1_2;
    }
  }
  return data;
}
