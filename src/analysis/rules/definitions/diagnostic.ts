import { diagnosticsIn } from "../../../protocol/diagnostics.js";
import { string } from "../../../values/value.js";
import { tryParsePath } from "../problems.js";
import { defineRule } from "../rule.js";

export const diagnostic = defineRule({
  name: "diagnostic",
  revision: 1,
  severity: "error",
  documentation: "The provider returned an error or a warning. A warning is a note.",
  details: { summary: "the diagnostic's summary, without its detail" },
  checks: {
    response({ context, response }, report) {
      for (const { isError, summary, detail, path } of diagnosticsIn(response.asValue)) {
        report({
          severity: isError ? "error" : "note",
          blame: context.method.role === "validate" ? "input" : "unknown",
          message: detail ? `${summary}: ${detail}` : summary,
          path: path ? tryParsePath(path) : undefined,
          details: { summary: string(summary) },
        });
      }
    },
  },
});
