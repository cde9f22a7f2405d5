/** Git looks at as many bytes to decide the same question. */
const PROBE_BYTES = 8000;
const MAX_CONTROL_SHARE = 0.3;

/** Whether a file is not text: its start has a NUL, or many control characters. The start alone may be given. */
export function isBinary(bytes: Uint8Array): boolean {
  const head = bytes.subarray(0, PROBE_BYTES);
  const controls = head.filter((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20));
  return head.includes(0) || controls.length > head.length * MAX_CONTROL_SHARE;
}
