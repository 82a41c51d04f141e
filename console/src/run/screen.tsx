import type RFB from '@novnc/novnc';
import { ChevronLeft, ChevronRight, Hand, ImageOff, Power, Radio } from 'lucide-react';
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
  const handBack = useRef<HTMLButtonElement>(null);
  const watching = desktop !== undefined && selected === undefined;
  const item = trace.items[selected ?? trace.stops.at(-1) ?? -1];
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
    if (!watching) return shot?.caption ?? 'No picture';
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
        <Dot status={viewer ? 'ok' : 'offline'} />
        <b>Live</b>
        <span className="cut">{live ? 'View only' : 'Kept open for a follow-up'}</span>
      </>
    );
  }

  return (
    <>
      <div className="monitor" style={{ '--shape': screen.width / screen.height } as CSSProperties}>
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

/** Where the run is `open`, the place after its last stop is the present. */
function Stepper({
  stops,
  open,
  selected,
  onSelect,
}: { stops: number[]; open: boolean } & Pick<Props, 'selected' | 'onSelect'>): ReactNode {
  const last = open ? stops.length : stops.length - 1;
  const place = selected === undefined ? last : stops.indexOf(selected);
  const words = place === stops.length ? 'Now' : `${place + 1} of ${stops.length}`;
  return (
    <div className="stepper">
      <Button
        look="quiet"
        icon={ChevronLeft}
        label="Previous"
        disabled={place === 0}
        onClick={() => onSelect(stops[place - 1])}
      />
      <Button
        look="quiet"
        icon={ChevronRight}
        label="Next"
        disabled={place === last}
        onClick={() => onSelect(stops[place + 1])}
      />
      <input
        type="range"
        aria-label="Moment"
        aria-valuetext={words}
        max={last}
        value={place}
        style={{ '--done': `${last ? (100 * place) / last : 100}%` } as CSSProperties}
        onChange={(event) => onSelect(stops[event.target.valueAsNumber])}
      />
      <span>{words}</span>
    </div>
  );
}
