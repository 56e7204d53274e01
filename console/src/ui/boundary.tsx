import { Component, type ReactNode } from "react";
import { Page } from "./page";
import { Problem } from "./states";

/** Keeps a fault in one view from blanking the console. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This view failed">
        <Problem error={this.state.error} retry={() => location.reload()} />
      </Page>
    );
  }
}
