import { CopyRspackPlugin, SwcJsMinimizerRspackPlugin } from '@rspack/core';
import shared from './rspack.config.js';

const jsc = {
  target: 'es2022',
  parser: { syntax: 'typescript', tsx: true },
  transform: { react: { runtime: 'automatic', importSource: 'preact' } },
};

// Nest's defaults are for Node. A browser needs every package in the bundle.
export default (defaults) => ({
  target: 'web',
  mode: 'production',
  devtool: false,
  entry: {
    dashboard: './apps/web/src/main.ts',
    upload: './apps/web/src/upload/main.tsx',
    chat: './apps/web/src/chat/main.tsx',
  },
  externals: [],
  externalsPresets: {},
  resolve: { extensionAlias: { '.js': ['.ts', '.tsx', '.js'] } },
  module: {
    rules: [
      { test: /\.tsx?$/, loader: 'builtin:swc-loader', options: { jsc } },
      { test: /\.css$/, type: 'css' },
    ],
  },
  // Each entry is one script and one style sheet, so that the MCP App fits in one document.
  output: { filename: 'apps/web/[name].js', cssFilename: 'apps/web/[name].css', asyncChunks: false },
  optimization: { emitOnErrors: false, splitChunks: false, minimizer: [new SwcJsMinimizerRspackPlugin()] },
  performance: false,
  plugins: [
    ...shared(defaults).plugins,
    new CopyRspackPlugin({ patterns: [{ from: 'apps/web/public', to: 'apps/web' }] }),
  ],
});
