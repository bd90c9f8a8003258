import type { Finding } from "../../../src/model/findings.js";
import type { DecodedCall } from "../../../src/model/records.js";
import type { CallFocus } from "../../navigation.js";

/** What each tab of a call gets. */
export interface TabProps {
  /** It is replaced only when the call has changed, or the masking of its values has. */
  readonly decoded: DecodedCall;
  readonly findings: readonly Finding[];
  readonly focus: CallFocus;
}
