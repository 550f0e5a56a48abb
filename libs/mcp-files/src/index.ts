export { FileInput, needsUpload, plainType, toDigest, UNKNOWN_TYPE, type Digest } from './wire/file-input.js';
export { hangUpAfterAnswer, readBody, readJson, RequestRefused, type BodyLimits } from './wire/request-body.js';
export { RESUMABLE } from './wire/resumable.js';
export { FILES_EXTENSION, filesSettings, type FilesSettings } from './wire/settings.js';
export { DownloadTarget, UploadRequest, UploadTarget, type Target } from './wire/targets.js';

export { declaresDownload, requireDeclared, withDownloads } from './server/declarations.js';
export { FileError } from './server/errors.js';
export { fileArgument, type FileArgument, type FileRules } from './server/file-argument.js';
export { sniffType, type Measured } from './server/file-checks.js';
export { FilesExtension } from './server/files-extension.js';
export type { FilesExtensionOptions, Received, ReceivedFile } from './server/files-extension.js';
export type { UploadStore } from './server/upload-store.js';

export { isPrivateLiteral, lookupPublic } from './client/addresses.js';
export { findFiles } from './client/attach-files.js';
export { connect, type ConnectOptions } from './client/connect.js';
export { listedDownloads, type SavedFile, type SaveOptions } from './client/download.js';
export { FileCallError, TransferError } from './client/errors.js';
export { FilesClient, type CallOptions, type FilesClientOptions } from './client/files-client.js';
export { TaskCancelledError } from './client/follow-task.js';
export type { TransferProgress } from './client/http.js';
export { LocalFile, type LocalFileOptions } from './client/local-file.js';
export { openHandles, resultForModel, toolForModel } from './client/model-view.js';
export type { TargetPolicy } from './client/resolve-target.js';
export { safeName } from './client/safe-name.js';

export { createRelay, type RelayOptions } from './relay/relay.js';
