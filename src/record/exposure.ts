/** Warns when a run would take the recording for a part of the module. It holds secrets, and changes at every run. */
import { basename, dirname, relative } from "node:path";
import { TFWIRE_DIRECTORY } from "../store/location.js";
import type { Module } from "../terraform/configuration.js";
import { readOptionalText } from "../terraform/optional-file.js";
import { findDirectoryReader } from "../terraform/whole-directories.js";
import type { Workspace } from "../terraform/workspace.js";

/** These backends can run a command elsewhere, for which they upload the root module's directory. */
const UPLOADING_BACKENDS = new Set(["cloud", "remote"]);

function findUploader({ backend, directory }: Workspace, recording: string): string | undefined {
  const [topName = ""] = relative(directory, recording).split("/");
  if (!UPLOADING_BACKENDS.has(backend) || topName === "..") return undefined;
  const isIgnored = readOptionalText(`${directory}/.terraformignore`)?.includes(topName);
  return isIgnored ? undefined : `a remote run with the ${backend} backend`;
}

/** The warning to give before core starts, if there is cause for one. */
export function exposureWarning(
  workspace: Workspace,
  modules: readonly Module[],
  recording: string,
): string | undefined {
  const reader = findDirectoryReader(modules, recording) ?? findUploader(workspace, recording);
  if (reader === undefined) return undefined;
  const isInDefaultPlace = basename(dirname(recording)) === TFWIRE_DIRECTORY;
  const remedy = isInDefaultPlace
    ? "To keep this directory's recordings outside it from now on, run: tfwire relocate"
    : "Name a file outside it with --db or TFWIRE_DB.";
  return (
    `warning: ${reader} seems to read the whole directory that holds the recording. ` +
    `That can change the plan, and pass on the recording's secrets.\n${remedy}`
  );
}
