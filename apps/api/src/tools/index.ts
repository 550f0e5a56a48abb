import { AddMedia } from './add-media.js';
import { CancelJob } from './cancel-job.js';
import { CreateUpload } from './create-upload.js';
import { DeleteMedia } from './delete-media.js';
import { DownloadMedia } from './download-media.js';
import { GetJob } from './get-job.js';
import { GetMedia } from './get-media.js';
import { InspectMedia } from './inspect-media.js';
import { ListJobs } from './list-jobs.js';
import { ListMedia } from './list-media.js';
import { Render } from './render.js';
import { Transcode } from './transcode.js';

/** In the order that `tools/list` gives them. */
export const tools = [
  AddMedia,
  Render,
  Transcode,
  InspectMedia,
  GetJob,
  ListJobs,
  CancelJob,
  CreateUpload,
  GetMedia,
  DownloadMedia,
  ListMedia,
  DeleteMedia,
];
