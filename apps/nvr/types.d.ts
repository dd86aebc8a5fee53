// What the API gives, as far as the page uses it.

interface Shape {
  name: string;
  points: string;
  classes?: string[];
  anchor?: string;
  dwell_s?: number;
  directions?: string[];
}

interface Destination {
  name: string;
  key: string;
}

interface Rule {
  name: string;
  classes: string[];
  zone: string;
  line: string;
  direction: string;
  with: string[];
  without: string[];
  when: string[];
  for_s: number;
  cooldown_s: number;
  faster_than_kmh: number;
  at_least: number;
  publish: Destination[];
  clip: object | null;
}

interface Site {
  lines: Shape[];
  zones: Shape[];
  rules: Rule[];
  ignore: string[];
  ground: string;
}

interface StreamStatus {
  location: string;
  online: boolean;
  reason: string;
  codec: string;
  sound: string;
  width: number;
  height: number;
  fps: number;
  bits_per_s: number;
  frame_age_s: number | null;
  outages: number;
  sound_problem: string;
}

interface CameraStatus extends Site {
  id: string;
  name: string;
  analysis: string;
  record: boolean;
  sound: boolean;
  poll: number;
  fingerprint: string;
  revision: string;
  overrides: Record<string, unknown> | null;
  has_login: boolean;
  off: string[];
  stream: StreamStatus;
  substream: StreamStatus | null;
  recorder: { recording: boolean; problem: string; lost_frames: number };
  analyser: { mode: string; per_s: number; delay_p99_ms: number | null };
}

interface Status extends Site {
  version: string;
  now_ms: number;
  cameras: CameraStatus[];
  user: { name: string; role: "admin" | "viewer"; signed_in: boolean };
  settings_version: number;
  stored_changes: { id: string; kind: "removed" | "replaced" | "unmatched" }[];
  destinations: Destination[];
  dropped_events: number;
  storage: { used_bytes: number; free_bytes: number; quota_bytes: number; problem: string };
  search: Record<"people" | "text", { problem: string }>;
  resources: Record<string, number | undefined>;
  notices: { time_ms: number; error: boolean; text: string }[];
}

interface StoredEvent {
  id: number;
  camera: string;
  time_ms: number;
  type: string;
  zone: string;
  class: string;
  thumbnail: boolean;
  direction?: string;
  reason?: string;
  similarity?: number;
  direction_name?: string;
  speed_kmh?: number;
  count?: number;
  tracking_id?: number;
  box?: number[];
  findable?: boolean;
  likely?: boolean;
  seen?: boolean;
}

interface CountRow {
  from: number;
  to: number;
  camera: string;
  type?: string;
  zone?: string;
  class?: string;
  direction?: string;
  direction_name?: string;
  count: number;
}

interface Counts {
  counts: CountRow[];
  edges_ms: number[];
}

type Span = [from: number, to: number];

interface FoundObject {
  label: string;
  x: number;
  y: number;
  width: number;
  height: number;
  tracking_id?: number;
  speed_kmh?: number;
}

interface FrameRecord {
  utc: string;
  width: number;
  height: number;
  objects: FoundObject[];
}

interface LiveHeader {
  kind: string;
  camera: string;
  header: boolean;
  codec: string;
  origin_ms: number;
  error: string;
}

/** A place in the picture, in fractions of its width and height. */
type Point = [number, number];

type OutlineKind = "line" | "zone" | "ignore" | "ground";

interface Outline {
  kind: OutlineKind;
  shape: Shape;
  points: Point[];
  /** Of a ground point. */
  metres: string[];
}

type Query = Record<string, string | number | string[] | undefined>;

type Child = import("preact").ComponentChildren;

/** A control's value, and how to change it. */
interface Binding {
  value: string;
  set: (value: string) => void;
}

type FieldOptions = { hint?: Child; wide?: boolean } & Record<string, unknown>;

/** A form's words for the API's keys. */
type Labels = Record<string, string>;

/** One that is stored, or one that is being typed. */
type DestinationDraft = Partial<Destination> & { url?: string; format?: string };

declare const ManagedMediaSource: typeof MediaSource | undefined;
