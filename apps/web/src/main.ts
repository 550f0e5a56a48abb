import './shared/theme.css';
import './shared/sheet.css';
import { h, render } from 'preact';
import { Dashboard } from './dashboard/dashboard.js';

render(h(Dashboard, null), document.body);
