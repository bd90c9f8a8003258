import { Component, type ReactNode } from "react";
import { reasonOf } from "../../src/errors.js";
import { span } from "../../src/render/styled.js";
import { Paragraph } from "./paragraph.js";

interface Props {
  /** The children are tried again when this changes. */
  readonly attempt: unknown;
  readonly children: ReactNode;
}

interface State {
  readonly reason?: string;
}

/**
 * Shows why a screen failed, in its place. The UI must survive a recording that has become unreadable, because the
 * user's command runs under it. React has no hook for this, so it is a class.
 */
export class ErrorBoundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { reason: reasonOf(error) };
  }

  override componentDidUpdate({ attempt }: Props, { reason }: State): void {
    if (reason !== undefined && attempt !== this.props.attempt) this.setState({ reason: undefined });
  }

  override render(): ReactNode {
    const { reason } = this.state;
    if (reason === undefined) return this.props.children;
    return <Paragraph text={[span(`This cannot be shown: ${reason}`, "error")]} />;
  }
}
