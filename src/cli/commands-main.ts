import { execute } from "./program.js";

await execute({
  "Record:": {
    run: () => import("./commands/run.js"),
    wrap: () => import("./commands/wrap.js"),
    unwrap: () => import("./commands/unwrap.js"),
    attach: () => import("./commands/attach.js"),
  },
  "Look:": {
    ui: () => import("./commands/ui.js"),
    explain: () => import("./commands/explain.js"),
    sessions: () => import("./commands/sessions.js"),
    calls: () => import("./commands/calls.js"),
    resources: () => import("./commands/resources.js"),
    show: () => import("./commands/show.js"),
    logs: () => import("./commands/logs.js"),
    diff: () => import("./commands/diff.js"),
    stats: () => import("./commands/stats.js"),
    prune: () => import("./commands/prune.js"),
  },
  "Share and test:": {
    export: () => import("./commands/export.js"),
    replay: () => import("./commands/replay.js"),
    verify: () => import("./commands/verify.js"),
  },
  "Talk to a provider without core:": {
    doctor: () => import("./commands/doctor.js"),
    schema: () => import("./commands/schema.js"),
    call: () => import("./commands/call.js"),
  },
});
