import { setFlagsFromString } from "node:v8";

/**
 * How far V8 lets the heap grow beyond what is in use before it collects garbage again. By itself it allows up to 300%,
 * and both drawing and indexing make garbage quickly enough to fill that. This is no limit on the size of the heap.
 */
const HEAP_GROWTH_PERCENT = 30;

/** Has V8 collect garbage early, for a process that stays for long and should leave the memory to core. */
export function keepHeapSmall(): void {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // The young generation then keeps the size that it has, and does not grow to 48 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
}
