import { append, ensure, groupBy, only } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { Story, StoryStep } from "../../model/findings.js";
import type { Instance } from "../../model/records.js";
import { fingerprint } from "../../values/equality.js";
import { type Entry, succeeded } from "../sources.js";
import { type Links, type Sighting, Thread } from "./threads.js";

/** Shorter ids, such as `none` or `0`, say nothing about which object has them. */
const MIN_ID_LENGTH = 8;

const keyOf = (typeName: string, text: string): string => `${typeName} ${text}`;

/** Follows each object from call to call, by the state that one call leaves and the next starts from. */
export class ObjectTracker {
  readonly links: Links = new Map();
  private readonly byState = new Map<string, Thread[]>();
  private readonly byId = new Map<string, Thread[]>();
  /** For each launch, method and state, the threads that have yet to make that call. Twins take turns. */
  private turns = new Map<string, Thread[]>();
  private claimedIds = new Set<string>();
  private scope = "";

  /** Objects in different directories or workspaces are never the same. */
  beginSession(scope: string): void {
    this.scope = scope;
    this.turns = new Map();
    this.claimedIds = new Set();
  }

  track(entry: Entry): void {
    const { from, to, config, action, sourceType } = entry.facts;
    const link = (thread: Thread, step: StoryStep): Thread => {
      this.links.set(entry.id, { entry, thread, step, ambiguous: false });
      if (to) this.remember(thread, entry.typeName, to);
      return thread;
    };
    const known = (): Thread => this.takeTurn(entry, sourceType ?? entry.typeName, from ?? "");

    switch (entry.method.name) {
      case "UpgradeResourceState":
        link(known(), "upgrade").isAlive = true;
        break;
      case "MoveResourceState":
        link(known(), "move");
        break;
      case "ImportResourceState":
        link(new Thread(this.scope, "managed"), "import");
        break;
      case "ReadResource":
        link(known(), "read").isAlive = to !== undefined || !succeeded(entry);
        break;
      case "PlanResourceChange":
        link(from ? known() : new Thread(this.scope, "managed", true), "plan");
        break;
      case "ApplyResourceChange": {
        const thread = link(
          from ? known() : new Thread(this.scope, "managed"),
          action === "delete" || action === "create" ? action : "update",
        );
        thread.isAlive = to !== undefined || (from !== undefined && !succeeded(entry));
        thread.appliedConfig = config;
        if (entry.facts.id) append(this.byId, keyOf(entry.typeName, entry.facts.id), thread);
        break;
      }
      case "ReadDataSource":
        link(this.takeTurn(entry, entry.typeName, `config ${config}`, "data"), "read");
        break;
      case "OpenEphemeralResource":
        this.remember(
          link(this.takeTurn(entry, entry.typeName, `config ${config}`, "ephemeral"), "open"),
          entry.typeName,
          `${entry.launch} ${to}`,
        );
        break;
      case "RenewEphemeralResource":
      case "CloseEphemeralResource": {
        const thread = this.takeTurn(entry, entry.typeName, `${entry.launch} ${from}`, "ephemeral");
        this.remember(
          link(thread, entry.method.name.startsWith("Renew") ? "renew" : "close"),
          entry.typeName,
          `${entry.launch} ${to ?? from}`,
        );
        break;
      }
    }
  }

  /** Gives addresses to the threads whose objects a state file holds. A file supplied later may be of any scope. */
  sight(instances: readonly Instance[], when: Omit<Sighting, "addresses">, anyScope = false): void {
    const key = ({ address, typeName, attributes }: Instance): string =>
      `${parseAddress(address).isData} ${typeName} ${fingerprint(attributes)}`;
    for (const [text, twins] of groupBy(instances, key)) {
      const [isData, typeName = "", state = ""] = text.split(" ");
      const mode = isData === "true" ? "data" : "managed";
      const threads = this.candidates(typeName, state, mode, anyScope).slice(0, anyScope ? undefined : twins.length);
      // An object that is there at the start gets its thread now, for the calls to find.
      while (!when.atEnd && mode === "managed" && threads.length < twins.length) {
        threads.push(this.remember(new Thread(this.scope, mode), typeName, state));
      }
      const sighting = { ...when, addresses: [...new Set(twins.map(({ address }) => address))] };
      for (const thread of threads) thread.sightings.push(sighting);
    }
  }

  private remember(thread: Thread, typeName: string, state: string): Thread {
    const threads = ensure(this.byState, keyOf(typeName, state), (): Thread[] => []);
    if (!threads.includes(thread)) threads.push(thread);
    return thread;
  }

  /** The threads that have had this state, newest first: the living or, failing those, the last to die. */
  private candidates(typeName: string, state: string, mode: Story["mode"], anyScope = false): Thread[] {
    const all = (this.byState.get(keyOf(typeName, state)) ?? [])
      .filter((thread) => thread.mode === mode && (anyScope || thread.scope === this.scope))
      .reverse();
    const alive = all.filter(({ isAlive }) => isAlive);
    return alive.length > 0 ? alive : all.slice(0, 1);
  }

  private takeTurn(entry: Entry, typeName: string, state: string, mode: Story["mode"] = "managed"): Thread {
    const waiting = ensure(this.turns, `${entry.launch} ${entry.method.name} ${keyOf(typeName, state)}`, () =>
      this.candidates(typeName, state, mode).reverse(),
    );
    const mayRepeat = mode !== "data" && !/^(Upgrade|Open)/.test(entry.method.name);
    const thread = waiting.pop() ?? (mayRepeat ? this.candidates(typeName, state, mode)[0] : this.withSameId(entry));
    return thread ?? this.remember(new Thread(this.scope, mode), typeName, state);
  }

  /** A run that was not recorded may have changed the state since. The id then still tells, if it is unique. */
  private withSameId({ typeName, launch, facts: { id = "", from = "" } }: Entry): Thread | undefined {
    const key = keyOf(typeName, id);
    const isClaimed = this.claimedIds.has(`${launch} ${key}`);
    this.claimedIds.add(`${launch} ${key}`);
    if (id.length < MIN_ID_LENGTH || isClaimed || this.byState.has(keyOf(typeName, from))) return undefined;
    const thread = only([...new Set(this.byId.get(key))].filter((each) => each.isAlive && each.scope === this.scope));
    return thread && this.remember(thread, typeName, from);
  }
}
