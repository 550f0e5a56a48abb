export { Scratch } from './files/scratch.js';
export { Generations } from './generation/generations.js';
export { RenderModule } from './render.module.js';
export { Renderer } from './renderer.js';
export { WorkCache } from './work-cache.js';
