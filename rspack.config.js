import fs from 'node:fs';
import { dirname } from 'node:path';

// A build may run while a stack is using dist/, so it replaces each file in one move and deletes none.
const replaceFilesWhole = (compiler) =>
  compiler.hooks.afterEnvironment.tap('replaceFilesWhole', () => {
    compiler.outputFileSystem = {
      ...fs,
      writeFile(path, content, done) {
        const draft = `${path}.${process.pid}`;
        fs.writeFile(draft, content, (error) => (error ? done(error) : fs.rename(draft, path, done)));
      },
    };
  });

export default (defaults) => ({
  devtool: 'source-map',
  output: { ...defaults.output, chunkFilename: `${dirname(defaults.output.filename)}/[contenthash].js` },
  optimization: { ...defaults.optimization, emitOnErrors: false },
  plugins: [...defaults.plugins, replaceFilesWhole],
});
