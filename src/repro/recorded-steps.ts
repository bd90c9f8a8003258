/** Turns the episodes of a recorded resource into the steps of a reproduction. */
import { isInApply } from "../analysis/episodes.js";
import { groupBy, unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { parseAddress } from "../model/address.js";
import { chainOf } from "../model/cause.js";
import type { Finding } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import { type Call, hasSucceeded, type Launch, type Session } from "../model/records.js";
import { bestAddress } from "../model/subject.js";
import { requestOf } from "../protocol/messages.js";
import { isIdentifier } from "../values/path.js";
import { isWhollyKnown, NULL, type Value } from "../values/value.js";
import { atApply, withLateValues } from "./arguments.js";
import { RecordedResource } from "./recorded-resource.js";
import { comesBefore, References, type Resolved } from "./references.js";
import { addressOf, type CommandStep, type ResourceBlock, takeName } from "./reproduction.js";
import type { Start } from "./start.js";
import { configOfState } from "./state-config.js";

/** The name of a call's block, without its module and key. */
function blockName(call: Call): string {
  const name = parseAddress(bestAddress(call) ?? "")
    ?.block.split(".")
    .at(-1);
  return name !== undefined && isIdentifier(name) ? name : "example";
}

/** The resource at fault, and then the others of its provider in the same state, up to the session at fault. */
function resourcesAround(recording: Recording, faulty: Call): [RecordedResource, ...RecordedResource[]] {
  const all = recording.sessions();
  const own = all.find(({ id }) => id === faulty.session) as Session;
  const sessions = all
    .filter(
      ({ id, directory, workspace }) => id <= own.id && directory === own.directory && workspace === own.workspace,
    )
    .map(({ id }) => id);
  const calls = [...recording.calls({ sessions })].filter(
    ({ provider, story }) => provider === faulty.provider && story !== null,
  );
  const byStory = groupBy(calls, ({ story }) => story);
  const ownCalls = byStory.get(faulty.story) ?? [faulty];
  byStory.delete(faulty.story);

  const namesByType = new Map(
    unique([faulty, ...calls].map(({ typeName }) => typeName)).map((type) => [type, new Set<string>()]),
  );
  const resourceOf = (ofStory: readonly Call[]): RecordedResource => {
    const last = ofStory.at(-1) as Call;
    const name = takeName(blockName(last), namesByType.get(last.typeName) as Set<string>);
    return new RecordedResource(recording, ofStory as [Call], name);
  };
  return [resourceOf(ownCalls), ...[...byStory.values()].map(resourceOf)];
}

export class RecordedSteps {
  readonly main: RecordedResource;
  /** The keys of the episodes that become steps, in order. */
  readonly keys: readonly [string, ...string[]];
  /** The resources that write to the same object. */
  private readonly rivals: readonly RecordedResource[];
  private readonly references: References;

  constructor(
    private readonly recording: Recording,
    private readonly faulty: Call,
    private readonly finding: Finding | undefined,
  ) {
    const [main, ...others] = resourcesAround(recording, faulty);
    const conflicts = chainOf(finding?.cause).filter(({ kind }) => kind === "other-object");
    const isRival = ({ calls }: RecordedResource): boolean =>
      calls.some((call) => conflicts.some(({ address }) => address === bestAddress(call)));
    this.main = main;
    this.rivals = others.filter(isRival);
    this.references = new References([main, ...others]);

    const lastIndex = main.episodes.findIndex(({ calls }) => calls.some(({ id }) => id === faulty.id));
    const episodes = main.episodes.slice(0, lastIndex + 1);
    const isApplied = (key: string): boolean =>
      [main, ...this.rivals].some((each) => each.callsIn(key).some(isInApply));
    const keys = unique(episodes.map(({ key }) => key)).filter((key) => isApplied(key) || key === episodes.at(-1)?.key);
    // What came before the object was last created matters only if an earlier object is in its way.
    const start = conflicts.length > 0 ? 0 : keys.findLastIndex((key) => !main.hasPriorObjectIn(key));
    this.keys = keys.slice(Math.max(start, 0)) as [string];
  }

  /** The last step is only a plan, unless the fault needs the apply. */
  get lastCommand(): CommandStep["command"] {
    const key = this.keys.at(-1) as string;
    const needsApply = this.finding ? isInApply(this.faulty) : this.main.callsIn(key).some(isInApply);
    return needsApply ? this.applyCommand(key) : "plan";
  }

  steps(): CommandStep[] {
    return this.keys.map((key, index) => {
      if (index === this.keys.length - 1) return this.step(key, this.lastCommand);
      const fails = this.main.callsIn(key).some((call) => !hasSucceeded(call));
      return { ...this.step(key, this.applyCommand(key)), fails };
    });
  }

  /** The only step, for an object that is in a state file. Nothing that it refers to is needed. */
  stepOnState(): CommandStep {
    const [key] = this.keys;
    const resources = [this.blockOf(this.main, this.main.configIn(key), key)];
    return { ...this.step(key, "plan"), resources, skipsRefresh: this.faulty.step !== "read" };
  }

  /** A step that creates the objects which the first episode starts from. */
  creationStep(start: Start): CommandStep {
    const [key] = this.keys;
    const configOf = (resource: RecordedResource): Value => {
      const config = atApply(resource.configIn(key));
      if (start === "same config") return config;
      return configOfState(resource.blockIn(key), resource.priorStateIn(key), config);
    };
    const step = this.step(key, "apply", (resource) =>
      resource.hasPriorObjectIn(key) ? configOf(resource) : undefined,
    );
    return { ...step, settings: atApply(step.settings) };
  }

  private applyCommand(key: string): CommandStep["command"] {
    return this.main.isRemovedIn(key) ? "destroy" : "apply";
  }

  private step(
    key: string,
    command: CommandStep["command"],
    configOf = (resource: RecordedResource): Value | undefined => this.configAt(resource, key),
  ): CommandStep {
    const calls = this.main.callsIn(key);
    const { launch } = calls.find(({ step }) => step === "plan") ?? calls.find(isInApply) ?? (calls.at(-1) as Call);
    const build = { version: this.launchOf(launch).version, schemas: this.recording.schemas(launch) };
    return { command, build, settings: this.settingsOf(launch, calls), resources: this.blocks(key, configOf) };
  }

  /** A resource that has no call in an episode is as it was in its last episode before that. */
  private configAt(resource: RecordedResource, key: string): Value | undefined {
    if (resource === this.main) return resource.configIn(key);
    if (resource.callsIn(key).length > 0) return resource.isRemovedIn(key) ? undefined : resource.configIn(key);
    const startId = this.main.callsIn(key)[0]?.id ?? 0;
    const earlier = resource.episodes.findLast(({ calls }) =>
      calls.some((call) => isInApply(call) && call.id < startId),
    );
    return earlier && !resource.isRemovedIn(earlier.key) ? atApply(resource.configIn(earlier.key)) : undefined;
  }

  /** The resource at fault, its rivals, and all that they refer to. */
  private blocks(key: string, configOf: (resource: RecordedResource) => Value | undefined): ResourceBlock[] {
    const isPresent = (resource: RecordedResource): boolean => configOf(resource) !== undefined;
    const owners = [this.main, ...this.rivals].filter(isPresent);
    const resolve = (resource: RecordedResource): Resolved =>
      this.references.resolve(resource, configOf(resource) ?? NULL, isPresent);
    // If several resources write to one object, the last write stays. Where the writes are not recorded, the resource at
    // fault goes first, since its finding says that another has overwritten its values.
    const isMainFirst = this.main.hasPriorObjectIn(this.keys[0]) && resolve(this.main).sources.size === 0;
    const writesBefore = (one: RecordedResource, other: RecordedResource): boolean =>
      isMainFirst && (one === this.main) !== (other === this.main) ? one === this.main : comesBefore(one, other);
    const blocks = new Map<RecordedResource, ResourceBlock>();
    const needed = new Set(owners);
    // The loop also visits the resources that it adds.
    for (const resource of needed) {
      const { config, sources } = resolve(resource);
      for (const source of sources) needed.add(source);
      const earlierOwners = owners.includes(resource) ? owners.filter((other) => writesBefore(other, resource)) : [];
      const dependsOn = earlierOwners.filter((other) => !sources.has(other)).map(addressOf);
      blocks.set(resource, { ...this.blockOf(resource, config, key), dependsOn });
    }
    return [...blocks].sort(([a], [b]) => (comesBefore(a, b) ? -1 : 1)).map(([, block]) => block);
  }

  private blockOf(resource: RecordedResource, config: Value, key: string): ResourceBlock {
    const { mode, typeName, name } = resource;
    const imported = resource.callIn(key, "import");
    const importId = imported && requestOf(this.recording.decode(imported)).fieldValue("id");
    if (importId?.kind === "null") throw new TfwireError("cannot reproduce an import by identity");
    return { mode, typeName, name, config, importId, ignoresAllChanges: resource.ignoresAllIn(key) };
  }

  launchOf(id: number): Launch {
    return this.recording.launches().find((launch) => launch.id === id) as Launch;
  }

  /** What was unknown in a launch's settings becomes what the apply had there, or else an earlier command. */
  private settingsOf(launch: number, episodeCalls: readonly Call[]): Value {
    const settingsIn = (id: number): Value[] =>
      [...this.recording.calls({ launch: id })]
        .filter(({ method }) => method.subject === "provider")
        .slice(-1)
        .map((call) => requestOf(this.recording.decode(call)).config);
    const [planned = NULL] = settingsIn(launch);
    if (isWhollyKnown(planned)) return planned;
    const lastId = episodeCalls.at(-1)?.id ?? 0;
    const launches = unique(this.main.calls.filter(({ id }) => id <= lastId).map((call) => call.launch));
    return withLateValues(planned, launches.flatMap(settingsIn).findLast(isWhollyKnown));
  }
}
