import { UNKNOWN_CORE } from "../../../model/core.js";
import { coresBySession, succeeded } from "../../sources.js";
import { judgedBy } from "../releases.js";
import { atCall, defineRule } from "../rule.js";
import { checkSchemas, describeFault } from "../schema-validity.js";

export const invalidSchema = defineRule({
  name: "invalid-schema",
  revision: 2,
  severity: "error",
  title: "Failed to load plugin schemas",
  imitates: ["loadschemas.Plugins.ProviderSchema", "configschema.Block.InternalValidate"],
  documentation:
    "The provider block is missing, a version is negative, or an attribute, a block or a function is not well formed: in its flags, name, type, nesting mode or item limits.",
  advice:
    "One bad attribute or block makes core refuse the whole provider, even if no resource uses it. An attribute is required, optional, computed, or both optional and computed.",
  checks: {
    sessions({ sources }, report) {
      // Reading all of a large schema is slow. Terraform stops at a schema that it refuses, so a session that went on
      // to use a provider does not need the check.
      const usingCalls = sources.entries.filter(({ method }) => method.subject !== undefined);
      const sessionsThatWentOn = new Set(usingCalls.map(({ session }) => session));
      const cores = coresBySession(sources);
      for (const entry of sources.entries) {
        if (entry.method.kind !== "GetProviderSchema" || !succeeded(entry)) continue;
        if (sessionsThatWentOn.has(entry.session)) continue;
        const core = cores.get(entry.session) ?? UNKNOWN_CORE;
        // OpenTofu's summary depends on the command, and mostly holds the whole error.
        const title = core.name === "opentofu" ? null : undefined;
        for (const fault of checkSchemas(sources.decode(entry.id).context.schemas)) {
          const problem = { title, message: `${describeFault(fault)}.`, path: fault.path, refusedBy: fault.refusedBy };
          report(judgedBy(core, problem), atCall(entry));
        }
      }
    },
  },
});
