/** What `verifyFixture` takes and returns. */
import type { Finding } from "../model/findings.js";
import type { Environment } from "../system/files.js";
import type { ApplyPreview, StandingObject } from "./apply-preview.js";
import type { Outcome } from "./outcome.js";
import type { SendOptions } from "./send-calls.js";

export interface VerifyOptions extends SendOptions {
  /** The provider's executable. */
  readonly binary: string;
  /** Which of the fixture's providers it is a build of. Needed only if there are several, and the file's name does not say. */
  readonly address?: string;
  /** Also fail if a recorded fault or a call could not be checked. */
  readonly strict?: boolean;
  /** Provider settings by path, such as `{ password: "…" }`. Each masked one is needed, here or in the environment. */
  readonly settings?: Readonly<Record<string, string>>;
  /** Show secrets in the findings. */
  readonly reveal?: boolean;
  /** The provider's directory and environment. */
  readonly cwd?: string;
  readonly env?: Environment;
  /** Give the provider an empty environment and home. `env` then only supplies masked settings and secrets. */
  readonly isolate?: boolean;
  /** Called when the options have been checked, before the first call is sent. */
  readonly onStart?: (provider: string) => void;
  /** With `apply`: called before the first call is sent. Throw to stop the run. */
  readonly onApply?: (preview: ApplyPreview) => void;
  /** Called if an exception or a signal ends the run while objects that it has created are standing. */
  readonly onAbort?: (standing: readonly StandingObject[]) => void;
}

export interface Verification extends Outcome {
  readonly provider: string;
  /** Whether `verdict` is not `failed`. It is true too if that is `inconclusive`. */
  readonly passed: boolean;
  /** How many calls were sent. */
  readonly sent: number;
  /** The recorded faults that could not be checked. `faults` says why. */
  readonly unchecked: readonly Finding[];
  /** The real objects that this run created and did not delete. */
  readonly standing: readonly StandingObject[];
}
