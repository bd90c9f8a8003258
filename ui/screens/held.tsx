import { type ReactElement, useState } from "react";
import type { StoppedCall } from "../../src/inject/breakpoints.js";
import { holdsMaskedSecret, parseTypedValue } from "../../src/inject/typed-value.js";
import { subjectLine } from "../../src/render/call.js";
import { bold, dim, line, linesOf, span } from "../../src/render/styled.js";
import { formatDuration } from "../../src/render/units.js";
import { formatNotation } from "../../src/values/notation.js";
import { exact } from "../../src/values/plain.js";
import { textOf } from "../../src/values/value.js";
import { Area } from "../components/area.js";
import { Lines } from "../components/lines.js";
import { Loaded } from "../components/loaded.js";
import { Paragraph } from "../components/paragraph.js";
import { ValueTree } from "../components/value-tree.js";
import { useArea, useHeldCalls, useShell, useSnapshot } from "../context.js";
import { useKeys } from "../hooks/use-keys.js";
import { useQuery } from "../hooks/use-query.js";
import type { Question } from "../hooks/use-question.js";
import { cycle } from "../navigation.js";
import type { TreeRow } from "../rows/call-tree.js";

/** A longer value is not offered for editing in a single line. The user types its replacement. */
const MAX_OFFERED_LENGTH = 2000;

/** A secret is typed anew, and unseen, since only its placeholder is known here. */
function editQuestion({ call }: StoppedCall, { name, node }: TreeRow, onEdited: () => void): Question {
  const isSecret = holdsMaskedSecret(node);
  const current = formatNotation(node);
  return {
    label: "value",
    help: `${name}, as JSON. An unknown is {"$unknown":{}}.`,
    initial: isSecret || node.kind === "unknown" || current.length > MAX_OFFERED_LENGTH ? "" : current,
    isHidden: isSecret,
    accept: (text) => {
      call.set(name, exact(parseTypedValue(text)));
      onEdited();
    },
  };
}

function HeldCall({ stopped }: { readonly stopped: StoppedCall }): ReactElement {
  const shell = useShell();
  const held = useHeldCalls();
  const { version, now } = useSnapshot();
  const { width, height } = useArea();
  const [editCount, setEditCount] = useState(0);
  const { call, side, since, startedAt } = stopped;
  const decoded = useQuery((reader) => reader.showInFlight(startedAt, call.decoded), [version, editCount]);

  const edit = (row: TreeRow): void => {
    // This throws if the edit would be refused, so that the user need not type a value first.
    call.requireEditable(row.treePath[0] === "request" ? "request" : "response");
    shell.ask(editQuestion(stopped, row, () => setEditCount(editCount + 1)));
  };
  const title = line(
    bold(`Held at its ${side}: ${call.method}  `),
    decoded ? subjectLine(decoded.call) : call.typeName,
    dim(`  ${formatDuration(Math.max(0, now - since))}`),
    editCount > 0 && span("  edited", "warning"),
    held.length > 1 && dim(`  ${held.indexOf(stopped) + 1} of ${held.length}`),
  );
  return (
    <>
      <Lines lines={[title]} />
      <Area width={width} height={height - 1}>
        {!decoded && <Paragraph text={[dim("Values are shown once the call has been searched for secrets…")]} />}
        <Loaded value={decoded}>
          {(loaded) => (
            <ValueTree
              decoded={loaded}
              unfolded={[side]}
              onEdit={edit}
              onOpenString={({ node }) => shell.open({ kind: "text", lines: linesOf(textOf(node)) })}
            />
          )}
        </Loaded>
      </Area>
    </>
  );
}

interface Props {
  /** Says which of the held calls to begin with. The default is the first. */
  readonly startedAt?: number;
  /** Lets every call go, and holds no more. */
  onResumeAll(): void;
}

/** The calls that wait at a breakpoint, one at a time. */
export function HeldScreen({ startedAt, onResumeAll }: Props): ReactElement {
  const shell = useShell();
  const held = useHeldCalls();
  // `isAwaited` is set while the chosen call is with the provider. No other takes its place, and so gets its keys.
  const [chosen, setChosen] = useState({ startedAt, isAwaited: false });
  const stopped = held.find((each) => each.startedAt === chosen.startedAt) ?? (chosen.isAwaited ? undefined : held[0]);

  const resume = (call: StoppedCall): void => {
    call.resume();
    setChosen({ startedAt: undefined, isAwaited: false });
    if (held.length === 1) shell.back();
  };
  const awaitResponse = (call: StoppedCall): void => {
    call.resume({ untilResponse: true });
    setChosen({ startedAt: call.startedAt, isAwaited: true });
  };
  const askForError = (call: StoppedCall): void =>
    shell.ask({
      label: "error",
      help: "The summary of the error that core gets.",
      initial: "Injected error",
      accept: (text) => {
        call.call.fail(text || undefined);
        resume(call);
      },
    });
  const next = stopped ? cycle(held, stopped, 1) : held[0];
  useKeys("held", {
    resume: stopped && (() => resume(stopped)),
    untilAnswer: stopped?.canAwaitResponse && (() => awaitResponse(stopped)),
    fail: stopped && (() => askForError(stopped)),
    nextHeld: next && next !== stopped && (() => setChosen({ startedAt: next.startedAt, isAwaited: false })),
    resumeAll: () => {
      onResumeAll();
      shell.back();
    },
  });

  if (stopped) return <HeldCall key={stopped.number} stopped={stopped} />;
  const text = chosen.isAwaited
    ? "Waiting for the provider's response… A call that ends in a gRPC error does not stop again."
    : "No call is held now.";
  return <Paragraph text={[dim(text)]} />;
}
