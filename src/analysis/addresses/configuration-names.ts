/** What the configuration alone can say about a call's address, in a session that has no log of core's. */
import { groupBy, only } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import { mayMakeCall } from "../../model/block-matching.js";
import { type Configuration, type ResourceBlock, typeKey, typeKeyOf } from "../../model/configuration.js";
import { requestOf } from "../../protocol/messages.js";
import type { Sources } from "../sources.js";
import type { Link } from "../stories/histories.js";

export interface Name {
  readonly address: string;
  readonly isCertain: boolean;
}

export class ConfigurationNames {
  private readonly blocksByType: ReadonlyMap<string, ResourceBlock[]>;

  /** `configuration` must be complete. */
  constructor(
    configuration: Configuration,
    private readonly sources: Sources,
  ) {
    this.blocksByType = groupBy(configuration.blocks, typeKeyOf);
  }

  /**
   * Names a call if just one block can have made it, and that block has just one instance. It leaves a call to
   * `addressInState`, unless that instance cannot have made it, as after a `moved` block.
   */
  nameOf({ entry, history, step }: Link, addressInState: string | null): Name | undefined {
    if (step === "validate" || entry.facts.config === undefined) return undefined;
    const blocks = this.blocksByType.get(typeKey(history.mode, entry.typeName)) ?? [];
    const { config } = requestOf(this.sources.decode(entry.id));
    const hasPriorState = entry.facts.from !== undefined;

    const stated = addressInState === null ? undefined : parseAddress(addressInState);
    const statedBlock = blocks.find(({ address }) => address === stated?.block);
    if (stated && statedBlock && mayMakeCall(statedBlock, stated.keys, config, hasPriorState)) return undefined;

    const block = only(blocks.filter((each) => mayMakeCall(each, [], config, hasPriorState)));
    // An object with a prior state may be one that is imported without a block.
    if (block && !block.isRepeated) return { address: block.address, isCertain: !hasPriorState };
    return addressInState === null ? undefined : { address: addressInState, isCertain: false };
  }
}
