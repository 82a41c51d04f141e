import { Component, type ReactNode } from 'react';
import { asError } from '../api/hooks.ts';
import { Failed } from '../ui/states.tsx';

/** An edited journal can hold anything. It must not take the other runs and their approvals off the page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(thrown: unknown): { error: Error } {
    return { error: asError(thrown) };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Failed
        title="This could not be shown"
        error={error}
        retry={() => this.setState({ error: undefined })}
      />
    );
  }
}
