import type { ReactElement } from "react";
import { ValueTree } from "../../components/value-tree.js";
import { useShell } from "../../context.js";
import type { Reader } from "../../data/reader.js";
import { type TreeRow, textInTree } from "../../rows/call-tree.js";
import type { TabProps } from "./tab-props.js";

/** The call's request and response as a tree. */
export function ValuesTab({ decoded, focus }: TabProps): ReactElement {
  const shell = useShell();
  const openString = ({ name, treePath }: TreeRow): void => {
    const read = ({ recording }: Reader): string => textInTree(recording.decode(decoded.call), treePath);
    shell.open({ kind: "string", title: name, read });
  };
  return <ValueTree decoded={decoded} focus={focus.path} onOpenString={openString} />;
}
