/**
 * A call is indexed before its address is known, so it gets the marks of every block that it might be of. This takes
 * back those that the addresses have ruled out since.
 */
import { ensure } from "../collections.js";
import { parseAddress } from "../model/address.js";
import type { SecretRecord } from "../model/records.js";
import { markKey } from "./marks.js";
import { MARKING_BLOCK, OF_OTHER_BLOCK } from "./reasons.js";

/** A record whose call has no address stays, unless the same text is at the same place in a call of another block. */
export function withoutOtherBlocks(records: readonly SecretRecord[]): SecretRecord[] {
  const originsByBlockSet = new Map<string, Map<string, string | undefined>>();
  for (const { text, reason, place = "", origin } of records) {
    if (reason === MARKING_BLOCK) ensure(originsByBlockSet, place, () => new Map()).set(text, origin);
  }
  const keyOf = ({ place = "", text }: SecretRecord): string => markKey(place, text);

  const ofOtherBlocks = new Set<string>();
  const remaining: SecretRecord[] = [];
  for (const record of records) {
    const block = record.blocks && record.address ? parseAddress(record.address)?.block : undefined;
    const origins = originsByBlockSet.get(record.blocks ?? "");
    if (record.reason === OF_OTHER_BLOCK || (block && origins && !origins.has(block))) ofOtherBlocks.add(keyOf(record));
    else remaining.push(block ? { ...record, origin: origins?.get(block) } : record);
  }
  return remaining.filter((record) => !record.blocks || record.address || !ofOtherBlocks.has(keyOf(record)));
}
