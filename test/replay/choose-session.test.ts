import { expect, test } from "vitest";
import { commandKey, sessionsOfDirectory } from "../../src/fixture/commands.js";
import { chooseSession, type Position, positionAfter } from "../../src/replay/choose-session.js";

const words = (command: string) => ["terraform", ...command.split(" ")];

/**
 * Replays commands in turn, and says where each starts: `@N` from the state of session N, or `N` as that session from
 * where the last left off. A recorded command with `*` started from a state that no session left. One that is run with `!` is unmatched.
 */
function play(recorded: string[], commands: string[]) {
  const sessions = recorded.map((text, index) => ({
    command: words(text.replace("*", "")),
    startState: { leftBy: index > 0 && !text.includes("*") ? index : null },
  }));
  let position: Position | undefined;
  return commands.map((text) => {
    const choice = chooseSession({
      command: words(text.replace("!", "")),
      sessions,
      position,
      hasState: position !== undefined,
    });
    position = positionAfter(position, choice, -1, text.includes("!"));
    return choice.restartAt === undefined ? String(choice.played ?? "-") : `@${choice.restartAt}`;
  });
}

test.each([
  ["in the recorded order", ["apply", "plan", "destroy"], ["apply", "plan", "destroy"], ["@0", "1", "2"]],
  ["each alone", ["apply", "plan", "destroy"], ["destroy", "plan"], ["@2", "@1"]],
  ["again and again", ["apply", "apply"], ["apply", "apply", "apply"], ["@0", "1", "@0"]],
  ["a plan twice, from one state", ["plan", "apply", "plan"], ["plan", "apply", "plan", "plan"], ["@0", "1", "2", "2"]],
  ["after a change that was not recorded", ["apply", "plan*"], ["apply", "plan"], ["@0", "@1"]],
  ["after an unmatched call", ["apply", "apply"], ["apply", "apply!", "apply"], ["@0", "1", "@1"]],
  ["by the names of variables", ["apply", "apply -var a=…"], ["apply -no-color -var=a=2"], ["@1"]],
  ["a command that was not recorded", ["apply", "plan"], ["taint a.b", "apply", "output"], ["@0", "0", "-"]],
  ["one like a recorded one", ["apply", "plan"], ["plan -target=a.b"], ["@1"]],
  ["a saved plan", ["plan -out=a", "apply a"], ["plan -out=b", "apply b", "plan -out=b"], ["@0", "1", "@0"]],
])("commands replay %s", (_name, recorded, commands, starts) => {
  expect(play(recorded, commands)).toEqual(starts);
});

test("a command is known by what it asks of providers", () => {
  const key = (command: string) => commandKey(words(command));
  expect(key("-chdir=a apply -auto-approve -var-file=/x/a.tfvars -parallelism=2")).toBe(
    key("apply -var-file a.tfvars"),
  );
  expect(new Set(["apply", "apply saved", "apply -destroy", "apply -target=a.b", "import a.b 1"].map(key)).size).toBe(
    5,
  );
});

test("a directory has the sessions with the longest ending of its path", () => {
  const sessions = [".", "app", "prod/app"].map((directory) => ({ directory }));
  const found = (directory: string) => sessionsOfDirectory(sessions, directory).map((session) => session.directory);
  expect(["/a/prod/app", "/a/app/.terragrunt-cache/x/y", "/a/webapp"].map(found)).toEqual([
    ["prod/app"],
    ["app"],
    ["."],
  ]);
});
