/** Core's files, and the ways in which people really save them. */

export const SAVED_AS = {
  clean: (source: string) => Buffer.from(source),
  CRLF: (source: string) => Buffer.from(source.replaceAll("\n", "\r\n")),
  BOM: (source: string) => Buffer.from(`\uFEFF${source}`),
  "UTF-16": (source: string) => Buffer.from(`\uFEFF${source}`, "utf16le"),
  comments: (source: string) => Buffer.from(`// a "note" {\n/* and } another */\n${source}\n// the end`),
  "tabs and no last newline": (source: string) => Buffer.from(source.replaceAll("  ", "\t").trimEnd()),
};

export const CLI_CONFIG =
  'plugin_cache_dir = "$HOME/cache"\ncredentials "a.test" {\n  token = "t#}" # why\n}\nprovider_installation {\n  dev_overrides { # mine\n    "team/thing" = "/my dir"\n  }\n  direct {\n    exclude = ["a/b", "c/d",]\n  }\n}\n';

/** Whether core accepts version 3.6.1 under each constraint. An end-to-end test asks the real CLI about all of them. */
export const CONSTRAINTS_ON_3_6_1 = {
  "3.6.1": true,
  "= 3.6": false,
  "!= 3.6.1": false,
  ">3.6, <=3.6.1": true,
  ">= 3.10": false,
  "~> 3": true,
  "~> 2": false,
  "~> 3.1": true,
  "~> 3.5.0": false,
  "~> 3.6.2": false,
  "~> 3.6.0, != 3.6.0": true,
  "> 3.6.1-rc.1": true,
  "3.6.1+build": false,
  "v3.6.1": false,
};
