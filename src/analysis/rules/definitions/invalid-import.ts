import { groupBy } from "../../../collections.js";
import { contextFor } from "../../../protocol/slots.js";
import { isNull } from "../../../values/value.js";
import { succeeded } from "../../sources.js";
import { writeOnlyValues } from "../problems.js";
import { RELEASES } from "../releases.js";
import { atCall, defineRule, type Problem } from "../rule.js";

const NOT_FOUND: Problem = {
  title: "Cannot import non-existent remote object",
  blame: "unknown",
  message: "The read after the import found no object.",
  path: [],
};

export const invalidImport = defineRule({
  name: "invalid-import",
  revision: 2,
  severity: "error",
  imitates: ["terraform.NodePlannableResourceInstance.importState", "terraform.graphNodeImportState.Execute"],
  documentation:
    "An import block gets no result or several. Or a result does not fit the schema, lacks its type, state or identity, holds a write-only value, or is not found by the next read.",
  advice:
    "An importer returns exactly one object, with its type name and enough state for a read. When nothing has that id, return an error.",
  undecodableIn: "ImportResourceState",
  checks: {
    answer: {
      ImportResourceState({ context, core, request, response, isDeferred, isImportCommand }, report) {
        const fail = (message: string, title?: string): void => report({ message, title, path: [] });
        const results = response.imported_resources;
        const isByIdentity = request.identity.isPresent;
        // The `terraform import` command takes any number of results.
        const needsOneResult = !isImportCommand && !isDeferred;

        if (needsOneResult && results.length === 0) {
          fail("An import block needs exactly one result, and got none.", "Import returned no resources");
        }
        if (needsOneResult && results.length > 1) {
          const message = `An import block needs exactly one result, and got ${results.length}.`;
          fail(message, "Multiple import states not supported");
        }
        for (const { type_name: typeName, state, identity } of results) {
          if (typeName === "") fail("An imported resource has no type_name.");
          if (needsOneResult && !isByIdentity && isNull(state)) {
            fail("The imported state is null.", "Import returned null resource");
          }
          if (isByIdentity && isNull(identity.identity_data)) fail("An import by identity returned no identity.");
          for (const problem of writeOnlyValues({ context: contextFor(context, typeName), core }, state)) {
            report({
              ...problem,
              title: "Import returned a non-null value for a write-only attribute",
              refusedBy: RELEASES.checkWriteOnlyEverywhere,
            });
          }
        }
      },
    },

    sessions({ linked }, report) {
      const objects = groupBy(linked.links.values(), ({ history }) => history);
      for (const [first, second] of objects.values()) {
        if (first?.step !== "import" || second?.step !== "read") continue;
        const foundNothing = succeeded(second.entry) && !second.entry.facts.to;
        if (foundNothing) report(NOT_FOUND, atCall(second.entry, [first.entry]));
      }
    },
  },
});
