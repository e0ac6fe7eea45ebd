// The types that the scripts' JSDoc comments share. Only the type check reads this file.

type Tag = keyof HTMLElementTagNameMap;
type Properties<T extends Tag> = Partial<HTMLElementTagNameMap[T]>;
type Listen = <N extends string>(
  target: EventTarget,
  name: N,
  listener: (event: N extends keyof HTMLElementEventMap ? HTMLElementEventMap[N] : CustomEvent) => void,
) => void;

// On these pages, whatever has the focus or is pressed is an HTML element, and only forms are submitted.
interface Document {
  readonly activeElement: HTMLElement;
}
interface UIEvent {
  readonly target: HTMLElement;
}
interface SubmitEvent {
  readonly target: HTMLFormElement;
}

/** A row with an empty label works, but is left out of the list of keys. */
type KeyRow = [action: string, label: string, keys: string[], repeatsWhileHeld?: boolean];
type KeyTable = Record<string, KeyRow[]>;
type Actions = Record<string, (event: KeyboardEvent | MouseEvent) => unknown>;

type Clip = import("./static/js/timeline/clip.js").Clip;
type Show = import("./static/js/work/workspace.js").Workspace["show"];
type Work = { assignment: Assignment; clip: Clip };

type TriageVerdict = "keep" | "single-event" | "difficult";

/** One assignment on its way through the triage screen. */
interface TriageEntry {
  assignment: Assignment;
  /** What the grid would decide for it, if not "single-event". */
  mark?: TriageVerdict;
  /** The last decision, which stays here after it is taken back, and the place on the screen where it was made. */
  verdict?: TriageVerdict;
  place?: number;
}

/** What the timeline shows. */
interface Scene {
  clip: Clip;
  player: import("./static/js/timeline/player.js").Player;
  segmentation: import("./static/js/timeline/segmentation.js").Segmentation;
  editable?: boolean;
  /** Names an event on the timeline, in place of its number. */
  eventName?: (index: number) => string;
  /** The text in the corner of the picture. */
  caption?: (player: Scene["player"]) => string;
  /** People's marks, which are drawn above the segmentation. `title` then names the segmentation. */
  round?: Round;
  title?: string;
  suggesting?: boolean;
  suggestion?: Suggestion;
  rejections?: import("./static/js/work/rejections.js").Rejections;
  whyNoSuggestion?: string;
  toleranceUs?: number;
  /** The frame under the pointer. */
  hover: number | null;
}

/** What the workspace's view embeds in the page. */
interface Setup {
  kind: string;
  project: string;
  noun: string;
  reviewing: boolean;
  mayReview: boolean;
  guidelinesSeen: number;
  first?: Assignment;
  lengthsUs?: number[];
  longestText?: number;
  // Boundaries
  practising?: boolean;
  showResults?: boolean;
  suggesting?: boolean;
  toleranceUs?: number;
  // Labels
  texts?: Record<string, [label: string, help: string]>;
  // Benchmarks
  fields?: string[];
  reasons?: Record<string, string>;
  categories?: Record<string, string>;
  writing?: boolean;
}

// The parts of the API's replies that the scripts read.

/** A draft or an answer. Its fields depend on the kind of work. */
// biome-ignore lint/suspicious/noExplicitAny: each kind's serializer defines and checks these fields
type Content = Record<string, any>;

interface Assignment {
  id: number;
  revision: number;
  active_ms: number;
  guidelines_version: number;
  complete: boolean;
  item: { kind: string; state: string; note: string };
  video: Video;
  draft: Content | null;
  submitted: Content | null;
  kept_drafts: Content[];
  sent_back: { note: string } | null;
  review?: { proposal: Content; round: Round | null };
  task?: LabelTask;
  /** The API's name for the benchmark item. */
  puzzle?: BenchmarkItem;
  /** The API's name for the model output. */
  sample?: { events: Content[]; scene: string; reference: Content; response: { answer: string; reasoning: string } };
}

interface Video {
  uuid: string;
  name: string;
  folder: string;
  frames: number;
  /** In seconds. */
  duration: number;
  has_proxy: boolean;
  width: number;
  height: number;
  filmstrip: { every: number; tiles: number; columns: number; width: number; height: number };
}

interface Round {
  consensus: { disputes: string[]; near_misses_us: [number, number][] };
  answers: { boundaries: number[]; leftovers_us: number[] }[];
}

interface Suggestion {
  model: string;
  reason: string;
  verdict: string;
  boundaries: number[];
  confidences: number[];
  curve: number[];
}

/** A suggested boundary by its frame, or a suggested answer by its event and question. */
type Rejectable = { frame?: number; event?: number; key?: string };

interface CameraEvidence {
  moves: string[];
  confidences: Record<string, number>;
  alternatives: [move: string, lookAlike: string][];
  path: { x: number; y: number; z: number; pan: number; tilt: number; roll: number; zoom: number }[];
}

/** A camera in a drawing: where it is, where it points, and half the angle that it sees. */
type Place = { x: number; y: number; heading: number; spread: number };
type CameraView = { name: string; places: Place[]; travels: boolean; turns: boolean };

interface LabelTask {
  events: { first_frame: number; asked: string[]; editable: string[] }[];
  questions: { key: string; label: string; form: string }[];
  answers: { author: string; content: Content }[];
  only_open: boolean;
  proposal: Content | null;
  global_asked: string[];
  global_prompt: Record<string, string>;
}

interface BenchmarkItem {
  uuid: string;
  product: string;
  made_by?: string;
  boundaries?: number[];
  flags?: { text: string }[];
  votes?: { author: string; edit: { wording: Content } | null }[];
  // FutureBench
  type_label?: string;
  split?: number;
  key?: string;
  answer?: string;
  // TwiFF
  pictures?: { frame: number; url: string }[];
}
