import { Component, type ReactNode, Suspense } from "react";
import { Button } from "./Button";
import { Notice } from "./Notice";
import { messageOf } from "./toast";

/** Keeps a part that fails to load or to render from taking the rest of the page with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: messageOf(error) };
  }

  render() {
    if (this.state.error === undefined) return <Suspense>{this.props.children}</Suspense>;
    return (
      <div className="grow">
        <Notice tone="bad" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
          This part could not be shown; agentd may have been upgraded or stopped. {this.state.error}
        </Notice>
      </div>
    );
  }
}
