import { CopyRspackPlugin } from '@rspack/core';
import shared from './rspack.config.js';

// Nest's defaults are for Node. A browser needs every package in the bundle.
export default (defaults) => {
  const { output, plugins } = shared(defaults);
  return {
    target: 'web',
    mode: 'production',
    devtool: false,
    externals: [],
    externalsPresets: {},
    optimization: { emitOnErrors: false },
    output: { filename: output.filename },
    plugins: [...plugins, new CopyRspackPlugin({ patterns: [{ from: 'apps/web/public', to: 'apps/web' }] })],
  };
};
