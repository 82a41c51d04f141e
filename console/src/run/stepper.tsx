import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { Button } from '../ui/button.tsx';

interface Props {
  stops: number[];
  open: boolean;
  selected: number | undefined;
  onSelect: (index: number | undefined) => void;
}

/** Where the run is `open`, the place after its last stop is the present. */
export function Stepper({ stops, open, selected, onSelect }: Props): ReactNode {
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
