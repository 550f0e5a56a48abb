import { z } from 'zod';
import { Digest } from './file-input.js';

/** An object that refuses unknown members and reads a null member as absent. */
function closed<Shape extends z.ZodRawShape>(shape: Shape) {
  const withoutNulls = (value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null))
      : value;
  return z.preprocess(withoutNulls, z.strictObject(shape));
}

const target = {
  url: z.string().optional(),
  path: z.string().optional(),
  credentials: z.enum(['omit', 'include']),
  headers: z.record(z.string(), z.string()).optional(),
  expiresAt: z.iso.datetime({ offset: true }).optional(),
  _meta: z.unknown().optional(),
};
export const Target = closed(target);
export type Target = z.infer<typeof Target>;

const UploadForm = closed({
  fields: z.array(closed({ name: z.string(), value: z.string() })),
  fileField: z.string(),
});
export type UploadForm = z.infer<typeof UploadForm>;

export const UploadTarget = closed({
  ...target,
  fileId: z.string(),
  method: z.enum(['PUT', 'POST']).optional(),
  form: UploadForm.optional(),
});
export type UploadTarget = z.infer<typeof UploadTarget>;

export const DownloadTarget = closed({
  ...target,
  name: z.string().optional(),
  mimeType: z.string(),
  size: z.int().min(0),
  digest: closed(Digest.shape).optional(),
});
export type DownloadTarget = z.infer<typeof DownloadTarget>;

/** The answer to a call whose files have to be uploaded before the tool can run. */
export const UploadRequest = z.object({
  resultType: z.literal('upload_required'),
  uploads: z.array(UploadTarget),
  requestState: z.string(),
});
export type UploadRequest = z.infer<typeof UploadRequest>;
