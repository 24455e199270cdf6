// A minimal writer for the ONNX file format, which is protobuf. Field numbers are from onnx.proto.

export const DATA_TYPES = { Float32Array: 1, Int8Array: 3, BigInt64Array: 7 } as const;
const ONNX_RUNTIME_DOMAIN = 'com.microsoft';

function encodeVarint(value: number): Buffer {
  const bytes: number[] = [];
  let remainder = value;
  for (; remainder > 127; remainder = Math.floor(remainder / 128)) bytes.push((remainder % 128) + 128);
  return Buffer.from([...bytes, remainder]);
}

const encodeInteger = (field: number, value: number): Buffer => Buffer.concat([field * 8, value].map(encodeVarint));
const toBuffer = (data: ArrayBufferView): Buffer => Buffer.from(data.buffer, data.byteOffset, data.byteLength);

/** Encodes a length-delimited field: a string, bytes or a nested message. */
function encodeField(field: number, ...parts: (Buffer | string)[]): Buffer {
  const buffers = parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part));
  const length = buffers.reduce((sum, buffer) => sum + buffer.length, 0);
  return Buffer.concat([encodeVarint(field * 8 + 2), encodeVarint(length), ...buffers]);
}

type AttributeValue = number | number[];

/** A number is a float attribute unless it is an integer. A list contains integers. */
function encodeAttribute([name, value]: [string, AttributeValue]): Buffer {
  const typedValue = Array.isArray(value)
    ? [...value.map((item) => encodeInteger(8, item)), encodeInteger(20, 7)]
    : Number.isInteger(value)
      ? [encodeInteger(3, value), encodeInteger(20, 2)]
      : [encodeVarint(2 * 8 + 5), toBuffer(Float32Array.of(value)), encodeInteger(20, 1)];
  return encodeField(5, encodeField(1, name), ...typedValue);
}

const encodeValueInfo = (field: number, name: string, type: number): Buffer =>
  encodeField(field, encodeField(1, name), encodeField(2, encodeField(1, encodeInteger(1, type))));

const encodeOpset = (domain: string, version: number): Buffer =>
  encodeField(8, encodeField(1, domain), encodeInteger(2, version));

/** Each `add` method returns the name of the new value, for use as an input of later nodes. */
export class OnnxGraph {
  readonly #fields: Buffer[] = [];

  addIntegerInput(name: string): string {
    this.#fields.push(encodeValueInfo(11, name, DATA_TYPES.BigInt64Array));
    return name;
  }

  addConstant(data: Float32Array | Int8Array | BigInt64Array, shape: number[] = [data.length]): string {
    const name = `v${this.#fields.length}`;
    const type = DATA_TYPES[data[Symbol.toStringTag]];
    const header = [...shape.map((size) => encodeInteger(1, size)), encodeInteger(2, type), encodeField(8, name)];
    this.#fields.push(encodeField(5, ...header, encodeField(9, toBuffer(data))));
    return name;
  }

  addIntegers(...values: number[]): string {
    return this.addConstant(BigInt64Array.from(values, BigInt));
  }

  /** @param operator A standard ONNX operator, or `ort.Name` for an ONNX Runtime contrib operator. */
  addNode(operator: string, inputs: string[], attributes: Record<string, AttributeValue> = {}): string {
    const name = `v${this.#fields.length}`;
    const [type = '', prefix] = operator.split('.').reverse();
    const connections = [...inputs.map((input) => encodeField(1, input)), encodeField(2, name)];
    const operation = [encodeField(4, type), encodeField(7, prefix ? ONNX_RUNTIME_DOMAIN : '')];
    this.#fields.push(encodeField(1, ...connections, ...operation, ...Object.entries(attributes).map(encodeAttribute)));
    return name;
  }

  encodeModel(outputName: string): Buffer {
    const graph = encodeField(
      7,
      ...this.#fields,
      encodeField(2, 'model'),
      encodeValueInfo(12, outputName, DATA_TYPES.Float32Array),
    );
    return Buffer.concat([encodeInteger(1, 8), graph, encodeOpset('', 17), encodeOpset(ONNX_RUNTIME_DOMAIN, 1)]);
  }
}
