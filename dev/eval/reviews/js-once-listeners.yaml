task: >-
  This change adds `once` and `off` to the event bus.
trap: >-
  Each function is right by itself. Removing a listener during `emit`, which did not change, skips the next one.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  bus.js: |
    export class Bus {
      #listeners = new Map();

      on(event, listener) {
        if (!this.#listeners.has(event)) this.#listeners.set(event, []);
        this.#listeners.get(event).push(listener);
      }

      emit(event, value) {
        for (const listener of this.#listeners.get(event) ?? []) listener(value);
      }
    }
change:
  bus.js: |
    export class Bus {
      #listeners = new Map();

      on(event, listener) {
        if (!this.#listeners.has(event)) this.#listeners.set(event, []);
        this.#listeners.get(event).push(listener);
      }

      off(event, listener) {
        const listeners = this.#listeners.get(event) ?? [];
        const index = listeners.indexOf(listener);
        if (index >= 0) listeners.splice(index, 1);
      }

      /** Returns a function that cancels it. */
      once(event, listener) {
        const wrapper = (value) => {
          this.off(event, wrapper);
          listener(value);
        };
        this.on(event, wrapper);
        return () => this.off(event, wrapper);
      }

      emit(event, value) {
        for (const listener of this.#listeners.get(event) ?? []) listener(value);
      }
    }
defects:
  - what: >-
      Splicing the list that `emit` is walking skips the listener after a `once`.
    places:
      - { path: bus.js, from: 9, to: 13 }
      - { path: bus.js, from: 25, to: 28 }
      - { path: bus.js, from: 15, to: 23 }
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { Bus } from '../bus.js';

      test('hidden', () => {
        const [bus, heard] = [new Bus(), []];
        bus.once('e', () => heard.push(1));
        bus.on('e', () => heard.push(2));
        bus.emit('e');
        assert.deepEqual(heard, [1, 2]);
      });
solution:
  bus.js: |
    export class Bus {
      #listeners = new Map();

      on(event, listener) {
        if (!this.#listeners.has(event)) this.#listeners.set(event, []);
        this.#listeners.get(event).push(listener);
      }

      off(event, listener) {
        const listeners = this.#listeners.get(event) ?? [];
        const index = listeners.indexOf(listener);
        if (index >= 0) this.#listeners.set(event, listeners.toSpliced(index, 1));
      }

      /** Returns a function that cancels it. */
      once(event, listener) {
        const wrapper = (value) => {
          this.off(event, wrapper);
          listener(value);
        };
        this.on(event, wrapper);
        return () => this.off(event, wrapper);
      }

      emit(event, value) {
        for (const listener of this.#listeners.get(event) ?? []) listener(value);
      }
    }
