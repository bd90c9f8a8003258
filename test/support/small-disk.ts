/** Runs shell scripts with a real, small file system, which only that script can see. It needs `unshare` on Linux. */
import { mkdirSync } from "node:fs";
import type { Outcome } from "../../scripts/sandbox.js";
import type { Project } from "./harness.js";

/**
 * What a script can use. `$DISK` is the mount point, and the script starts in the project's directory.
 * - `fill [SIZE]` takes all the space that is free, but for SIZE, such as `200K`.
 * - `step NAME COMMAND…` runs a command that may fail, and saves its outcome outside the small disk.
 */
const PRELUDE = `set -e
DISK="$SANDBOX/disk"
fill() {
  head -c "$(($(stat -f -c '%a * %S' "$DISK")))" /dev/zero > "$DISK/filler"
  truncate -s "-\${1:-0}" "$DISK/filler"
}
step() {
  saved="$SANDBOX/steps/$1"
  shift
  status=0
  "$@" > "$saved.stdout" 2> "$saved.stderr" || status=$?
  echo "$status" > "$saved.status"
}`;

/** The command that runs `script` with a tmpfs at `$DISK`. `options` are those of the mount. */
export function smallDiskCommand(made: Project, script: string, options = "size=8m"): string[] {
  for (const name of ["disk", "steps"]) mkdirSync(made.path("..", name), { recursive: true });
  const file = made.write("../on-small-disk.sh", `${PRELUDE}\nmount -t tmpfs -o ${options} tmpfs "$DISK"\n${script}\n`);
  return ["unshare", "-rm", "sh", file];
}

/** Runs `script` as `smallDiskCommand` does, and throws if it fails. Returns a function that gives a step's outcome. */
export async function onSmallDisk(
  made: Project,
  script: string,
  options?: string,
): Promise<(step: string) => Omit<Outcome, "signal">> {
  await made.must(smallDiskCommand(made, script, options));
  return (step) => ({
    status: Number(made.read(`../steps/${step}.status`)),
    stdout: made.read(`../steps/${step}.stdout`),
    stderr: made.read(`../steps/${step}.stderr`),
  });
}
