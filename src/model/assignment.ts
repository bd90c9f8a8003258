/** The assignment problem: giving each claimant an item of its own, at the lowest total cost. */
import { append, minBy } from "../collections.js";

/** For each claimant, the items that it may get, each with its cost. */
export type Costs<Claimant, Item> = ReadonlyMap<Claimant, ReadonlyMap<Item, number>>;

/** One way for an item to change hands: `taker` gets it, and gives up `givenUp` unless it had nothing. */
interface Move<Claimant, Item> {
  readonly item: Item;
  readonly taker: Claimant;
  readonly givenUp?: Move<Claimant, Item>;
  /** What this move and those before it add to the total, at the current prices. */
  readonly cost: number;
}

/** The Hungarian method, which adds one claimant at a time along the cheapest chain of moves. */
export class Assignment<Claimant, Item> {
  private readonly holders = new Map<Item, Claimant>();
  /** An item's price rises with the demand for it. That keeps every further move from having a negative cost. */
  private readonly prices = new Map<Item, number>();
  private readonly claimants = new Map<Item, Claimant[]>();

  /** If there are not enough items, the later claimants get none. */
  constructor(private readonly costs: Costs<Claimant, Item>) {
    for (const [claimant, items] of costs) {
      for (const item of items.keys()) append(this.claimants, item, claimant);
      this.add(claimant);
    }
  }

  /** Whether every claimant has an item. */
  get isComplete(): boolean {
    return this.holders.size === this.costs.size;
  }

  holderOf(item: Item): Claimant | undefined {
    return this.holders.get(item);
  }

  /** All that the holder of `held` could have, whatever the cost, if every other holder must still get an item. */
  alternativesTo(held: Item): Item[] {
    const holder = this.holders.get(held);
    if (holder === undefined) return [];
    const itemsByHolder = new Map([...this.holders].map(([item, each]) => [each, item]));
    const available = new Set([...this.claimants.keys()].filter((item) => item === held || !this.holders.has(item)));
    // A claimant that can move to an available item makes its own available. The loop also visits what it adds.
    for (const item of available) {
      for (const claimant of this.claimants.get(item) ?? []) {
        const vacated = itemsByHolder.get(claimant);
        if (vacated !== undefined) available.add(vacated);
      }
    }
    return [...(this.costs.get(holder)?.keys() ?? [])].filter((item) => available.has(item));
  }

  /** Dijkstra's search, from the claimant to the nearest item that nobody holds. */
  private add(claimant: Claimant): void {
    const open = new Map<Item, Move<Claimant, Item>>();
    const settled = new Map<Item, Move<Claimant, Item>>();
    const offer = (taker: Claimant, givenUp?: Move<Claimant, Item>): void => {
      const costSoFar = givenUp ? givenUp.cost - this.pricedCost(taker, givenUp.item) : 0;
      for (const item of this.costs.get(taker)?.keys() ?? []) {
        const cost = costSoFar + this.pricedCost(taker, item);
        const isCheaper = cost < (open.get(item)?.cost ?? Number.POSITIVE_INFINITY);
        if (isCheaper && !settled.has(item)) open.set(item, { item, taker, givenUp, cost });
      }
    };

    offer(claimant);
    while (true) {
      const cheapest = minBy(open.values(), ({ cost }) => cost);
      if (!cheapest) return;
      const holder = this.holders.get(cheapest.item);
      if (holder === undefined) {
        this.carryOut(cheapest, settled.values());
        return;
      }
      open.delete(cheapest.item);
      settled.set(cheapest.item, cheapest);
      offer(holder, cheapest);
    }
  }

  private carryOut(last: Move<Claimant, Item>, cheaper: Iterable<Move<Claimant, Item>>): void {
    for (const { item, cost } of cheaper) this.prices.set(item, this.priceOf(item) + last.cost - cost);
    for (let move: Move<Claimant, Item> | undefined = last; move; move = move.givenUp) {
      this.holders.set(move.item, move.taker);
    }
  }

  private pricedCost(claimant: Claimant, item: Item): number {
    return (this.costs.get(claimant)?.get(item) ?? 0) + this.priceOf(item);
  }

  private priceOf(item: Item): number {
    return this.prices.get(item) ?? 0;
  }
}
