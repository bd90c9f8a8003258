import { useState } from "react";

/** A set, and a function that adds a member to it or, if that is there already, removes it. */
export function useToggled<Member>(): [ReadonlySet<Member>, (member: Member) => void] {
  const [members, setMembers] = useState<ReadonlySet<Member>>(new Set());
  const toggle = (member: Member): void =>
    setMembers((current) => {
      const next = new Set(current);
      if (!next.delete(member)) next.add(member);
      return next;
    });
  return [members, toggle];
}
