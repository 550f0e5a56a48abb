export { Intake, IntakeModule } from './intake.js';
export type { Submission } from './submission.js';
export type { RemoteFile } from './remote-file.js';
