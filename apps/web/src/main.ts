import { startUploadPage } from './upload/page.js';

void startUploadPage();
