/** The tabs of a call that are plain lines of text. */
import type { ReactElement } from "react";
import { citing } from "../../../src/analysis/citations.js";
import { groupFindings } from "../../../src/analysis/digest.js";
import { callFacts, diagnosticLines } from "../../../src/render/call.js";
import { findingGroupLines } from "../../../src/render/findings.js";
import { hexLines } from "../../../src/render/hex.js";
import { dim, joinSections } from "../../../src/render/styled.js";
import { RowList } from "../../components/row-list.js";
import { useArea } from "../../context.js";
import { useQuery } from "../../hooks/use-query.js";
import { useRowList } from "../../hooks/use-row-list.js";
import { textRows } from "../../rows/content.js";
import type { TabProps } from "./tab-props.js";

/** The call's MessagePack values, token by token. */
export function BytesTab({ decoded }: TabProps): ReactElement {
  const { width } = useArea();
  const content = useQuery(
    ({ recording }) => {
      const empty =
        recording.kind === "fixture"
          ? "A fixture keeps decoded values, not bytes."
          : "This call has no MessagePack values.";
      return textRows(hexLines(recording.annotate(decoded.call), width), empty);
    },
    [decoded, width],
  );
  return <RowList list={useRowList(content)} />;
}

/** The call's findings, the provider's diagnostics, and where and when the call was made. */
export function DiagnosticsTab({ decoded, findings }: TabProps): ReactElement {
  const { width } = useArea();
  const content = useQuery(
    ({ recording }) => {
      // A finding that only repeats a diagnostic is left out, since the diagnostic follows in full.
      const telling = findings.filter(({ rule, cause, injection }) => rule !== "diagnostic" || cause || injection);
      const diagnostics = diagnosticLines(decoded, width);
      const sections = [
        ...groupFindings(telling.map(citing(recording))).map((group) => findingGroupLines(group, width)),
        diagnostics.length > 0 ? diagnostics : [[dim("The provider gave no diagnostics.")]],
        callFacts(decoded.call, width),
      ];
      return textRows(joinSections(sections));
    },
    [decoded, findings, width],
  );
  return <RowList list={useRowList(content)} />;
}
