import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/common';

/** A signal whose data cannot be decoded would fail every workflow task from then on. Here it is merely malformed. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload<T>(payload);
    } catch {
      return null as T;
    }
  },
};
