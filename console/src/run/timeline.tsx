import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import { type ReactNode, type UIEvent, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { Trace } from '../trace/trace.ts';
import { Button } from '../ui/button.tsx';
import { Row, Words } from './rows.tsx';

const ROW_HEIGHT = 32;
const NEAR_END = 24;

interface Props {
  trace: Trace;
  live: boolean;
  selected: number | undefined;
  onSelect: (index: number) => void;
  /** Shown after the last row. */
  children?: ReactNode;
}

/** Only the rows in view are in the page. It keeps to the end until the person scrolls away. */
export function Timeline({ trace, live, selected, onSelect, children }: Props): ReactNode {
  const { items, draft, start } = trace;
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [following, setFollowing] = useState(true);
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    paddingStart: 12,
    useFlushSync: false,
  });

  useLayoutEffect(() => {
    const [outer, inner] = [scroller.current, content.current];
    if (!following || !outer || !inner) return undefined;
    const observer = new ResizeObserver(() => (outer.scrollTop = outer.scrollHeight));
    observer.observe(outer);
    observer.observe(inner);
    return () => observer.disconnect();
  }, [following]);

  useEffect(() => {
    setFollowing(selected === undefined);
    if (selected !== undefined) rows.scrollToIndex(selected);
  }, [selected, rows]);

  function onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void {
    // New rows also leave the end behind, so only a move upwards is the person's doing.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) setFollowing(selected === undefined);
    else if (scrollTop < lastTop.current) setFollowing(false);
    lastTop.current = scrollTop;
  }

  return (
    <div className="timeline">
      <div
        className="scroller"
        ref={scroller}
        onScroll={onScroll}
        role="region"
        aria-label="Timeline"
        tabIndex={0}
      >
        <div ref={content}>
          <ol style={{ height: rows.getTotalSize() }}>
            {rows.getVirtualItems().map(({ index, start: top }) => {
              const item = items[index];
              return (
                <li
                  key={index}
                  ref={rows.measureElement}
                  data-index={index}
                  aria-posinset={index + 1}
                  aria-setsize={items.length}
                  style={{ transform: `translateY(${top}px)` }}
                >
                  {item && start && (
                    <Row
                      item={item}
                      since={start.time}
                      live={live}
                      selected={index === selected}
                      onSelect={onSelect}
                    />
                  )}
                </li>
              );
            })}
          </ol>
          <div className="timeline-end">
            {live && draft && (
              <Words speaker={draft.kind === 'text' ? 'model' : 'thinking'} text={draft.text} />
            )}
            {children}
          </div>
        </div>
      </div>
      {live && !following && selected === undefined && (
        <div className="to-end">
          <Button icon={ArrowDown} onClick={() => setFollowing(true)}>
            Latest
          </Button>
        </div>
      )}
    </div>
  );
}
