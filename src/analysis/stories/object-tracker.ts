import { append, ensure, groupBy, only, unique } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { Story, StoryStep } from "../../model/findings.js";
import type { Instance } from "../../model/records.js";
import type { Method } from "../../protocol/methods.js";
import { fingerprint } from "../../values/equality.js";
import { type CallEntry, type Sources, succeeded } from "../sources.js";
import { Link, type Links, ObjectHistory } from "./histories.js";
import { chooseByConfig } from "./same-state.js";

/** Shorter ids, such as `none` or `0`, are too common to identify an object. */
const MIN_ID_LENGTH = 8;
/** Configurations are compared only if at most this many objects have had a state, which keeps linking close to linear. */
const MAX_COMPARED = 16;

/** What an object is recognised by. */
interface ObjectKey {
  readonly mode: Story["mode"];
  readonly typeName: string;
  /** The fingerprint of its state or, for a call that starts from no state, what `configKey` or `privateKey` gives. */
  readonly state: string;
}

/** The instances of a state file that have the same type and values, and so cannot be told apart. */
interface IdenticalInstances {
  readonly key: ObjectKey;
  readonly count: number;
  readonly addresses: readonly string[];
}

function textKey(typeName: string, text: string): string {
  return `${typeName} ${text}`;
}

/** The object that a call about a managed resource starts from. A move starts from an object of another type. */
function priorStateKey({ typeName, facts }: CallEntry): ObjectKey {
  return { mode: "managed", typeName: facts.sourceType ?? typeName, state: facts.from ?? "" };
}

/** Reading a data source and opening an ephemeral resource start from a configuration alone. */
function configKey({ typeName, facts }: CallEntry, mode: Story["mode"]): ObjectKey {
  return { mode, typeName, state: `config ${facts.config}` };
}

/** An open ephemeral resource is known by its private data, and only within the launch that opened it. */
function privateKey({ typeName, launch }: CallEntry, privateData: string | undefined): ObjectKey {
  return { mode: "ephemeral", typeName, state: `${launch} ${privateData}` };
}

function groupIdentical(instances: readonly Instance[]): IdenticalInstances[] {
  const keyed = instances
    .filter(({ planned }) => !planned)
    .map(({ address, typeName, attributes }) => {
      const mode = parseAddress(address)?.mode ?? "managed";
      const key: ObjectKey = { mode, typeName, state: fingerprint(attributes) };
      return { address, key };
    });
  const groups = groupBy(keyed, ({ key }) => `${key.mode} ${textKey(key.typeName, key.state)}`);
  return [...groups.values()].flatMap((group) => {
    const addresses = unique(group.map(({ address }) => address));
    return group[0] ? [{ key: group[0].key, count: group.length, addresses }] : [];
  });
}

/** The objects that still exist, newest first. If none does, the newest of the others. `histories` is oldest first. */
function preferExisting(histories: readonly ObjectHistory[]): ObjectHistory[] {
  const newestFirst = histories.toReversed();
  const existing = newestFirst.filter(({ exists }) => exists);
  return existing.length > 0 ? existing : newestFirst.slice(0, 1);
}

/** The same objects, with those that pass `test` first. */
function preferring(histories: readonly ObjectHistory[], test: (history: ObjectHistory) => boolean): ObjectHistory[] {
  return histories.length < 2
    ? [...histories]
    : [...histories.filter(test), ...histories.filter((each) => !test(each))];
}

/** Follows each object from call to call: the state that one call returns is the state that the next one is sent. */
export class ObjectTracker {
  readonly links: Links = new Map();
  /** For each type and state, the objects that have ever had it, oldest first. */
  private readonly byState = new Map<string, Set<ObjectHistory>>();
  /** For each type and `id` attribute, the objects that an apply gave it. */
  private readonly byId = new Map<string, ObjectHistory[]>();
  /** For each launch, method and state, the objects that have not had that call yet, oldest first. */
  private readonly awaitingCall = new Map<string, ObjectHistory[]>();
  /** For each launch and method, the objects that have had that call, with whatever state. */
  private readonly called = new Map<string, Set<ObjectHistory>>();
  /** Each launch, type and id that `findById` has been asked for. */
  private readonly idsLookedUp = new Set<string>();
  private workspace = "";

  constructor(private readonly sources: Sources) {}

  /** `workspace` is the session's `workspaceKey`. Its calls are matched only with objects of that workspace. */
  beginSession(workspace: string): void {
    this.workspace = workspace;
    this.awaitingCall.clear();
    this.called.clear();
    this.idsLookedUp.clear();
  }

  /** Links a call to its object. Validations, and calls that concern no resource, are ignored. */
  track(entry: CallEntry): void {
    const { from, to } = entry.facts;
    switch (entry.method.kind) {
      case "UpgradeResourceState": {
        const history = this.objectFor(entry, priorStateKey(entry));
        this.link(entry, history, "upgrade");
        history.latestUpgrade = entry;
        history.exists = true;
        break;
      }
      case "MoveResourceState":
        this.link(entry, this.objectFor(entry, priorStateKey(entry)), "move");
        break;
      case "ImportResourceState":
        this.link(entry, new ObjectHistory(this.workspace, "managed"), "import");
        break;
      case "ReadResource": {
        const history = this.objectFor(entry, priorStateKey(entry));
        this.link(entry, history, "read");
        history.exists = to !== undefined || !succeeded(entry);
        break;
      }
      case "PlanResourceChange": {
        const history = from
          ? this.objectFor(entry, priorStateKey(entry))
          : ObjectHistory.ofPlannedObject(this.workspace);
        this.link(entry, history, "plan");
        break;
      }
      case "ApplyResourceChange":
        this.trackApply(entry);
        break;
      case "ReadDataSource":
        this.link(entry, this.objectFor(entry, configKey(entry, "data")), "read");
        break;
      case "OpenEphemeralResource": {
        const history = this.objectFor(entry, configKey(entry, "ephemeral"));
        this.link(entry, history, "open");
        this.remember(history, privateKey(entry, to));
        break;
      }
      case "RenewEphemeralResource":
      case "CloseEphemeralResource": {
        const history = this.objectFor(entry, privateKey(entry, from));
        this.link(entry, history, entry.method.kind === "RenewEphemeralResource" ? "renew" : "close");
        this.remember(history, privateKey(entry, to ?? from));
        break;
      }
    }
  }

  /**
   * Takes addresses from the state at a session's start. Objects that are new to the tracker are added for the calls to
   * find.
   */
  readStartState(instances: readonly Instance[], session: number): void {
    for (const { key, count, addresses } of groupIdentical(instances)) {
      const histories = this.candidatesInFile(key, addresses).slice(0, count);
      while (key.mode === "managed" && histories.length < count) histories.push(this.addObject(key));
      const evidence = { session, atEnd: false, addresses };
      for (const history of histories) {
        history.addressEvidence.push(evidence);
        history.latestState = key.state;
      }
    }
  }

  /** Takes addresses from the state at a session's end. */
  readEndState(instances: readonly Instance[], session: number, isUnchanged: boolean): void {
    for (const { key, count, addresses } of groupIdentical(instances)) {
      const evidence = { session, atEnd: true, isUnchanged, addresses };
      const candidates = isUnchanged ? this.candidatesInFile(key, addresses) : this.candidates(key);
      for (const history of candidates.slice(0, count)) history.addressEvidence.push(evidence);
    }
  }

  /** Takes addresses from a file that was given with `--state` or `--plan`, and that may be of any workspace. */
  readGivenState(instances: readonly Instance[], newestSession: number): void {
    for (const { key, addresses } of groupIdentical(instances)) {
      const evidence = { session: newestSession, atEnd: true, isGiven: true, addresses };
      for (const history of preferExisting(this.everHad(key))) history.addressEvidence.push(evidence);
    }
  }

  private trackApply(entry: CallEntry): void {
    const { from, to, config, action, id } = entry.facts;
    const history = from ? this.objectFor(entry, priorStateKey(entry)) : new ObjectHistory(this.workspace, "managed");
    this.link(entry, history, action === "delete" || action === "create" ? action : "update");
    const failedToChange = from !== undefined && !succeeded(entry);
    history.exists = to !== undefined || failedToChange;
    history.appliedConfig = config;
    if (id) append(this.byId, textKey(entry.typeName, id), history);
  }

  private link(entry: CallEntry, history: ObjectHistory, step: StoryStep): void {
    const { id, typeName, facts } = entry;
    this.links.set(id, new Link(entry, history, step));
    if (facts.config) history.latestConfig = facts.config;
    if (!facts.to) return;
    this.remember(history, { typeName, state: facts.to });
    history.latestState = facts.to;
  }

  private remember(history: ObjectHistory, { typeName, state }: Omit<ObjectKey, "mode">): void {
    ensure(this.byState, textKey(typeName, state), () => new Set()).add(history);
  }

  private addObject(key: ObjectKey): ObjectHistory {
    const history = new ObjectHistory(this.workspace, key.mode);
    this.remember(history, key);
    return history;
  }

  /** The objects of any workspace that have ever had this state, oldest first. */
  private everHad({ mode, typeName, state }: ObjectKey): ObjectHistory[] {
    const histories = this.byState.get(textKey(typeName, state)) ?? [];
    return [...histories].filter((history) => history.mode === mode);
  }

  /** The objects of the current workspace that a call with this state can concern, the most likely first. */
  private candidates(key: ObjectKey): ObjectHistory[] {
    const existing = preferExisting(this.everHad(key).filter(({ workspaceKey }) => workspaceKey === this.workspace));
    // Two resources that manage one object take on each other's states in turn.
    return preferring(existing, ({ latestState }) => latestState === key.state);
  }

  /** A plan stores nothing, so a state file can be older than an object's latest state. Its address then tells more. */
  private candidatesInFile(key: ObjectKey, addresses: readonly string[]): ObjectHistory[] {
    const address = only(addresses);
    return preferring(
      this.candidates(key),
      ({ addressEvidence }) => only(addressEvidence.at(-1)?.addresses) === address,
    );
  }

  /** The object that a call concerns. If several have the same state, each gets one call of a method in a launch. */
  private objectFor(entry: CallEntry, key: ObjectKey): ObjectHistory {
    const called = this.calledIn(entry.launch, entry.method.kind);
    const history =
      this.findByConfig(entry, key, called) ?? this.findByState(entry, key, called) ?? this.addObject(key);
    called.add(history);
    return history;
  }

  private calledIn(launch: number, kind: Method["kind"]): Set<ObjectHistory> {
    return ensure(this.called, `${launch} ${kind}`, () => new Set());
  }

  /** Chooses for a plan or an apply, if a few objects have had its prior state. `called` is as for `findByState`. */
  private findByConfig(
    entry: CallEntry,
    key: ObjectKey,
    called: ReadonlySet<ObjectHistory>,
  ): ObjectHistory | undefined {
    if (key.mode !== "managed" || entry.facts.config === undefined) return undefined;
    const count = this.byState.get(textKey(key.typeName, key.state))?.size ?? 0;
    if (count < 2 || count > MAX_COMPARED) return undefined;
    const waiting = this.candidates(key).filter((history) => history.latestState === key.state && !called.has(history));
    // Core plans an object after it has read it. It does neither for one that a `removed` block forgets.
    const read = this.calledIn(entry.launch, "ReadResource");
    const refreshed = waiting.filter((history) => read.has(history));
    return chooseByConfig(entry, refreshed.length > 0 ? refreshed : waiting, this.sources);
  }

  /** `called` has the objects that have had a call of this method in this launch. */
  private findByState(entry: CallEntry, key: ObjectKey, called: ReadonlySet<ObjectHistory>): ObjectHistory | undefined {
    const { kind } = entry.method;
    // An object can have got this state from its own call. The next call with that state is then about another object.
    const candidates = (): ObjectHistory[] => preferring(this.candidates(key), (history) => !called.has(history));
    const callKey = `${entry.launch} ${kind} ${textKey(key.typeName, key.state)}`;
    const next = ensure(this.awaitingCall, callKey, () => candidates().reverse()).pop();
    if (next) return next;

    // An object gets these calls only once in a launch, so a further one must concern another object.
    const isOncePerObject =
      kind === "UpgradeResourceState" || kind === "ReadDataSource" || kind === "OpenEphemeralResource";
    return isOncePerObject ? this.findById(entry) : candidates()[0];
  }

  /**
   * A run that was not recorded may have changed an object's state. Its `id` still identifies it, if that is unique.
   */
  private findById({ typeName, launch, facts }: CallEntry): ObjectHistory | undefined {
    const { id = "", from = "" } = facts;
    const idKey = textKey(typeName, id);
    const wasLookedUp = this.idsLookedUp.has(`${launch} ${idKey}`);
    this.idsLookedUp.add(`${launch} ${idKey}`);
    const isKnownState = this.byState.has(textKey(typeName, from));
    if (id.length < MIN_ID_LENGTH || wasLookedUp || isKnownState) return undefined;

    const withId = unique(this.byId.get(idKey) ?? []);
    const history = only(withId.filter(({ exists, workspaceKey }) => exists && workspaceKey === this.workspace));
    if (history) this.remember(history, { typeName, state: from });
    return history;
  }
}
