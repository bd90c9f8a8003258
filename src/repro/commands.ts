/** The shell commands that run a reproduction. They hold no text from the wire. */
import type { CommandStep, Reproduction } from "./reproduction.js";

/** The CLI configuration that makes core run a build which is not a release, and the directory of that build. */
export const OVERRIDE = { file: "dev.tfrc", directory: "provider" } as const;

/** The file of a step's configuration. Steps with the same text share the file of the first. */
export function stepFile(texts: readonly string[], index: number): string {
  return `steps/${texts.indexOf(texts[index] ?? "") + 1}.tf`;
}

function programOf({ core }: Reproduction): string {
  return core.name === "opentofu" ? "tofu" : "terraform";
}

function coreCommand(reproduction: Reproduction, step: CommandStep): string {
  const { command, build, skipsRefresh } = step;
  const isOnlyLogged = step === reproduction.steps.at(-1) && reproduction.findings?.[0].severity === "tolerated";
  const words = [
    isOnlyLogged && "TF_LOG=warn",
    build.version === null && `TF_CLI_CONFIG_FILE=${OVERRIDE.file}`,
    programOf(reproduction),
    command,
    command !== "plan" && "-auto-approve",
    skipsRefresh && "-refresh=false",
  ];
  return words.filter(Boolean).join(" ");
}

/** `texts` has the whole `main.tf` of each step. */
export function commandLines(reproduction: Reproduction, texts: readonly string[]): string[] {
  const { steps } = reproduction;
  const hasSeveralFiles = new Set(texts).size > 1;
  return steps.flatMap((step, index) => {
    const previous = steps[index - 1];
    // A provider from `dev_overrides` needs no installation, and no registry may have it.
    const needsInit = step.build.version !== null && step.build.version !== previous?.build.version;
    const lines = [
      hasSeveralFiles && texts[index] !== texts[index - 1] && `cp ${stepFile(texts, index)} main.tf`,
      needsInit && `${programOf(reproduction)} init${hasSeveralVersions(steps) ? " -upgrade" : ""}`,
      coreCommand(reproduction, step) + (step.fails ? "  # This fails, and the next step needs what it leaves." : ""),
    ];
    return lines.filter((line) => line !== false);
  });
}

function hasSeveralVersions(steps: readonly CommandStep[]): boolean {
  return new Set(steps.flatMap(({ build }) => build.version ?? [])).size > 1;
}

/** Whether a step puts an object into the state that no step has created. */
export function adoptsObject({ steps }: Reproduction): boolean {
  return steps.some(({ command, resources }) => command !== "plan" && resources.some(({ importId }) => importId));
}

/** Undefined if no step creates anything, or if a destroy would also take an object that the steps did not create. */
export function cleanUpCommand(reproduction: Reproduction): string | undefined {
  const last = reproduction.steps.at(-1);
  const hasApply = reproduction.steps.some(({ command }) => command === "apply");
  if (!last || !hasApply || adoptsObject(reproduction)) return undefined;
  return coreCommand(reproduction, { ...last, command: "destroy", skipsRefresh: false });
}
