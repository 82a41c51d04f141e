import type { Point } from '../../../src/actions/geometry.ts';
import type {
  AnswerEntry,
  IntentEntry,
  LastEntry,
  NetworkEntry,
  OutcomeEntry,
  QuestionEntry,
} from '../../../src/journal/entries.ts';

/** The picture that stands for a moment of the run. */
export interface Shot {
  /** In the run's folder. */
  path: string;
  caption: string;
  /** Where the pointer acted, in the screen's pixels. */
  mark?: Point;
}

interface Moment {
  /** Its place in the timeline. */
  index: number;
  time: string;
  shot?: Shot;
}

export interface StepItem extends Moment {
  kind: 'step';
  intent: IntentEntry;
  outcome?: OutcomeEntry & { time: string };
}

export interface QuestionItem extends Moment {
  kind: 'question';
  question: QuestionEntry;
  answer?: AnswerEntry;
}

export interface WordsItem extends Moment {
  kind: 'words';
  speaker: 'person' | 'model' | 'thinking';
  text: string;
}

export interface NoteItem extends Moment {
  kind: 'note';
  topic: string;
  text: string;
}

export interface RequestItem extends Moment {
  kind: 'request';
  request: NetworkEntry;
  /** How many more reads of the same host met the same end. */
  more: number;
}

export interface EndItem extends Moment {
  kind: 'end';
  end: LastEntry;
}

/** One row of the timeline. An item never changes: a later entry replaces it. */
export type Item = StepItem | QuestionItem | WordsItem | NoteItem | RequestItem | EndItem;
