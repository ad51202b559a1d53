// What the daemon sends, as far as the page reads it. schemas/ has the whole.
type Size = number | string | null;

interface Place { name: string; line?: number; scope?: string }
interface OpPlace extends Place { op: string; number?: number; result?: Place }
// How a requirement, a diagnostic or a peak names its op.
interface OpMention { op?: string; op_number?: number; line?: number }
interface Typed { dtype?: string | null; shape?: Size[] | null; type?: string }
interface Speculation { verdict: "always" | "when" | "never"; when?: string; reason?: string }

interface Value extends Place, Typed {
  known?: string;
  role?: "input" | "constant";
  producer?: OpPlace;
  users?: OpPlace[];
  user_count?: number;
  bounds?: [number, number][] | null;
  halo?: [number, number][] | null;
  layout?: Layout | null;
  thread_shape?: Record<string, Size> | null;
  index?: Record<string, { offset: Size; stride: Size }> | null;
}

type Layout = Record<"register" | "lane" | "warp" | "block", number[][]>;
interface Port extends Place, Typed { has_default?: boolean }

interface Op extends OpPlace { speculation: Speculation; results?: (string | null)[]; live_bytes?: Size }
interface OpDetail extends Op { inputs: (Value | null)[]; outputs: (Value | null)[] }
interface Subject { value: Value | null; op: OpDetail | null }

interface SizeSymbol {
  name: string;
  origin: "input" | "data";
  min: Size;
  max?: Size;
  declared?: string;
  accepts?: { min: number; text: string } | null;
}

interface Condition extends OpMention { condition: string }

interface Diagnostic extends OpMention {
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  detail?: string;
}

interface Cost {
  macs: Size;
  weight_bytes: Size;
  peak_bytes: Size;
  is_upper_bound: boolean;
  uncounted: string[];
  unsized: string[];
  peaks: (OpMention & { within?: string })[];
}

interface Answer {
  ok: boolean;
  inputs: Port[];
  outputs: Port[];
  cost: Cost | null;
  symbols: SizeSymbol[];
  requires: Condition[];
  assumes: Condition[];
  values: Value[];
  ops: Op[];
  diagnostics: Diagnostic[];
}

interface Step { size: Size; depth: number; passed: number; text: string; value: Place; op?: OpPlace }
interface Explanation { axes: { axis: number | null; steps: Step[] }[] }

// What each formula, condition and amount comes to at some sizes.
interface Evaluation {
  sizes: Map<string, Size>;
  conditions: Map<string, boolean | string | null>;
  violated: Condition[];
  macs?: Size;
  peaks?: Size[];
  live_bytes?: Size[];
}

// The page's own.

// By symbol: a number or a range.
type Binds = Map<string, string>;
// The graph at a size for every input symbol, of which the user gave those `typed`.
interface Sample { sizes: Binds; typed: Binds; evaluation: Evaluation }

// The maps are by `keyOf` a value. `timeline` has the ops that have live bytes.
interface Graph { answer: Answer; roles: Map<string, string>; producers: Map<string, Op>; timeline: Op[] }

// The arguments of a query: a value's `name`, or an `op`, with its `number` if that is known.
interface Target { name?: string; op?: string; number?: number; line?: number; scope?: string }
type Go = (target: Target) => void;
interface Address { example?: string; file?: string; target?: Target }

interface HostRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  file?: File;
  // Saves a good reply under this name, in place of returning it.
  saveAs?: string;
  onSent?: (fraction: number) => void;
}

interface HostReply { status: number; text: string }
