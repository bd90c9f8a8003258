import { existsSync } from "node:fs";
import { reasonOf, TfwireError } from "../../src/errors.js";
import { linesOf } from "../../src/render/styled.js";
import { formatSessions } from "../../src/render/units.js";
import { type Shell, useShell, useSnapshot } from "../context.js";
import { exportSessions } from "../data/export-sessions.js";
import type { Source } from "../data/source.js";
import { cycle, type Move, type Navigation, VIEWS, type ViewName } from "../navigation.js";
import { useKeys } from "./use-keys.js";
import type { Question } from "./use-question.js";

function exportQuestion(source: Source, sessions: readonly number[], shell: Shell): Question {
  return {
    label: "export to",
    initial: "fixture.json",
    help: `Writes ${formatSessions(sessions)} as a fixture, with secrets masked.`,
    accept: (text) => {
      const file = text.trim();
      if (file === "" || file === "-") throw new TfwireError("The export needs the name of a file");
      if (existsSync(file)) throw new TfwireError(`${file} exists already`, "Choose another name.");
      shell.say(`Exporting to ${file}…`);
      exportSessions(source.options, sessions, file).then(
        (report) => {
          shell.say("");
          shell.open({ kind: "text", lines: linesOf(report) });
        },
        (error: unknown) => shell.say(`The export failed: ${reasonOf(error)}`),
      );
    },
  };
}

/** The keys that belong to no screen: going between views, revealing secrets, export and help. */
export function useGlobalKeys(source: Source, { view, stack }: Navigation, move: (move: Move) => void): void {
  const shell = useShell();
  const { findings, selected, isRevealed } = useSnapshot();
  const top = stack.at(-1)?.screen;
  const show = (name: ViewName | undefined): void => name && move({ to: "view", view: name });

  useKeys("nested", { back: top && shell.back });
  useKeys("top", {
    nextView: !top && (() => show(cycle(VIEWS, view, 1))),
    previousView: !top && (() => show(cycle(VIEWS, view, -1))),
  });
  useKeys("all", {
    view: ({ name }) => show(VIEWS[Number(name) - 1]),
    findings: findings.length > 0 && (view !== "Findings" || top !== undefined) && (() => show("Findings")),
    help: () => (top?.kind === "help" ? shell.back() : shell.open({ kind: "help" })),
    export: selected.length > 0 && (() => shell.ask(exportQuestion(source, selected, shell))),
    reveal: () => {
      if (isRevealed) move({ to: "masked" });
      source.setRevealed(!isRevealed);
    },
  });
}
