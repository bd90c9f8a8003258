/** Asks core about itself. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "../system/files.js";

/** Core as one command runs it. A version manager chooses the binary by the directory and the environment. */
export interface CoreProgram {
  readonly core: string;
  readonly cwd: string;
  readonly env: Environment;
}

export interface CoreVersion {
  readonly version: string | undefined;
  /** Such as `linux_amd64`. Terraform 0.14 and older do not tell it. */
  readonly platform: string | undefined;
}

const TIMEOUT_MS = 5000;

/** Keeps a command of tfwire's own from checking for updates, writing to the user's log, or being given options. */
export const QUIET: Environment = {
  CHECKPOINT_DISABLE: "1",
  TF_LOG: "",
  TF_LOG_PATH: "",
  TF_LOG_CORE: "",
  TF_TEMP_LOG_PATH: "",
  TF_CLI_ARGS: "",
  TF_CLI_ARGS_version: "",
  TF_CLI_ARGS_state_pull: "",
  TF_CLI_ARGS_workspace_list: "",
};

export async function askVersion({ core, cwd, env }: CoreProgram): Promise<CoreVersion> {
  const options = { cwd, env: { ...env, ...QUIET }, timeout: TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(core, ["version"], options);
  return { version: /^(?:Terraform|OpenTofu) v(\S+)/m.exec(stdout)?.[1], platform: /^on (\w+)$/m.exec(stdout)?.[1] };
}
