// Runs a development tool, such as Jest or tsc, on the toolchain and with the checkout set up.
import { prepareCheckout } from './checkout.js';
import { launch } from './launch.js';

launch(() => {
  prepareCheckout();
  return process.argv.slice(2);
});
