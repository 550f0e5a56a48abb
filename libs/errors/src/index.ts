export { AppError, fitMessage, type Failure } from './app-error.js';
export { ERRORS, type ErrorCode } from './catalogue.js';
