import '../shared/theme.css';
import '../shared/sheet.css';
import { render } from 'preact';
import { Brand } from '../shared/brand.js';
import { Uploader } from './uploader.js';

const pageUrl = location.origin + location.pathname;
const resumableUrl = new URL(`../mcp/uploads/${pageUrl.split('/').at(-1)}`, pageUrl).href;

render(
  <main class="sheet">
    <Brand />
    <Uploader link={{ pageUrl, resumableUrl }} />
  </main>,
  document.body,
);
