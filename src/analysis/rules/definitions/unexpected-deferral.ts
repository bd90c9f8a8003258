import { isDeferredOnlyInApply } from "../late-deferral.js";
import { RELEASES } from "../releases.js";
import { defineRule } from "../rule.js";

const MESSAGE = "The provider deferred a change although Terraform had not allowed deferral.";

export const unexpectedDeferral = defineRule({
  name: "unexpected-deferral",
  revision: 2,
  severity: "error",
  title: "Provider deferred changes when Terraform did not allow deferrals",
  imitates: ["deferring.UnexpectedProviderDeferralDiagnostic"],
  documentation:
    "The provider deferred a change although Terraform had not allowed deferral, or only in the re-plan during apply. It is a note for an ephemeral resource.",
  advice: "Defer only when the request's client capabilities have deferral_allowed. Otherwise return an error.",
  checks: {
    response({ context, core, request, response, isUsed }, report) {
      if (!isUsed || !response.deferred.isPresent || request.client_capabilities.deferral_allowed) return;
      if (context.method.kind === "OpenEphemeralResource") {
        // No release of core checks this answer for it.
        report({ message: MESSAGE, severity: "note", title: null, path: [] });
        return;
      }
      report({
        message: MESSAGE,
        title: core.name === "opentofu" ? opentofuTitle(response.deferred.reason) : undefined,
        refusedBy: RELEASES.readDeferrals,
        path: [],
      });
    },

    replan(plans, report) {
      if (!isDeferredOnlyInApply(plans)) return;
      const message = "The provider deferred a change in the re-plan during apply, but not in the plan.";
      report({ title: "Resource deferred during apply, but not during plan", message, path: [] });
    },
  },
});

/** Imitates OpenTofu's `providers.DeferralReasonSummary`. */
function opentofuTitle(reason: string): string {
  if (reason === "RESOURCE_CONFIG_UNKNOWN") return "Resource configuration is incomplete";
  if (reason === "PROVIDER_CONFIG_UNKNOWN") return "Provider configuration is incomplete";
  return "Operation cannot be completed yet";
}
