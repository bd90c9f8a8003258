#!/usr/bin/env node
// `run` is on the path of every Terraform command, so it has an entry of its own, which the build bundles.
await import(process.argv[2] === "run" ? "./run-main.js" : "./commands-main.js");
