import { randomBytes } from 'node:crypto';
import { plainType, UNKNOWN_TYPE } from '../wire/file-input.js';
import type { UploadForm } from '../wire/targets.js';

/**
 * What goes before and after a file's bytes in a multipart body. FormData will not do: it cannot give the length
 * of a streamed file, and its boundary is not random enough.
 */
export function formAround(form: UploadForm, file: { name: string; mimeType: string }) {
  const boundary = randomBytes(24).toString('hex');
  const part = (name: string) => `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
  const fields = form.fields.map(({ name, value }) => `${part(name)}\r\n\r\n${value}\r\n`).join('');
  const isValidType =
    /^[\x20-\x7e]+$/.test(file.mimeType) && file.mimeType.toLowerCase().startsWith(plainType(file.mimeType));
  const type = isValidType ? file.mimeType : UNKNOWN_TYPE;
  return {
    contentType: `multipart/form-data; boundary=${boundary}`,
    head: Buffer.from(
      `${fields}${part(form.fileField)}; filename="${filename(file.name)}"\r\nContent-Type: ${type}\r\n\r\n`,
    ),
    tail: Buffer.from(`\r\n--${boundary}--\r\n`),
  };
}

function filename(name: string): string {
  const base = name.split(/[/\\]/).at(-1) ?? '';
  return ['', '.', '..'].includes(base) ? 'file' : base.replace(/["\r\n]/g, encodeURIComponent);
}
