/** The causes that lie in what happened to an object earlier. */
import type { Cause } from "../../model/cause.js";
import { optionValues } from "../../model/command-line.js";
import { requestOf } from "../../protocol/messages.js";
import { formatPath, type Path } from "../../values/path.js";
import { leavesWhere, textOf, type Value } from "../../values/value.js";
import { settledActionOf } from "../changes/action.js";
import type { PlanHistory } from "../changes/history.js";
import type { Transition } from "../changes/transitions.js";
import { type CallEntry, succeeded } from "../sources.js";
import { because, type Diagnosis } from "./diagnosis.js";
import type { Instances } from "./instances.js";
import type { Neighbours } from "./neighbours.js";
import { addressBeside, pendingDependency } from "./pending.js";

/** The stored value is from an import or a move, and no apply has followed. */
export function adopted({ adopted: link }: PlanHistory): Diagnosis | undefined {
  if (!link) return undefined;
  const { id } = link.entry;
  if (link.step === "move") {
    const message = `The stored value came from the move to this type (call ${id}).`;
    const advice = "Set the argument to the value that the move gave it, if the object is to stay as it is.";
    return { cause: { kind: "move", certain: true, message, call: id }, advice };
  }
  const message = `The stored value came from the import (call ${id}), which cannot see the configuration. It fills in what the API has, or a default.`;
  const advice =
    "If the object is right as it is, set the argument to the imported value, or put it in `ignore_changes`.";
  return { cause: { kind: "import", certain: true, message, call: id }, advice };
}

/** The two versions, if a call was made to another version of the provider than `earlier` was. */
export function versionChange(
  earlier: CallEntry | undefined,
  later: CallEntry,
  instances: Instances,
): { from: string; to: string } | undefined {
  const from = earlier && instances.launchOf(earlier).version;
  const to = instances.launchOf(later).version;
  return from && to && from !== to ? { from, to } : undefined;
}

/** The plan is made by another version of the provider than the one that last wrote the object or agreed with it. */
export function otherVersion({ plan, settled }: PlanHistory, instances: Instances): Diagnosis | undefined {
  const versions = versionChange(settled, plan, instances);
  if (!settled || !versions) return undefined;
  const message = `Version ${versions.from} of the provider left the object so (call ${settled.id}), and ${versions.to} makes this plan.`;
  const advice = "Compare the provider's changelog between the two versions, and keep the old one meanwhile.";
  return { cause: { kind: "upgrade", certain: false, message, call: settled.id }, advice };
}

/** Such as `3.0.0 upgrades the state that 2.17.0 wrote (schema version 1)`, with another verb. */
export function describeUpgrade(upgrade: CallEntry, verb: string, instances: Instances): string {
  const isWrite = ({ id, facts, method }: CallEntry): boolean =>
    id < upgrade.id && facts.to !== undefined && method.kind === "ApplyResourceChange";
  const writer = instances.storyOf(upgrade).findLast(({ entry }) => isWrite(entry))?.entry;
  const { version } = instances.launchOf(upgrade);
  const from = versionChange(writer, upgrade, instances)?.from;
  const schemaVersion = textOf(requestOf(instances.sources.decode(upgrade.id)).fieldValue("version")) || "0";
  const reader = version ? `Version ${version} of the provider` : "The provider";
  return `${reader} ${verb} the state${from ? ` that ${from} wrote` : ""} (schema version ${schemaVersion})`;
}

export function changedInUpgrade({ entry }: Transition, instances: Instances): Diagnosis {
  return {
    cause: {
      kind: "upgrade",
      certain: true,
      message: `${describeUpgrade(entry, "changed it in", instances)}.`,
      call: entry.id,
    },
    blame: "provider",
    advice:
      "A state upgrader must give the value that an unchanged configuration plans. Keep the old version of the provider meanwhile.",
  };
}

/** `agreeing` is an earlier read that returned the stored value. Without one, this is a guess. */
export function outsideChange(read: Transition, agreeing: CallEntry | undefined): Diagnosis {
  const message = agreeing
    ? `It was changed outside Terraform: an earlier read (call ${agreeing.id}) still had the stored value.`
    : "It is computed, and the read gives another value than is stored, as after a change outside Terraform.";
  return {
    cause: { kind: "outside-change", certain: agreeing !== undefined, message, call: read.entry.id },
    blame: "unknown",
    advice: "Apply the plan to undo that change, or put it into the configuration to keep it.",
  };
}

/** The paths at which a read has the texts that it left out at `path`. */
export function returnedElsewhere(lost: readonly string[], { after }: Transition, config: Value): Path | undefined {
  const pathsOf = (root: Value): Path[] =>
    leavesWhere(root, (leaf) => lost.includes(textOf(leaf))).map(({ path }) => path.slice(0, 1));
  const configured = new Set(pathsOf(config).map(formatPath));
  return pathsOf(after).find((path) => !configured.has(formatPath(path)));
}

export function vanished(read: Transition, agreeing: CallEntry | undefined, ignoresChanges: boolean): Diagnosis {
  const remark = ignoresChanges ? " ignore_changes cannot stop that, because it does not apply to a create." : "";
  const message = `The provider did not find the object, or no longer accepts it, so core drops it from the state.${remark}`;
  const cause: Cause = { kind: "vanished", certain: true, message, call: read.entry.id };
  if (agreeing) {
    const since = `An earlier read (call ${agreeing.id}) still found it, so it was deleted outside Terraform or has expired.`;
    return { cause: because(cause, { kind: "outside-change", certain: false, message: since, call: read.entry.id }) };
  }
  const advice =
    "If the object was deleted outside Terraform, this is right. If it exists, the provider's Read looks in the wrong place, or is too strict.";
  return { cause, advice };
}

export function tainted({ plan, lastWrite }: PlanHistory, instances: Instances): Diagnosis {
  const hasFailed = lastWrite?.facts.action === "create" && !succeeded(lastWrite);
  const message = `The object is tainted${hasFailed ? `, because its create failed (call ${lastWrite.id})` : ""}.`;
  // Without core's word, a resource that is removed and a similar one that is added make the same calls.
  const certain = settledActionOf(plan, instances) !== undefined || instances.hasCertainAddress(plan);
  return {
    cause: { kind: "requested", certain, message, call: hasFailed ? lastWrite.id : undefined },
    blame: "input",
    advice: `If the object is sound, \`${instances.programOf(plan)} untaint\` keeps it.`,
  };
}

/** Core replaces an object that the provider would keep. */
export function requested({ plan }: PlanHistory, neighbours: Neighbours): Diagnosis {
  const { instances } = neighbours;
  const diagnosis = (cause: Omit<Cause, "kind">): Diagnosis => ({
    cause: { ...cause, kind: "requested" },
    blame: "input",
  });
  const isNamed = optionValues(instances.sessionOf(plan).command, "replace").includes(instances.addressOf(plan) ?? "");
  if (isNamed) return diagnosis({ certain: true, message: "The command line names it with -replace." });

  const block = instances.blockOf(plan);
  const triggers = block?.lifecycle.replace_triggered_by;
  if (!block || triggers === undefined) {
    return diagnosis({ certain: true, message: "Core was asked to, with -replace or replace_triggered_by." });
  }
  const names = block.references.filter((name) =>
    triggers.split(/[^\w.-]+/).some((each) => `${each}.`.startsWith(`${name}.`)),
  );
  const [trigger] = names.flatMap(
    (name) => pendingDependency(addressBeside(block, name), "has replace_triggered_by on", plan, neighbours) ?? [],
  );
  return diagnosis(trigger ?? { certain: true, message: "Something in its replace_triggered_by changes." });
}
