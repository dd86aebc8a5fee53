// What the API gives, as far as the page uses it.

interface Shape {
  name: string;
  points: string;
  classes?: string[];
  anchor?: string;
  dwell_s?: number;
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

interface CameraStatus {
  id: string;
  name: string;
  analysis: string;
  record: boolean;
  sound: boolean;
  fingerprint: string;
  lines: Shape[];
  zones: Shape[];
  stream: StreamStatus;
  substream: StreamStatus | null;
  recorder: { recording: boolean; problem: string; lost_frames: number };
  analyser: { mode: string; per_s: number; delay_p99_ms: number | null };
}

interface Status {
  version: string;
  now_ms: number;
  cameras: CameraStatus[];
  lines: Shape[];
  zones: Shape[];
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
}

interface FoundObject {
  label: string;
  x: number;
  y: number;
  width: number;
  height: number;
  tracking_id?: number;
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

interface Outline {
  shape: Shape;
  line: boolean;
  points: Point[];
}

type Query = Record<string, string | number | string[] | undefined>;

/** A screen of the page. Its work ends with the signal that it was given. */
interface View {
  element: HTMLElement;
  update?: (status: Status) => void;
}

declare const ManagedMediaSource: typeof MediaSource | undefined;
