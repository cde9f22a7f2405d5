// The files that go with a new session. They are kept in IndexedDB, since they are too large for a draft.
import { del, get, set } from 'idb-keyval';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SentAttachment } from '../../../protocol/api/attachments.ts';
import type { Draft } from '../drafts.ts';
import { Field } from '../parts/form.tsx';
import { Mistake } from '../problems.ts';

export interface Attachments {
  files: File[];
  set: (files: File[]) => void;
}

/** A browser may refuse to store them, and they then last for as long as the form is shown. */
export function useAttachments({ key }: Draft): Attachments {
  const [files, setFiles] = useState<File[]>([]);
  useEffect(() => {
    get<File[]>(key).then((kept) => kept && setFiles(kept), ignore);
  }, []);
  const keep = (next: File[]): void => {
    setFiles(next);
    (next.length ? set(key, next) : del(key)).catch(ignore);
  };
  return { files, set: keep };
}

export function AttachmentsField({ attachments: { files, set: keep } }: { attachments: Attachments }): JSX.Element {
  return (
    <div class="field">
      <Field
        name="attachments"
        label="Attachments"
        hint="Pictures, text files and PDFs for both roles, up to 20 MB in all."
        type="file"
        multiple
        onChange={({ currentTarget }) => {
          keep([...files, ...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
      <div class="buttons">
        {files.map((file, at) => (
          <button
            key={at}
            type="button"
            class="chip"
            aria-label={`Remove ${file.name}`}
            onClick={() => keep(files.toSpliced(at, 1))}
          >
            {file.name} ×
          </button>
        ))}
      </div>
    </div>
  );
}

export async function encoded(files: File[]): Promise<SentAttachment[] | undefined> {
  return files.length
    ? Promise.all(files.map(async (file) => ({ name: file.name, base64: await base64Of(file) })))
    : undefined;
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^data:(.*?base64,)?/, ''));
    reader.onerror = () => reject(new Mistake(`${file.name} can no longer be read. Attach it anew.`, 'attachments'));
    reader.readAsDataURL(file);
  });
}

function ignore(): void {}
