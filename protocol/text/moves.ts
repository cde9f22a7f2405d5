// A role's messages as one text, for an agent from outside.
import type { Image, Message, ToolSpec } from '../conversation.ts';
import { signatureOf } from './signatures.ts';

export function promptText(system: string, tools: ToolSpec[]): string {
  const list = tools.map(({ name, description, input }) => `${name}: ${description}\n${signatureOf(input)}`);
  return [
    system,
    "These are your tools, each with its input's type. They work in Hubo's checkout, which no tool of your own reaches, " +
      'so use no other. Send them as `calls`: [{name, input}], several at once where you can. They run in order.',
    ...list,
  ].join('\n\n');
}

/** `mark` cannot be guessed, so nothing in a file or an output can close its result and pass for Hubo's words. */
export function messagesText(messages: Message[], mark: string): string {
  const parts = messages.map((message) => {
    if (message.role === 'user') return message.text;
    if (message.role === 'model') {
      return `Your last calls: ${JSON.stringify(message.calls.map(({ name, input }) => ({ name, input })))}`;
    }
    const { text, isError } = message.result;
    return `<result-${mark}${isError ? ' error' : ''}>\n${text}\n</result-${mark}>`;
  });
  return parts.join('\n\n');
}

export function imagesOf(messages: Message[]): Image[] {
  return messages.flatMap(
    (message) => (message.role === 'user' ? message.images : message.role === 'result' && message.result.image) || [],
  );
}
