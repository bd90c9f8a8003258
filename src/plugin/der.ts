/** Reads DER (X.690) that OpenSSL has already accepted. Core waits for this, so values are found without being copied. */

export interface DerValue {
  readonly tag: number;
  readonly content: Buffer;
}

/** If this bit of the first length byte is set, the other bits say how many bytes of length follow. */
const LONG_LENGTH = 0x80;
/** Each byte of an object identifier holds seven bits of a number. This bit says that the number goes on. */
const CONTINUES = 0x80;

/** The values that follow one another in `data`. It stops at a value that is cut off, or has an indefinite length. */
export function readValues(data: Buffer | undefined): DerValue[] {
  const values: DerValue[] = [];
  let offset = 0;
  while (data && offset + 2 <= data.length) {
    const lengthByte = data.readUInt8(offset + 1);
    if (lengthByte === LONG_LENGTH) break;
    const isLong = lengthByte > LONG_LENGTH;
    const start = offset + 2 + (isLong ? lengthByte - LONG_LENGTH : 0);
    const length = isLong ? readUnsigned(data.subarray(offset + 2, start)) : lengthByte;
    if (start + length > data.length) break;
    values.push({ tag: data.readUInt8(offset), content: data.subarray(start, start + length) });
    offset = start + length;
  }
  return values;
}

/** The members of the sequence that `data` starts with. */
export function readSequence(data: Buffer | undefined): DerValue[] {
  return readValues(readValues(data)[0]?.content);
}

export function readUnsigned(bytes: Buffer): number {
  let number = 0;
  for (const byte of bytes) number = number * 256 + byte;
  return number;
}

/** An object identifier in its dotted form, such as `2.5.29.17`. It is empty if there is no value. */
export function readOid(value: DerValue | undefined): string {
  const numbers: number[] = [];
  let number = 0;
  for (const byte of value?.content ?? []) {
    number = number * CONTINUES + (byte % CONTINUES);
    if (byte >= CONTINUES) continue;
    numbers.push(number);
    number = 0;
  }
  const [joined, ...rest] = numbers;
  if (joined === undefined) return "";
  // The first two numbers are stored as one: 40 times the first, which is at most 2, plus the second.
  const first = Math.min(Math.floor(joined / 40), 2);
  return [first, joined - 40 * first, ...rest].join(".");
}
