import { type ReactElement, type ReactNode, useState } from "react";
import { Kept } from "./kept.js";

interface Props<Value> {
  /** The result of a query, which is undefined at first, and again for a moment when secrets are masked. */
  readonly value: Value | undefined;
  readonly children: (value: Value) => ReactNode;
}

/** Shows its children while there is a value. In between they are only hidden, so they keep their tab and cursor. */
export function Loaded<Value>({ value, children }: Props<Value>): ReactElement {
  const [last, setLast] = useState(value);
  if (value !== undefined && value !== last) setLast(value);
  const latest = value ?? last;
  return <Kept isShown={value !== undefined}>{latest !== undefined && children(latest)}</Kept>;
}
