// noVNC ships no types, and the community's describe the paths of an older release.
declare module '@novnc/novnc' {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, url: string, options?: { wsProtocols?: string[] });
    viewOnly: boolean;
    scaleViewport: boolean;
    focusOnClick: boolean;
    background: string;
    qualityLevel: number;
    focus(options?: FocusOptions): void;
    disconnect(): void;
  }
}
