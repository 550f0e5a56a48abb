import { AddMedia } from './add-media.js';
import { CancelJob } from './cancel-job.js';
import { CreateUpload } from './create-upload.js';
import { DeleteMedia } from './delete-media.js';
import { DownloadMedia } from './download-media.js';
import { Generate } from './generate.js';
import { GetJob } from './get-job.js';
import { GetMedia } from './get-media.js';
import { InspectMedia } from './inspect-media.js';
import { ListJobs } from './list-jobs.js';
import { ListMedia } from './list-media.js';
import { ListModels } from './list-models.js';
import { Render } from './render.js';
import { Speak } from './speak.js';
import { Transcode } from './transcode.js';
import { Transcribe } from './transcribe.js';

/** In the order that `tools/list` gives them. */
export const tools = [
  AddMedia,
  Render,
  Transcode,
  Speak,
  Generate,
  Transcribe,
  InspectMedia,
  ListModels,
  GetJob,
  ListJobs,
  CancelJob,
  CreateUpload,
  GetMedia,
  DownloadMedia,
  ListMedia,
  DeleteMedia,
];
