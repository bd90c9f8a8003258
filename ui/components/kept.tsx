import { Activity, type ReactElement, type ReactNode, useState } from "react";

interface Props {
  readonly isShown: boolean;
  readonly children: ReactNode;
}

/** Mounts its children when they are first shown. While hidden they keep their state, and have no keys and no queries. */
export function Kept({ isShown, children }: Props): ReactElement {
  const [wasShown, setWasShown] = useState(isShown);
  if (isShown && !wasShown) setWasShown(true);
  return <Activity mode={isShown ? "visible" : "hidden"}>{wasShown && children}</Activity>;
}
