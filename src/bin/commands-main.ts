import { execute } from "../cli/program.js";

await execute({
  "Record:": {
    run: () => import("../cli/commands/run.js"),
    wrap: () => import("../cli/commands/wrap.js"),
    unwrap: () => import("../cli/commands/unwrap.js"),
    relocate: () => import("../cli/commands/relocate.js"),
    attach: () => import("../cli/commands/attach.js"),
  },
  "Look:": {
    ui: () => import("../cli/commands/ui.js"),
    explain: () => import("../cli/commands/explain.js"),
    sessions: () => import("../cli/commands/sessions.js"),
    calls: () => import("../cli/commands/calls.js"),
    resources: () => import("../cli/commands/resources.js"),
    show: () => import("../cli/commands/show.js"),
    logs: () => import("../cli/commands/logs.js"),
    diff: () => import("../cli/commands/diff.js"),
    stats: () => import("../cli/commands/stats.js"),
    prune: () => import("../cli/commands/prune.js"),
  },
  "Share and test:": {
    secrets: () => import("../cli/commands/secrets.js"),
    export: () => import("../cli/commands/export.js"),
    replay: () => import("../cli/commands/replay.js"),
    verify: () => import("../cli/commands/verify.js"),
    probe: () => import("../cli/commands/probe.js"),
    repro: () => import("../cli/commands/repro.js"),
  },
  "Talk to a provider without core:": {
    doctor: () => import("../cli/commands/doctor.js"),
    schema: () => import("../cli/commands/schema.js"),
    call: () => import("../cli/commands/call.js"),
  },
});
