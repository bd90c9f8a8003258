import { useStdin } from "ink";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { type KeyPress, listenForKeys } from "../input/key-presses.js";

/**
 * Gives `onPress` one key at a time. Keys can come faster than they are drawn, and each must meet the state that the one
 * before it has left. So they wait in a queue, and the next is taken only after React has committed the last.
 */
export function Keyboard({ onPress }: { readonly onPress: (press: KeyPress) => void }): null {
  const { stdin } = useStdin();
  const queue = useRef<KeyPress[]>([]);
  const isBusy = useRef(false);
  const [lastPress, setLastPress] = useState<KeyPress>();

  const takeNext = useEffectEvent(() => {
    const press = queue.current.shift();
    isBusy.current = press !== undefined;
    if (!press) return;
    setLastPress(press);
    onPress(press);
  });

  useEffect(
    () =>
      listenForKeys(stdin, (press) => {
        queue.current.push(press);
        if (!isBusy.current) takeNext();
      }),
    [stdin],
  );

  useEffect(() => {
    if (!lastPress) return undefined;
    const turn = setImmediate(takeNext);
    return () => clearImmediate(turn);
  }, [lastPress]);

  return null;
}
