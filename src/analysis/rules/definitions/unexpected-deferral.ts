import { defineRule } from "../rule.js";

export const unexpectedDeferral = defineRule({
  name: "unexpected-deferral",
  revision: 1,
  severity: "error",
  title: "Provider deferred changes when Terraform did not allow deferrals",
  imitates: ["deferring.UnexpectedProviderDeferralDiagnostic"],
  documentation: "The provider deferred a change although Terraform had not allowed deferral.",
  advice: "Defer only when the request's client capabilities have deferral_allowed. Otherwise return an error.",
  checks: {
    response({ request, isDeferred, isUsed }, report) {
      if (isUsed && isDeferred && !request.client_capabilities.deferral_allowed) {
        report({ message: "The provider deferred a change although Terraform had not allowed deferral.", path: [] });
      }
    },
  },
});
