import type RFB from '@novnc/novnc';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useSession } from '../api/session.ts';
import { Spinner } from '../ui/button.tsx';
import { viewerName } from './control.ts';

const RETRY_MS = 1000;

interface Props {
  desktopId: string;
  controlled: boolean;
  hidden: boolean;
  /** The connection, while there is one. */
  viewer: RFB | undefined;
  onViewer: (viewer: RFB | undefined) => void;
}

/** The desktop over VNC. It connects again for as long as it is in the page. */
export function LiveDesktop({ desktopId, controlled, hidden, viewer, onViewer }: Props): ReactNode {
  const { client } = useSession();
  const target = useRef<HTMLDivElement>(null);
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    const left = new AbortController();
    const retry = (): unknown => setTimeout(() => left.signal.aborted || setAttempt(attempt + 1), RETRY_MS);
    let open: RFB | undefined;
    // noVNC is a third of the console's code, and history has no use for it.
    import('@novnc/novnc').then(({ default: Connection }) => {
      if (left.signal.aborted || !target.current) return;
      const { url, wsProtocols } = client.socket(`/v1/desktops/${desktopId}/vnc?viewer=${viewerName()}`);
      const connection = (open = new Connection(target.current, url, { wsProtocols }));
      Object.assign(connection, {
        viewOnly: true,
        focusOnClick: false,
        scaleViewport: true,
        background: 'none',
        qualityLevel: 9,
      });
      connection.addEventListener('connect', () => onViewer(connection), { signal: left.signal });
      const onDisconnect = (): void => {
        open = undefined;
        onViewer(undefined);
        retry();
      };
      connection.addEventListener('disconnect', onDisconnect, { signal: left.signal });
    }, retry);
    return () => {
      left.abort();
      open?.disconnect();
      onViewer(undefined);
    };
  }, [client, desktopId, attempt, onViewer]);

  useEffect(() => {
    if (!viewer) return;
    Object.assign(viewer, { viewOnly: !controlled, focusOnClick: controlled });
    if (controlled) viewer.focus({ preventScroll: true });
  }, [viewer, controlled]);

  return (
    <div className="live" hidden={hidden}>
      <div ref={target} role="img" aria-label="The live desktop" inert={!controlled} />
      {!viewer && (
        <span className="picture-missing" role="status">
          <Spinner /> {attempt ? 'Reconnecting to the desktop…' : 'Connecting to the desktop…'}
        </span>
      )}
    </div>
  );
}
