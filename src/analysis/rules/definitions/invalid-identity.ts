import type { DecodedCall } from "../../../model/records.js";
import { actionOf } from "../action.js";
import { isIdentity, schemaMismatch, unknownValues } from "../problems.js";
import { RELEASES } from "../releases.js";
import { defineRule } from "../rule.js";

const UPGRADE_TITLE = "Invalid resource identity upgrade";
const MISMATCH_TITLE = "Provider produced an identity that doesn't match the schema";
const UNKNOWN_TITLE = "Provider produced invalid identity";

export const invalidIdentity = defineRule({
  name: "invalid-identity",
  revision: 2,
  severity: "error",
  imitates: [
    "terraform.NodeAbstractResourceInstance.validateIdentity",
    "terraform.NodeAbstractResourceInstance.validateIdentityKnown",
    "terraform.upgradeResourceIdentity",
  ],
  documentation: "A resource identity holds an unknown value or does not fit its schema.",
  advice:
    "Set every identity attribute to a known value of the identity schema's type. Only a plan for a new object may leave one unknown.",
  checks: {
    value({ answer, value, place }, report) {
      if (!isIdentity(place)) return;
      const isUpgrade = answer.context.method.kind === "UpgradeResourceIdentity";
      const refusedBy = RELEASES.checkIdentities;
      const mismatch = schemaMismatch(value, place, answer.core);
      if (mismatch) {
        const { title = isUpgrade ? UPGRADE_TITLE : MISMATCH_TITLE } = mismatch;
        report({ ...mismatch, title, refusedBy });
      }

      const unknowns = unknownValues(value);
      if (unknowns.length === 0 || plansNewObject(answer.decoded)) return;
      for (const problem of unknowns)
        report({ ...problem, title: isUpgrade ? UPGRADE_TITLE : UNKNOWN_TITLE, refusedBy });
    },
  },
});

function plansNewObject(decoded: DecodedCall): boolean {
  if (decoded.call.method.kind !== "PlanResourceChange") return false;
  const action = actionOf(decoded);
  return action === "create" || action === "replace";
}
