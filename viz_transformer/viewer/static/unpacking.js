// Reading what Python sends: a tree of plain values, with arrays in it.

/** Rows of an array, looked up by their place in the whole of which they may be a part. */
export class Rows {
  constructor(values, sizes, first = 0) {
    Object.assign(this, { values, sizes, first, stride: values.length / sizes[0] });
  }

  has(i) {
    return i >= this.first && i < this.first + this.sizes[0];
  }

  row(i) {
    return this.values.subarray((i - this.first) * this.stride, (i - this.first + 1) * this.stride);
  }

  column(j) {
    return Array.from({ length: this.sizes[0] }, (_, i) => this.values[i * this.stride + j]);
  }
}

/** `bytes` is a safetensors file, with the tree in its metadata. */
export function unpack(bytes) {
  if (bytes.byteOffset % 4) bytes = new Uint8Array(bytes); // a Float32Array must be aligned
  const start = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  return JSON.parse(header.__metadata__.tree, (_, value) => {
    if (!value?.$array) return value;
    const { dtype, shape, data_offsets: offsets } = header[value.$array];
    const Type = dtype === "U8" ? Uint8Array : Float32Array;
    const values = new Type(bytes.buffer, bytes.byteOffset + start + offsets[0], (offsets[1] - offsets[0]) / Type.BYTES_PER_ELEMENT);
    return new Rows(values, shape, value.first);
  });
}
