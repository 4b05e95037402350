// The script's own types. Those shared with the Rust side are in protocol.d.ts.

type VariantName<Union> = Union extends object ? keyof Union : never;
type VariantValue<Union, Name extends string> = Union extends Record<Name, infer Value> ? Value : never;

type RequestName = VariantName<PlayerRequest>;
type RequestArgument<Name extends RequestName> = VariantValue<PlayerRequest, Name>;
type ResponseValue<Name extends RequestName> =
  Name extends VariantName<PlayerResponse> ? VariantValue<PlayerResponse, Name> : undefined;

/** `now` is the page's clock in milliseconds. */
type Dispatch = <Name extends RequestName>(
  name: Name,
  argument: RequestArgument<Name>,
  onResponse?: (value: ResponseValue<Name>) => void,
  now?: number,
) => void;

/** A player on the page's thread calls back at once, and one in a worker later, in the order of the requests. */
interface PlayerConnection {
  request: Dispatch;
  render(viewport: Viewport, now: number, onFrame: (state: FrameState, image: ImageData) => void): void;
}

type PageOptions = Pick<PageContents, "language" | "start" | "captions" | "clips">;

interface DecodedAssets {
  files: { path: string; bytes: Uint8Array<ArrayBuffer> }[];
  fonts: { role: FontRole; bytes: Uint8Array<ArrayBuffer> }[];
  clipTable: unknown;
}

type CanvasSize = Omit<Viewport, "isFullscreen">;

interface Canal {
  ready: Promise<void>;
  seek(seconds: number): void;
  play(): void;
  pause(): void;
  press(key: string): void;
  inspect(): object;
}

interface Window {
  canal: Canal;
}
