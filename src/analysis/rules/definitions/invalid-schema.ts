import { succeeded } from "../../sources.js";
import { atCall, defineRule } from "../rule.js";
import { checkSchemas, describeFault } from "../schema-validity.js";

export const invalidSchema = defineRule({
  name: "invalid-schema",
  revision: 1,
  severity: "error",
  title: "Failed to load plugin schemas",
  imitates: ["loadschemas.Plugins.ProviderSchema", "configschema.Block.InternalValidate"],
  documentation: "The provider block is missing, a version is negative, or an attribute's flags contradict each other.",
  advice:
    "One bad attribute makes Terraform refuse the whole provider. Make each attribute required, optional, computed, or both optional and computed.",
  checks: {
    sessions({ sources }, report) {
      // Reading all of a large schema is slow. Terraform stops at a schema that it refuses, so a session that went on
      // to use a provider does not need the check.
      const usingCalls = sources.entries.filter(({ method }) => method.subject !== undefined);
      const sessionsThatWentOn = new Set(usingCalls.map(({ session }) => session));
      for (const entry of sources.entries) {
        if (entry.method.kind !== "GetProviderSchema" || !succeeded(entry)) continue;
        if (sessionsThatWentOn.has(entry.session)) continue;
        for (const fault of checkSchemas(sources.decode(entry.id).context.schemas)) {
          report({ message: `${describeFault(fault)}.`, path: fault.path }, atCall(entry));
        }
      }
    },
  },
});
