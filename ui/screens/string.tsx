import type { ReactElement } from "react";
import { RowList } from "../components/row-list.js";
import { useArea } from "../context.js";
import type { Reader } from "../data/reader.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { stringContent } from "../rows/string-rows.js";

interface Props {
  readonly title: string;
  read(reader: Reader): string;
}

/** One string in full. */
export function StringScreen({ title, read }: Props): ReactElement {
  const { width } = useArea();
  const content = useQuery((reader) => stringContent(title, read(reader), width), [title, read, width]);
  return <RowList list={useRowList(content)} />;
}
