import type RFB from '@novnc/novnc';
import { Hand, ImageOff, Maximize2, Minimize2, Power, Radio } from 'lucide-react';
import { type CSSProperties, type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import type { FirstEntry } from '../../../src/journal/entries.ts';
import { runPath } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import type { Trace } from '../trace/trace.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/states.tsx';
import { Dot } from '../ui/status.tsx';
import { useControl } from './control.ts';
import { Inspector } from './inspector.tsx';
import { LiveDesktop } from './live-desktop.tsx';
import { Picture } from './picture.tsx';
import { Stepper } from './stepper.tsx';

interface Props {
  trace: Trace;
  start: FirstEntry;
  live: boolean;
  /** With nothing selected, the screen is the desktop itself, or else the last that was seen of it. */
  selected: number | undefined;
  onSelect: (index: number | undefined) => void;
}

export function Screen({ trace, start, live, selected, onSelect }: Props): ReactNode {
  const { client, state, info } = useSession();
  const desktop = state.desktops.find(({ runId, viewable }) => runId === start.runId && viewable);
  const control = useControl(desktop);
  const closing = useAction();
  const [viewer, setViewer] = useState<RFB>();
  const [large, setLarge] = useState(false);
  const handBack = useRef<HTMLButtonElement>(null);
  const watching = desktop !== undefined && selected === undefined;
  const item =
    selected === undefined ? trace.items.findLast(({ kind }) => kind === 'step') : trace.items[selected];
  const shot = selected === undefined ? trace.screen : item?.shot;
  const { screen } = start.view;

  function takeOver(): void {
    onSelect(undefined);
    control.takeOver();
  }

  /** The desktop takes every other key, Tab included. */
  function leaveOnF8(event: KeyboardEvent): void {
    if (event.key !== 'F8' || !control.mine) return;
    event.stopPropagation();
    handBack.current?.focus();
  }

  function caption(): ReactNode {
    if (!watching) return <span className="cut">{shot?.caption ?? 'No picture'}</span>;
    if (!viewer)
      return (
        <>
          <Dot status="offline" />
          Not connected
        </>
      );
    if (control.mine)
      return (
        <>
          <Dot status="waiting" />
          <b>You have the desktop.</b>
          <span className="cut keys">
            Your keys are not recorded. <kbd>F8</kbd> leaves it.
          </span>
        </>
      );
    if (desktop.takenOver)
      return (
        <>
          <Dot status="waiting" />
          Someone else has the desktop
        </>
      );
    return (
      <>
        <Dot status="ok" />
        <b>Live</b>
        <span className="cut faint">{live ? 'View only' : 'Kept open for a follow-up'}</span>
      </>
    );
  }

  return (
    <>
      <div
        className="monitor"
        data-large={large || undefined}
        data-stepping={selected !== undefined || undefined}
        style={{ '--shape': screen.width / screen.height } as CSSProperties}
      >
        <div className="monitor-bar">
          <p className="cluster">{caption()}</p>
          <span className="push" />
          {desktop && !watching && (
            <Button look="quiet" icon={Radio} onClick={() => onSelect(undefined)}>
              Back to live
            </Button>
          )}
          {desktop && live && (
            <Button
              ref={handBack}
              look={control.mine ? 'primary' : undefined}
              icon={Hand}
              busy={control.busy}
              disabled={!control.mine && (desktop.takenOver || !viewer)}
              onClick={control.mine ? control.handBack : takeOver}
            >
              {control.mine ? 'Hand back' : 'Take over'}
            </Button>
          )}
          {watching && !live && info.canStart && (
            <Button
              look="quiet"
              icon={Power}
              busy={closing.busy}
              onClick={() => closing.run(() => client.delete(`/v1/desktops/${desktop.id}`))}
            >
              Close desktop
            </Button>
          )}
          <span className="enlarge">
            <Button
              look="quiet"
              icon={large ? Minimize2 : Maximize2}
              label={large ? 'Show the timeline' : 'Enlarge the screen'}
              onClick={() => setLarge(!large)}
            />
          </span>
        </div>
        <Problem error={control.error ?? closing.error} />
        <div
          className="glass"
          data-controlled={(control.mine && watching) || undefined}
          onKeyDownCapture={leaveOnF8}
        >
          {desktop && (
            <LiveDesktop
              desktopId={desktop.id}
              controlled={control.mine}
              hidden={!watching}
              viewer={viewer}
              onViewer={setViewer}
            />
          )}
          {!watching && shot && (
            <Picture
              path={`${runPath(start.runId)}/${shot.path}`}
              alt={shot.caption}
              mark={shot.mark && { at: shot.mark, on: screen }}
            />
          )}
          {!watching && !shot && (
            <span className="picture-missing">
              <ImageOff /> No picture was taken{live && ' yet'}.
            </span>
          )}
        </div>
        {trace.stops.length > 0 && (
          <Stepper
            stops={trace.stops}
            open={live || desktop !== undefined}
            selected={selected}
            onSelect={onSelect}
          />
        )}
      </div>
      {item && <Inspector item={item} live={live} />}
    </>
  );
}
