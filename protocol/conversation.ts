// A role's conversation as it is stored, whichever engine holds it.

export type Message = UserMessage | ModelMessage;

type UserMessage =
  { role: 'user'; text: string; images?: Image[]; beginsTurn?: true } | { role: 'result'; result: ToolResult };

export interface ModelMessage {
  role: 'model';
  /** Visible text only, never reasoning. */
  text: string;
  /** Empty unless the model stopped in order to use tools. */
  calls: ToolCall[];
  /** The reply as the API gave it, to be sent back unchanged. Without it, an engine sends `text` and `calls`. */
  native?: unknown;
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
  image?: Image;
}

export interface Image {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  base64: string;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  input: Record<string, unknown>;
}
