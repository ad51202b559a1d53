// What the daemon sends, as far as the page reads it. schemas/ has the whole.
type Size = number | string | null;

interface Place { name: string; line?: number; scope?: string }
interface OpPlace extends Place { op: string; result?: Place }
interface Typed { dtype?: string | null; shape?: Size[] | null; type?: string }
interface Speculation { verdict: "always" | "when" | "never"; when?: string; reason?: string }

interface Value extends Place, Typed {
  known?: string;
  role?: "input" | "constant";
  producer?: OpPlace;
  users?: OpPlace[];
  user_count?: number;
  bounds?: unknown;
  halo?: unknown;
  layout?: unknown;
  thread_shape?: unknown;
}

interface Op extends OpPlace { speculation: Speculation }
interface OpDetail extends Op { inputs: (Value | null)[]; outputs: (Value | null)[] }
interface Subject { value: Value | null; op: OpDetail | null }

interface SizeSymbol { name: string; origin: "input" | "data"; min: Size; max?: Size }
interface Condition { condition: string; op?: string; line?: number }

interface Diagnostic {
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  detail?: string;
  op?: string;
  line?: number;
}

interface Answer {
  symbols: SizeSymbol[];
  requires: Condition[];
  assumes: Condition[];
  values: Value[];
  ops: Op[];
  diagnostics: Diagnostic[];
}

interface Step { size: Size; depth: number; passed: number; text: string; value: Place; op?: OpPlace }
interface Explanation { axes: { axis: number | null; steps: Step[] }[] }

// What each formula and condition comes to at the numbers typed.
interface Evaluation { sizes: Map<string, Size>; conditions: Map<string, boolean | string | null> }

// The arguments of a query: a value's `name`, or an `op`.
interface Target { name?: string; op?: string; line?: number; scope?: string }
type Go = (target: Target) => void;
