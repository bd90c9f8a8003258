/** What a reproduction needs besides its own files, as far as the calls show that. */
import { unique } from "../collections.js";
import { hasDirectoryMarker } from "../fixture/directories.js";
import type { CauseKind } from "../model/cause.js";
import { detailOf, type Finding } from "../model/findings.js";
import { code } from "../render/reports/markdown-code.js";
import { flagOf, leafTexts } from "../values/value.js";
import { atApply } from "./arguments.js";
import type { CommandStep } from "./reproduction.js";

const RELATIVE_PATH = /^\.\.?\/[^\n]*$/;

const CAUSE_CAVEATS: Partial<Record<CauseKind, string>> = {
  vanished: "If something other than Terraform removed or changed the object, these commands alone do not show it.",
  "api-answer": "The provider failed on an answer of its API, so the API must hold the same data.",
  "stale-computed": "If a file that the provider reads changed between the steps, it has to be changed here too.",
};

export function findingCaveats(finding: Finding | undefined): string[] {
  if (!finding) return [];
  const caveats = [
    finding.cause && CAUSE_CAVEATS[finding.cause.kind],
    flagOf(detailOf(finding, "guess")) && finding.calls.length > 1
      ? "Several calls were in flight, so it is a guess that this resource caused the crash."
      : undefined,
  ];
  return caveats.filter((caveat) => caveat !== undefined);
}

/** No recording has the files that a provider reads. */
export function fileCaveats(steps: readonly CommandStep[]): string[] {
  const configs = steps.flatMap(({ settings, resources }) => [settings, ...resources.map(({ config }) => config)]);
  const texts = configs.map(atApply).flatMap(leafTexts);
  const paths = unique(
    texts.filter((text) => RELATIVE_PATH.test(text) || (hasDirectoryMarker(text) && !text.includes("\n"))),
  );
  if (paths.length === 0) return [];
  return [`The configuration names ${paths.map(code).join(", ")}. If the provider reads that, copy it here first.`];
}
